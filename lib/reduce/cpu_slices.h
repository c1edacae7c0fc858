/* Sums of squares, and of values too far apart for two digits: in as many of core/slices.h's slices
 * as a block of finite floats needs. */
#ifndef ANYN_REDUCE_CPU_SLICES_H
#define ANYN_REDUCE_CPU_SLICES_H

#include "reduce/cpu_reals.h"

enum {
    /* Enough for the squares of any f32. An f64 that needs more is quicker added by itself. */
    MAX_SLICES = DTYPE_BYTES == 8 ? 8 : 13,
    /* Too many slices for the registers take turns at a strip of this many rows. */
    STRIP_ROWS = DTYPE_BYTES == 8 ? 16 : 8
};

/* What is summed. The square of an f64 takes two terms: the rounded product, and its error. */
enum term { VALUE, SQUARE, SQUARE_ERROR };

SHARED double square_error(double value)
{
#if defined(FP_FAST_FMA) || defined(__FMA__)
    return fma(value, value, -(value * value));
#else
    /* Dekker's product, from halves of 26 bits. */
    double scaled = value * (0x1p27 + 1);
    double high = scaled - (scaled - value);
    double low = value - high;
    return high * high - value * value + 2 * high * low + low * low;
#endif
}

SHARED double term_of(enum term term, double value)
{
    if (term == VALUE)
        return value;
    return term == SQUARE ? value * value : square_error(value);
}

SHARED struct window window_of(enum term term, struct window values)
{
    int precision = fraction_bits(ANYN_F64) + 1;
    if (term == VALUE)
        return values;
    if (term == SQUARE_ERROR)
        return (struct window){2 * values.top - precision, 2 * values.span - precision};
    return (struct window){2 * values.top,
                           2 * values.span - (DTYPE == ANYN_F64 ? precision - 1 : 0)};
}

/* How many come before the plain sum that takes the last bits. */
SHARED int slices_for(struct window window)
{
    return (window.span - 2) / slice_bits(LOG2_BLOCK_LENGTH);
}

SHARED double start_of(int slice, int top)
{
    return slice_start(top - slice * slice_bits(LOG2_BLOCK_LENGTH), LOG2_BLOCK_LENGTH);
}

/* The order of these additions is free: none rounds, but in an estimate. */
SHARED double total_of(const double *lanes, double start)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        total += lanes[lane] - start;
    return total;
}

/* Only an f64 needs this scaling: it keeps slices and squares clear of the ends of the range. */
SHARED int log2_scale(struct window values)
{
    return DTYPE == ANYN_F64 ? 2 - values.top : 0;
}

SHARED double power_of_two(int exponent)
{
    return f64_from_bits((uint64_t)(exponent + exponent_bias(ANYN_F64)) << fraction_bits(ANYN_F64));
}

/* A total's trailing zeros may reach below the accumulator. */
SHARED void add_total(int64_t *limbs, double total, int origin)
{
    uint64_t bits = f64_bits(total);
    int position = position_of(ANYN_F64, bits, origin);
    int zeros = position < 0 ? -position : 0;
    if (total != 0)
        exact_add(limbs, signed_significand(ANYN_F64, bits) >> zeros, position + zeros);
}

typedef double row_of_terms[PARTS][REAL_LANES];

SHARED void load_terms(row_of_terms terms, const char *row, enum term term, double scale)
{
#pragma omp simd
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        for (int part = 0; part < PARTS; part++)
            terms[part][lane] = term_of(term, decode(row, lane, part) * scale);
}

/* Leaves in `terms` what the slice did not take. */
SHARED void add_to_slice(double *restrict slice, row_of_terms terms)
{
#pragma omp simd
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        for (int part = 0; part < PARTS; part++)
            terms[part][lane] = slice_add(&slice[lane], terms[part][lane]);
}

SHARED void add_to_rests(double *restrict rests, row_of_terms terms)
{
#pragma omp simd
    for (size_t lane = 0; lane < REAL_LANES; lane++) {
        double rest = terms[0][lane];
        for (int part = 1; part < PARTS; part++)
            rest += terms[part][lane];
        rests[lane] += rest;
    }
}

SHARED void sum_in_slices(const struct block *block, enum term term, struct window values,
                          int count, size_t strip_rows, int64_t *limbs)
{
    int shift = log2_scale(values);
    double scale = power_of_two(shift);
    int top = window_of(term, (struct window){values.top + shift, values.span}).top;
    _Alignas(CACHE_LINE) double slices[MAX_SLICES][REAL_LANES];
    double rests[REAL_LANES] = {0};
    for (int slice = 0; slice < count; slice++) {
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            slices[slice][lane] = start_of(slice, top);
    }
    for (size_t first_row = 0; first_row < row_count(block); first_row += strip_rows) {
        _Alignas(CACHE_LINE) row_of_terms strip[STRIP_ROWS];
        size_t rows = min_u64(strip_rows, row_count(block) - first_row);
        for (size_t r = 0; r < rows; r++)
            load_terms(strip[r], fetch_row(block, first_row + r), term, scale);
        for (int slice = 0; slice < count; slice++)
            for (size_t r = 0; r < rows; r++)
                add_to_slice(slices[slice], strip[r]);
        for (size_t r = 0; r < rows; r++)
            add_to_rests(rests, strip[r]);
    }
    int origin = (term == VALUE ? 1 : 2) * (real_origin() - shift);
    for (int slice = 0; slice < count; slice++)
        add_total(limbs, total_of(slices[slice], start_of(slice, top)), origin);
    add_total(limbs, total_of(rests, 0), origin);
}

/* The usual count gets a loop of its own, which keeps everything in registers. */
SHARED void sum_terms(const struct block *block, enum term term, struct window values,
                      int64_t *limbs)
{
    int most = slices_for(window_of(term, widest_window()));
    int count = slices_for(window_of(term, values));
    if (most <= 1 || count <= 1)
        sum_in_slices(block, term, values, most < 1 ? 0 : 1, 1, limbs);
    else
        sum_in_slices(block, term, values, count, STRIP_ROWS, limbs);
}

PASS void sum_values(const struct block *block, struct window values, int64_t *limbs)
{
    sum_terms(block, VALUE, values, limbs);
}

PASS void sum_squares(const struct block *block, struct window values, int64_t *limbs)
{
    sum_terms(block, SQUARE, values, limbs);
    if (DTYPE == ANYN_F64)
        sum_terms(block, SQUARE_ERROR, values, limbs);
}

SHARED bool fits_slices(enum term term, struct window values)
{
    return DTYPE != ANYN_F64 || slices_for(window_of(term, values)) <= MAX_SLICES;
}

#endif
