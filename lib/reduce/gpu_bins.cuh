/* For narrow floats that cannot be summed in registers: a cheaper way into the abacus. A bin has a
 * column for each lane, as the abacus's rows do, and takes an element in one or two atomics.
 *
 * An 8-bit float has a bin for each value, which only counts. The others have one for every eight
 * binades, within which they are integers. */
#ifndef ANYN_REDUCE_GPU_BINS_CUH
#define ANYN_REDUCE_GPU_BINS_CUH

#include "core/narrow_floats.h"
#include "cuda/abacus.cuh"
#include "reduce/gpu_words.cuh"
#include "reduce/rule.h"

enum {
    HAS_VALUE_BINS = DTYPE == ANYN_F8_E4M3 || DTYPE == ANYN_F8_E5M2,
    HAS_BINS = HAS_VALUE_BINS || DTYPE == ANYN_BF16 || DTYPE == ANYN_F32,
    BIN_BYTES = WARP_THREADS * sizeof(int),
    BIN_BINADES = 8,
    DIGIT_BINS = DIGIT_BITS / BIN_BINADES,
    BINS = HAS_VALUE_BINS ? 256 : 256 / BIN_BINADES + DIGIT_BINS
};
static_assert(BINS <= (int)SUM_THREADS, "a thread empties a bin");

__shared__ __align__(16) int bins[BINS * WARP_THREADS];

/* A barrier must follow. */
DEVICE void bins_start(void)
{
    clear_cells(bins, BINS * WARP_THREADS, SUM_THREADS);
}

DEVICE void count_values(const struct words *words)
{
#pragma unroll
    for (int i = 0; i < SHARE_ELEMENTS; i++) {
        int offset = dot(ANYN_U8, (uint32_t)words->at[i / WORD_ELEMENTS],
                         (uint32_t)BIN_BYTES << i % WORD_ELEMENTS * 8, this_lane() * sizeof *bins);
        atomicAdd(bytes_on(bins, offset), 1);
    }
}

/* A bin's squares count the units of one of the abacus's rows, so they go straight there. */
DEVICE void add_to_bin(struct abacus squares, float value, bool with_squares)
{
    const int bin_step = BIN_BINADES << 23; /* in an f32 */
    const int first_row = 2 * (sum_origin(DTYPE) - exponent_offset(DTYPE)) / DIGIT_BITS;
    uint32_t steps = f32_bits(value) & (0x7f800000 & -bin_step);
    uint32_t bin_offset = steps / (bin_step / BIN_BYTES);
    int units = (int)(value * f32_from_bits(f32_bits(0x1p127F) - steps) *
                      (float)((uint64_t)1 << fraction_bits(DTYPE)));
    int *cell = bytes_on(bins + this_lane(), bin_offset);
    squares.column = bytes_on(squares.column, bin_offset);
    atomicAdd(cell, DTYPE == ANYN_F32 ? units & 0xffff : units);
    if (DTYPE == ANYN_F32)
        atomicAdd(cell + DIGIT_BINS * WARP_THREADS, units >> DIGIT_BITS);
    if (with_squares && DTYPE == ANYN_F32)
        abacus_add_digits(squares, (int64_t)units * units, 4, first_row);
    else if (with_squares)
        abacus_add_digits(squares, units * units, 2, first_row);
}

/* Other warps may go on adding meanwhile. Lanes start at their own columns, to meet no conflict. */
DEVICE void empty_bins(struct abacus sums, struct abacus squares, bool with_squares)
{
    int bin = threadIdx.x;
    if (bin >= BINS)
        return;
    int64_t total = 0;
#pragma unroll 8
    for (unsigned i = 0; i < WARP_THREADS; i++)
        total += atomicExch(&bins[bin * WARP_THREADS + (this_lane() ^ i)], 0);
    if (total == 0)
        return;
    int exponent = bin * BIN_BINADES - exponent_offset(DTYPE) + exponent_bias(ANYN_F64);
    double unit = HAS_VALUE_BINS ? f32_of(DTYPE, bin) : f64_from_bits((uint64_t)exponent << 52);
    abacus_add(sums, (double)total * unit, F64_PRECISION);
    if (HAS_VALUE_BINS && with_squares)
        abacus_add(squares, (double)total * unit * unit, F64_PRECISION);
}

#endif
