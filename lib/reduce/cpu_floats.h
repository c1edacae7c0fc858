/* Sums of floats and of their squares: each block takes the quickest way that is exact for it. */
#ifndef ANYN_REDUCE_CPU_FLOATS_H
#define ANYN_REDUCE_CPU_FLOATS_H

#include "reduce/cpu_bins.h"
#include "reduce/cpu_digits.h"
#include "reduce/cpu_extremes.h"
#include "reduce/cpu_slices.h"

SHARED uint64_t lane_total(const word *counts)
{
    unsigned total = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        total += counts[lane];
    return total;
}

/* Counts the NaNs and infinities, and copies the block with zeros in their place. Says whether
 * there were any. */
PASS bool remove_nonfinite(const struct block *block, struct partial *partial, word *restrict copy)
{
    word nonfinite[LANES] = {0};
    word below[LANES] = {0};
    word above[LANES] = {0};
    word limit = lowest_nonfinite(DTYPE);
    const struct block source = *block; /* the stores could change *block, for all gcc knows */
    for (size_t r = 0; r < row_count(&source); r++) {
        const char *row = fetch_row(&source, r);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            word bits = word_at(row, lane);
            word finite = (signed_word)(bits & MAGNITUDE_BITS) < (signed_word)limit;
            copy[r * LANES + lane] = bits & -finite;
            nonfinite[lane] += 1 - finite;
            below[lane] += bits == (word)(limit | SIGN_BIT);
            above[lane] += bits == limit;
        }
    }
    uint64_t found = lane_total(nonfinite);
    uint64_t nans = found;
    for (int side = LOW; side < SIDES && !is_nan(DTYPE, limit); side++) {
        uint64_t infinities = lane_total(side == LOW ? below : above);
        partial->inf_counts[side] += infinities;
        nans -= infinities;
    }
    partial->nan_count += nans;
    if (nans != 0)
        note_first_nan(partial, block);
    return found != 0;
}

/* `sums` come from a first try at the block, and leave with the guess for the next one. */
static void add_values(int64_t *limbs, const struct block *block, struct digit_sums *sums)
{
    struct window values = window_between(sums->largest, sums->smallest);
    if (!one_window_fits_all() && !digits_hold(sums->top, values)) {
        sums->top = top_for(values);
        if (!digits_hold(sums->top, values)) {
            if (fits_slices(VALUE, values))
                sum_values(block, values, limbs);
            else
                bin_values(block, limbs);
            return;
        }
        sum_digits(block, sums);
    }
    add_digits(limbs, sums);
}

static void add_squares(int64_t *limbs, const struct block *block, const struct digit_sums *sums)
{
    struct window values = window_between(sums->largest, sums->smallest);
    /* Scaled up, a subnormal f64 is a normal one, whose square is rounded that much lower down. */
    if (DTYPE == ANYN_F64 && sums->smallest >> fraction_bits(DTYPE) == 0)
        values.span += fraction_bits(DTYPE);
    if (fits_slices(SQUARE, values))
        sum_squares(block, values, limbs);
    else
        bin_squares(block, limbs);
}

/* What the next block is expected to be like. */
struct guess {
    int top;
    bool nonfinite;
};

/* Most data is within a few powers of two of 1. */
SHARED struct guess first_guess(void)
{
    struct window usual = {4, DIGIT_BITS};
    return (struct guess){top_for(one_window_fits_all() ? widest_window() : usual), false};
}

static void add_floats(struct partial *partial, struct block *block, struct guess *guess)
{
    _Alignas(CACHE_LINE) word finite[BLOCK_LENGTH];
    struct digit_sums sums = {.top = guess->top};
    if (!guess->nonfinite)
        sum_digits(block, &sums);
    struct block clean = *block;
    if (guess->nonfinite || sums.largest >= lowest_nonfinite(DTYPE)) {
        guess->nonfinite = remove_nonfinite(block, partial, finite);
        clean.data = (const char *)finite;
        sum_digits(&clean, &sums);
    }
    end_pass(&clean);
    if (sums.largest == 0 || (partial->question.figures & NEEDS_SUM) == ANYN_NONFINITE)
        return;
    add_values(partial->sum, &clean, &sums);
    guess->top = sums.top;
    if (partial->question.figures & NEEDS_SQUARES)
        add_squares(partial->squares, &clean, &sums);
}

#endif
