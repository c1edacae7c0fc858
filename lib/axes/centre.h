/* A variance is the same about any centre. About one of the line's own values little can cancel, so
 * an estimate proves even that of timestamps, or of equal values. For elements of 8 bytes. */
#ifndef ANYN_AXES_CENTRE_H
#define ANYN_AXES_CENTRE_H

#include "axes/rule.h"

SHARED bool can_be_centred(const struct query *query)
{
    return query->work == ADD_SQUARES && size_of(query->dtype) == 8;
}

SHARED double high_half_of(anyn_dtype dtype, uint64_t bits)
{
    uint32_t half = (uint32_t)(bits >> 32);
    return dtype == ANYN_I64 ? (double)(int32_t)half : (double)half;
}

SHARED struct split deviation_from(anyn_dtype dtype, uint64_t centre, uint64_t bits)
{
    if (dtype == ANYN_F64)
        return split_sum(f64_from_bits(bits), -f64_from_bits(centre));
    return split_sum((high_half_of(dtype, bits) - high_half_of(dtype, centre)) * 0x1p32,
                     (double)(uint32_t)bits - (uint32_t)centre);
}

/* The square of the rest is less than the rounding of the cross term. */
SHARED void add_deviation(struct estimate *sum, struct estimate *squares, struct split value)
{
    const double cross = 2 * value.near * value.rest;
    estimate_add(sum, value.near);
    estimate_add_small(sum, value.rest);
    estimate_add_product(squares, value.near, value.near);
    estimate_add_small(squares, cross);
    squares->slack += fabs(cross) * 0x1p-52 + underflow_slack(value.rest != 0);
}

SHARED bool is_skipped(anyn_dtype dtype, bool skip_nan, uint64_t bits)
{
    return skip_nan & (dtype == ANYN_F64) & (f64_from_bits(bits) != f64_from_bits(bits));
}

/* `centre` starts as the line's first element, and moves on while that is skipped.
 * What is skipped adds zero. */
SHARED struct split next_deviation(anyn_dtype dtype, bool skip_nan, uint64_t *centre, uint64_t bits)
{
    const uint64_t kept = is_skipped(dtype, skip_nan, bits) ? 0 : UINT64_MAX;
    *centre = is_skipped(dtype, skip_nan, *centre) ? bits : *centre;
    return deviation_from(dtype, *centre & kept, bits & kept);
}

#endif
