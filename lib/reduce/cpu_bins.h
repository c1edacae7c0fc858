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

/* A value in the units of its limb: the low 32 bits, and the rest, of which a block's sum fits. */
typedef int64_t value_halves __attribute__((vector_size(2 * sizeof(int64_t))));

/* The values are split in vectors, which leaves one addition for each to do by itself. */
PASS void bin_values(const struct block *block, int64_t *limbs)
{
    /* Neighbours use different copies of a bin, so that neither waits for the other's store. */
    enum { STRIP_LENGTH = 128, COPIES = 4 };
    value_halves bins[SUM_LIMBS * COPIES] = {0};
    for (size_t start = 0; start < block->length; start += STRIP_LENGTH) {
        size_t length = min_u64(STRIP_LENGTH, block->length - start);
        _Alignas(CACHE_LINE) uint64_t halves[2 * STRIP_LENGTH];
        _Alignas(CACHE_LINE) uint64_t places[STRIP_LENGTH];
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            uint64_t bits = element_in(block->data, start + i);
            /* position_of and significand_of, without their narrower lanes. */
            uint64_t field = (bits & MAGNITUDE_BITS) >> fraction_bits(DTYPE);
            uint64_t position = field + (field == 0);
            uint64_t significand =
                (bits & MAGNITUDE_BITS) - ((position - 1) << fraction_bits(DTYPE));
            uint64_t sign = -(bits >> (ELEMENT_BITS - 1));
            halves[2 * i] = ((significand << position % 32 & UINT32_MAX) ^ sign) - sign;
            halves[2 * i + 1] = (significand >> (32 - position % 32) ^ sign) - sign;
            places[i] = position / 32 * COPIES + i % COPIES;
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < length; i++) {
            value_halves value;
            memcpy(&value, &halves[2 * i], sizeof value);
            bins[places[i]] += value;
        }
    }
    for (int i = 0; i < sum_limbs(DTYPE) - 2; i++) {
        value_halves bin = {0};
        for (int copy = 0; copy < COPIES; copy++)
            bin += bins[i * COPIES + copy];
        limbs[i] += (uint32_t)bin[0];
        limbs[i + 1] += (bin[0] >> 32) + (uint32_t)bin[1];
        limbs[i + 2] += bin[1] >> 32;
    }
}

PASS void bin_squares(const struct block *block, int64_t *limbs)
{
    int128 bins[SQUARE_LIMBS] = {0};
    for (size_t i = 0; i < block->length; i++) {
        element bits = element_in(block->data, i);
        uint128 square = (uint128)significand_of(DTYPE, bits) * significand_of(DTYPE, bits);
        unsigned position = 2 * position_of(DTYPE, bits, sum_origin(DTYPE));
        add_to_bin(bins, (uint64_t)square, position);
        add_to_bin(bins + 2, (uint64_t)(square >> 64), position);
    }
    empty_bins(bins, limbs, 2 * sum_limbs(DTYPE));
}

#endif
