/* Sums of floats and of their squares: each block takes the quickest way that is exact for it. */
#ifndef ANYN_REDUCE_CPU_FLOATS_H
#define ANYN_REDUCE_CPU_FLOATS_H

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

/* Counts the NaNs and infinities, and copies the block with zeros in their place. */
PASS void remove_nonfinite(const struct block *block, struct partial *partial, word *restrict copy)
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
    uint64_t nans = lane_total(nonfinite);
    for (int side = LOW; side < SIDES && !is_nan(DTYPE, limit); side++) {
        uint64_t infinities = lane_total(side == LOW ? below : above);
        partial->inf_counts[side] += infinities;
        nans -= infinities;
    }
    partial->nan_count += nans;
    if (nans != 0)
        note_first_nan(partial, block);
}

/* For what slices cannot hold. */
PASS void sum_one_by_one(const struct block *block, int64_t *limbs)
{
    for (size_t i = 0; i < block->length; i++) {
        word bits = word_at(block->data, i);
        exact_add(limbs, signed_significand(DTYPE, bits),
                  position_of(DTYPE, bits, sum_origin(DTYPE)));
    }
}

PASS void square_one_by_one(const struct block *block, int64_t *limbs)
{
    enum { HALF = 53 };
    for (size_t i = 0; i < block->length; i++) {
        word bits = word_at(block->data, i);
        uint128 square = (uint128)significand_of(DTYPE, bits) * significand_of(DTYPE, bits);
        int position = 2 * position_of(DTYPE, bits, sum_origin(DTYPE));
        exact_add(limbs, (int64_t)(square & (((uint64_t)1 << HALF) - 1)), position);
        exact_add(limbs, (int64_t)(square >> HALF), position + HALF);
    }
}

/* `sums` come from a first try at the block, and leave with the guess for the next one. */
static void add_values(int64_t *limbs, struct block *block, struct digit_sums *sums)
{
    struct window values = window_between(sums->largest, sums->smallest);
    if (!one_window_fits_all() && !digits_hold(sums->top, values)) {
        sums->top = top_for(values);
        if (!digits_hold(sums->top, values)) {
            if (fits_slices(VALUE, values))
                sum_values(block, values, limbs);
            else
                sum_one_by_one(block, limbs);
            return;
        }
        sum_digits(block, sums);
    }
    add_digits(limbs, sums);
}

static void add_squares(int64_t *limbs, struct block *block, struct window values)
{
    if (fits_slices(SQUARE, values))
        sum_squares(block, values, limbs);
    else
        square_one_by_one(block, limbs);
}

/* Most data is within a few powers of two of 1. */
SHARED int first_guess(void)
{
    return top_for(one_window_fits_all() ? widest_window() : (struct window){4, DIGIT_BITS});
}

static void add_floats(struct partial *partial, struct block *block, struct digit_sums *sums)
{
    _Alignas(CACHE_LINE) word finite[BLOCK_LENGTH];
    struct block clean = *block;
    sum_digits(&clean, sums);
    end_pass(&clean);
    if (sums->largest >= lowest_nonfinite(DTYPE)) {
        remove_nonfinite(&clean, partial, finite);
        clean.data = (const char *)finite;
        sum_digits(&clean, sums);
    }
    if (sums->largest == 0 || (partial->question.figures & NEEDS_SUM) == ANYN_NONFINITE)
        return;
    add_values(partial->sum, &clean, sums);
    if (partial->question.figures & NEEDS_SQUARES)
        add_squares(partial->squares, &clean, window_between(sums->largest, sums->smallest));
}

#endif
