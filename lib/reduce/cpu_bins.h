/* The last resort, for f64 values spread too widely for slices: each goes by itself to a bin for
 * its exponent. That costs the same whatever the spread. */
#ifndef ANYN_REDUCE_CPU_BINS_H
#define ANYN_REDUCE_CPU_BINS_H

#include "reduce/cpu_block.h"

/* Bin i counts the units of limb i. Being 128 bits wide, it takes a whole significand at once. */
SHARED void add_to_bin(int128 *bins, int128 value, unsigned position)
{
    bins[position / 32] += value * (int64_t)(1U << position % 32);
}

/* The top two of an accumulator's bins are always empty. */
SHARED void empty_bins(const int128 *bins, int64_t *limbs, int count)
{
    for (int i = 0; i < count - 2; i++) {
        add_to_columns(limbs + i, (uint64_t)bins[i]);
        limbs[i + 2] += (int64_t)(bins[i] >> 64);
    }
}

PASS void bin_values(const struct block *block, int64_t *limbs)
{
    int128 bins[SUM_LIMBS] = {0};
    for (size_t i = 0; i < block->length; i++) {
        word bits = word_at(block->data, i);
        add_to_bin(bins, signed_significand(DTYPE, bits),
                   position_of(DTYPE, bits, sum_origin(DTYPE)));
    }
    empty_bins(bins, limbs, sum_limbs(DTYPE));
}

PASS void bin_squares(const struct block *block, int64_t *limbs)
{
    int128 bins[SQUARE_LIMBS] = {0};
    for (size_t i = 0; i < block->length; i++) {
        word bits = word_at(block->data, i);
        uint128 square = (uint128)significand_of(DTYPE, bits) * significand_of(DTYPE, bits);
        unsigned position = 2 * position_of(DTYPE, bits, sum_origin(DTYPE));
        add_to_bin(bins, (uint64_t)square, position);
        add_to_bin(bins + 2, (uint64_t)(square >> 64), position);
    }
    empty_bins(bins, limbs, 2 * sum_limbs(DTYPE));
}

#endif
