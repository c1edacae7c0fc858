/* Keeps the tallies of f64 within range. A tally holds its line times a power of two, which the
 * largest element chooses, and which for usual data is 1. So no sum overflows, no square that
 * matters underflows, and a sum that is not finite comes of an element that is not. */
#ifndef ANYN_AXES_SCALES_H
#define ANYN_AXES_SCALES_H

#include "axes/rule.h"
#include "core/slices.h"

enum { LEVEL_BINADES = 700 };

/* How far above the usual level are elements with this top: -1, 0 or 1. Squares alone need a level
 * below. The usual tops leave room for 2^63 elements and for their slack. */
SHARED int levels_for(enum work work, int top)
{
    return work == ADD_SQUARES ? (top > 400) - (top < -300) : top > 950;
}

/* What a value is multiplied by to go up so many levels. */
SHARED double scale_for(int levels)
{
    return f64_from_bits((uint64_t)(uint32_t)(exponent_bias(ANYN_F64) - levels * LEVEL_BINADES)
                         << fraction_bits(ANYN_F64));
}

SHARED double unscaled(enum work work, const struct query *query, int levels, double figure)
{
    const double scale = scale_for(-levels);
    return figure * scale * (work == ADD_SQUARES && query->figure == ANYN_VARIANCE ? scale : 1);
}

/* A scaled figure is proved as an f64. Where the answer has fewer bits than that, the f64's
 * neighbours must round alike. */
SHARED struct answer scaled_answer(enum work work, const struct query *query,
                                   const union tally *tally, int levels)
{
    const anyn_dtype as = real_type(query);
    struct query scaled = *query;
    scaled.out_dtype = levels == 0 ? as : ANYN_F64;
    struct answer answer = tally_answer(work, &scaled, tally);
    if (levels == 0)
        return answer;
    if (answer.trouble == TOO_FEW)
        return answer_of(canonical_nan(as), TOO_FEW);
    if (!isfinite(tally->real.sum.head) && query->dtype == ANYN_F64)
        return answer_of(nonfinite_figure(query->figure, as, tally->real.sum.head), 0);
    const double figure = f64_from_bits(answer.bits);
    const bool has_all_bits =
        as == ANYN_F64 && fabs(unscaled(work, query, levels, figure)) > 0x1p-1022;
    const double step = has_all_bits ? 0 : figure * 0x1p-52;
    const uint64_t bits = bits_as(as, unscaled(work, query, levels, figure - step));
    if (answer.trouble == 0 && bits == bits_as(as, unscaled(work, query, levels, figure + step)))
        return answer_of(bits, 0);
    return answer_of(unproven_mark(size_of(as)), UNPROVEN);
}

#endif
