/* Sums of squares, and of values too far apart for two digits: in as many of core/slices.h's slices
 * as a block of finite floats needs. */
#ifndef ANYN_REDUCE_CPU_SLICES_H
#define ANYN_REDUCE_CPU_SLICES_H

#include "reduce/cpu_reals.h"

/* Enough for the squares of any f32. An f64 that needs more is quicker added by itself. */
enum { MAX_SLICES = 13 };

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

/* No addition here rounds, so their order is free. */
SHARED double total_of(const double *lanes, double start)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        total += lanes[lane] - start;
    return total;
}

SHARED void sum_in_slices(const struct block *block, enum term term, int top, int count,
                          int64_t *limbs)
{
    _Alignas(CACHE_LINE) double slices[MAX_SLICES][REAL_LANES];
    double rests[REAL_LANES] = {0};
    for (int slice = 0; slice < count; slice++) {
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            slices[slice][lane] = start_of(slice, top);
    }
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
        double terms[PARTS][REAL_LANES];
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            for (int part = 0; part < PARTS; part++)
                terms[part][lane] = term_of(term, decode(row, lane, part));
        for (int slice = 0; slice < count; slice++) {
#pragma omp simd
            for (size_t lane = 0; lane < REAL_LANES; lane++)
                for (int part = 0; part < PARTS; part++)
                    terms[part][lane] = slice_add(&slices[slice][lane], terms[part][lane]);
        }
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++) {
            double rest = terms[0][lane];
            for (int part = 1; part < PARTS; part++)
                rest += terms[part][lane];
            rests[lane] += rest;
        }
    }
    int origin = (term == VALUE ? 1 : 2) * real_origin();
    for (int slice = 0; slice < count; slice++)
        exact_add_f64(limbs, total_of(slices[slice], start_of(slice, top)), origin);
    exact_add_f64(limbs, total_of(rests, 0), origin);
}

/* The usual count for squares gets a loop of its own, which keeps the slice in registers. */
SHARED void sum_terms(const struct block *block, enum term term, struct window values,
                      int64_t *limbs)
{
    struct window window = window_of(term, values);
    int most = slices_for(window_of(term, widest_window()));
    if (most <= 1)
        sum_in_slices(block, term, window.top, most, limbs);
    else if (slices_for(window) == 1)
        sum_in_slices(block, term, window.top, 1, limbs);
    else
        sum_in_slices(block, term, window.top, slices_for(window), limbs);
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

/* Only an f64 can fail this: by its spread, or by being near an end of the range. The margin
 * leaves room for a slice above the largest term, and keeps squares from underflowing. */
SHARED bool fits_slices(enum term term, struct window values)
{
    enum { MARGIN = 1000 };
    struct window window = window_of(term, values);
    if (DTYPE != ANYN_F64)
        return true;
    return slices_for(window) <= MAX_SLICES && window.top < MARGIN &&
           (term == VALUE || 2 * (values.top - values.span) > -MARGIN);
}

#endif
