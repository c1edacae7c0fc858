/* Sums of floats and of their squares: each block takes the quickest way that is exact for it. */
#ifndef ANYN_REDUCE_CPU_FLOATS_H
#define ANYN_REDUCE_CPU_FLOATS_H

#include "cpu/plain_sums.h"
#include "reduce/cpu_bins.h"
#include "reduce/cpu_digits.h"
#include "reduce/cpu_estimates.h"
#include "reduce/cpu_extremes.h"
#include "reduce/cpu_kernel.h"

SHARED uint64_t lane_total(const element *counts)
{
    unsigned total = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        total += counts[lane];
    return total;
}

/* Counts the NaNs and infinities, and copies the block with zeros in their place. Returns how
 * many there were. */
PASS uint64_t remove_nonfinite(const struct block *block, struct partial *partial,
                               element *restrict copy)
{
    element nonfinite[LANES] = {0};
    element below[LANES] = {0};
    element above[LANES] = {0};
    element limit = lowest_nonfinite(DTYPE);
    const struct block source = *block; /* the stores could change *block, for all gcc knows */
    for (size_t r = 0; r < row_count(&source); r++) {
        const char *row = fetch_row(&source, r);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            element bits = element_in(row, lane);
            element finite = (signed_element)(bits & MAGNITUDE_BITS) < (signed_element)limit;
            copy[r * LANES + lane] = bits & -finite;
            nonfinite[lane] += 1 - finite;
            below[lane] += bits == (element)(limit | SIGN_BIT);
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
    return found;
}

/* For f32 and f64. Returns false, and adds nothing, unless the sum is finite and exact. */
PASS bool add_plainly(int64_t *limbs, const struct block *block)
{
    watch_for_loss();
    const struct plain_total total =
        sum_plainly(DTYPE == ANYN_F32, block->data, row_count(block) * LANES, block->hints);
    if (!lost_nothing(&total) || !isfinite(total.head))
        return false;
    add_total(limbs, total.head, real_origin());
    add_total(limbs, total.tail, real_origin());
    return true;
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

/* Most data is within a few powers of two of 1. */
SHARED struct guess first_guess(void)
{
    struct window usual = {4, DIGIT_BITS};
    return (struct guess){.is_made = true,
                          .top = top_for(one_window_fits_all() ? widest_window() : usual)};
}

/* Whether an exact sum would take longer than an estimate does. */
SHARED bool is_wide(struct window values)
{
    return values.span > DIGITS * DIGIT_BITS && slices_for(values) > 1;
}

/* Returns false, and adds nothing, if the block is not finite. */
static bool add_finite(struct partial *partial, struct partial *slack, struct block block,
                       struct guess *guess)
{
    if (!one_window_fits_all() && guess->is_wide)
        return add_estimates(partial, slack, block, &guess->top);
    if (DTYPE_BYTES >= 4 && !(partial->question.figures & NEEDS_SQUARES) &&
        note_chance(&guess->misses,
                    is_worth_a_try(&guess->misses) && add_plainly(partial->sum, &block)))
        return true;
    struct digit_sums sums = {.top = guess->top};
    sum_digits(&block, &sums);
    end_pass(&block);
    if (sums.largest >= lowest_nonfinite(DTYPE))
        return false;
    if (sums.largest == 0 || (partial->question.figures & NEEDS_SUM) == ANYN_NONFINITE)
        return true;
    if (!one_window_fits_all() && slack && is_wide(window_between(sums.largest, sums.smallest))) {
        guess->is_wide = true;
        guess->top = top_of(sums.largest);
        return add_estimates(partial, slack, block, &guess->top);
    }
    add_values(partial->sum, &block, &sums);
    guess->top = sums.top;
    if (partial->question.figures & NEEDS_SQUARES)
        add_squares(partial->squares, &block, &sums);
    return true;
}

static void add_floats(struct partial *partial, struct partial *slack, struct block block,
                       struct guess *guess)
{
    _Alignas(CACHE_LINE) element finite[BLOCK_LENGTH];
    if (!guess->nonfinite && add_finite(partial, slack, block, guess))
        return;
    uint64_t removed = remove_nonfinite(&block, partial, finite);
    guess->nonfinite = removed != 0;
    block.data = (const char *)finite;
    if (removed != block.length)
        add_finite(partial, slack, block, guess);
}

#endif
