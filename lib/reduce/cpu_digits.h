/* The usual way to sum a block of floats: in one pass, as fixed-point numbers of two digits.
 *
 * Adding a large enough constant to a float rounds it to a multiple of a known unit, and leaves
 * that multiple in the low bits, where it can be summed as an integer. A second constant does the
 * same for the part that was rounded off. This is exact only for values within a window, so the
 * pass also finds the range of the magnitudes, and the caller checks its guess afterwards. */
#ifndef ANYN_REDUCE_CPU_DIGITS_H
#define ANYN_REDUCE_CPU_DIGITS_H

#include "reduce/cpu_reals.h"

enum {
    DIGITS = DTYPE == ANYN_F8_E4M3 ? 1 : 2,
    DIGIT_BITS = REAL_FRACTION_BITS - 1,
    /* Between these the constants are finite, and no result is subnormal, which can be slow. */
    LOWEST_TOP = (DIGITS - 1) * REAL_FRACTION_BITS - REAL_BIAS,
    HIGHEST_TOP = REAL_BIAS - 2
};

struct digit_sums {
    int top; /* the guess: all values are below 2^top */
    int64_t digits[DIGITS];
    element largest, smallest; /* magnitudes; the smallest other than zero, if there is one */
};

SHARED bool digits_hold(int top, struct window values)
{
    return values.top <= top && values.top - values.span >= top - DIGITS * DIGIT_BITS;
}

/* The types of 8 bits, and f16, never need to guess. */
SHARED bool one_window_fits_all(void)
{
    return widest_window().span <= DIGITS * DIGIT_BITS;
}

/* The best guess for a block like this one. Values tend to crowd their top and trail off below, so
 * most of any room to spare goes there. */
SHARED int top_for(struct window values)
{
    int spare = DIGITS * DIGIT_BITS - values.span;
    int top = values.top + (spare > 0 ? spare / 8 : 0);
    return top < LOWEST_TOP ? LOWEST_TOP : top > HIGHEST_TOP ? HIGHEST_TOP : top;
}

/* 1.5 * 2^(top + 1): adding less than 2^top, of either sign, does not take it out of its binade. */
SHARED real rounding_constant(int top)
{
    return real_of((real_word)(2 * (top + 1 + REAL_BIAS) + 1) << (REAL_FRACTION_BITS - 1));
}

/* Each lane has wrapped round many times, but without the constants its sum is small. */
SHARED int64_t digit_total(const real_word *lanes, real constant, size_t rows)
{
    real_word constants = bits_of(constant) * (real_word)(rows * PARTS);
    uint64_t total = 0; /* after a wrong guess, this wraps too */
#pragma omp simd reduction(+ : total)
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        total += (signed_real_word)(lanes[lane] - constants);
    return (int64_t)total;
}

PASS void sum_digits(const struct block *block, struct digit_sums *sums)
{
    real constants[2] = {rounding_constant(sums->top),
                         DIGITS == 2 ? rounding_constant(sums->top - DIGIT_BITS) : 0};
    real_word digits[2][REAL_LANES] = {{0}};
    signed_element highs[LANES] = {0};
    signed_element lows[LANES] = {0};
#pragma GCC unroll 2
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++) {
            for (int part = 0; part < PARTS; part++) {
                real value = decode(row, lane, part);
                real rounded = value + constants[0];
                digits[0][lane] += bits_of(rounded);
                if (DIGITS == 2)
                    digits[1][lane] += bits_of(value + (constants[0] + constants[1] - rounded));
            }
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            element magnitude = element_in(row, lane) & MAGNITUDE_BITS;
            highs[lane] = higher(highs[lane], (signed_element)magnitude);
            /* Every magnitude but zero wraps round to a negative number, in the same order. */
            if (!one_window_fits_all())
                lows[lane] = lower(lows[lane], (signed_element)(magnitude + MAGNITUDE_BITS));
        }
    }
    for (int digit = 0; digit < DIGITS; digit++)
        sums->digits[digit] = digit_total(digits[digit], constants[digit], row_count(block));
    sums->largest = highest_lane(highs);
    sums->smallest = one_window_fits_all() ? 1 : (element)lowest_lane(lows) - MAGNITUDE_BITS;
}

SHARED void add_digits(int64_t *limbs, const struct digit_sums *sums)
{
    for (int digit = 0; digit < DIGITS; digit++)
        exact_add(limbs, sums->digits[digit], real_origin() + sums->top - (digit + 1) * DIGIT_BITS);
}

#endif
