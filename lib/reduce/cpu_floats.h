/* Sums of floats and of their squares. A first pass finds the range of a block's magnitudes, which
 * says whether it holds NaNs or infinities, and how much work an exact sum takes. */
#ifndef ANYN_REDUCE_CPU_FLOATS_H
#define ANYN_REDUCE_CPU_FLOATS_H

#include "reduce/cpu_extremes.h"
#include "reduce/cpu_slices.h"

struct magnitudes {
    word largest, smallest; /* the smallest other than zero, if there is one */
};

PASS struct magnitudes scan_magnitudes(const struct block *block)
{
    signed_word highs[LANES];
    signed_word lows[LANES];
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
        highs[lane] = 0;
        lows[lane] = MAGNITUDE_BITS;
    }
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            word magnitude = word_at(row, lane) & MAGNITUDE_BITS;
            highs[lane] = higher(highs[lane], (signed_word)magnitude);
            /* Every magnitude but zero wraps round to a negative number. */
            lows[lane] = lower(lows[lane], (signed_word)(magnitude + MAGNITUDE_BITS));
        }
    }
    return (struct magnitudes){highest_lane(highs), (word)lowest_lane(lows) - MAGNITUDE_BITS};
}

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

static void add_floats(struct partial *partial, struct block *block)
{
    _Alignas(CACHE_LINE) word finite[BLOCK_LENGTH];
    uint32_t figures = partial->question.figures;
    struct magnitudes range = scan_magnitudes(block);
    end_pass(block);
    struct block clean = *block;
    if (range.largest >= lowest_nonfinite(DTYPE)) {
        remove_nonfinite(block, partial, finite);
        clean.data = (const char *)finite;
        range = scan_magnitudes(&clean);
    }
    if (range.largest == 0 || (figures & NEEDS_SUM) == ANYN_NONFINITE)
        return;
    struct window values = {batch_top(DTYPE, range.largest) - decoding_scale(),
                            batch_span(DTYPE, range.largest, range.smallest)};
    if (fits_slices(VALUE, values))
        sum_values(&clean, values, partial->sum);
    else
        sum_one_by_one(&clean, partial->sum);
    end_pass(&clean);
    if (!(figures & NEEDS_SQUARES))
        return;
    if (fits_slices(SQUARE, values))
        sum_squares(&clean, values, partial->squares);
    else
        square_one_by_one(&clean, partial->squares);
}

#endif
