/* A cell's four words, cut the other way: slice k holds bits 2k and 2k + 1 of all 16 pixels, each
 * in a field of its own. Four logic instructions then say which pixels of two cells differ. */
#ifndef ANYN_FIND_GPU_SLICES_CUH
#define ANYN_FIND_GPU_SLICES_CUH

#include "find/gpu_kernel.cuh"
#include "find/kernel.h"

#define FIELD_TOPS 0xaaaaaaaaaaaaaaaaULL

/* The compiler makes two instructions of it when the mask is a constant. */
DEVICE uint32_t choose_bits(uint32_t mask, uint32_t where_set, uint32_t elsewhere)
{
    uint32_t chosen;
    asm("lop3.b32 %0, %1, %2, %3, 0xe4;"
        : "=r"(chosen)
        : "r"(where_set), "r"(elsewhere), "r"(mask));
    return chosen;
}

/* Half of a transposition: a row trades fields with the row that is 1 or 2 `apart`. */
DEVICE uint32_t trade_fields(uint32_t own, uint32_t other, unsigned row, unsigned apart)
{
    uint32_t low = apart == 2 ? 0x0f0f0f0f : 0x33333333;
    return row & apart ? choose_bits(low, other >> 2 * apart, own)
                       : choose_bits(low, own, other << 2 * apart);
}

DEVICE void load_sliced(uint32_t slices[CELL], const uint32_t *rows)
{
    uint32_t halves[CELL];
#pragma unroll
    for (unsigned row = 0; row < CELL; row++)
        halves[row] = trade_fields(__ldg(rows + row), __ldg(rows + (row ^ 2)), row, 2);
#pragma unroll
    for (unsigned row = 0; row < CELL; row++)
        slices[row] = trade_fields(halves[row], halves[row ^ 1], row, 1);
}

/* The same for two words of a row, where each four lanes hold the rows of a cell. */
DEVICE uint64_t slice_across_lanes(uint64_t row)
{
    uint32_t words[] = {(uint32_t)row, (uint32_t)(row >> 32)};
    unsigned lanes = 0xfU << this_lane() / CELL * CELL;
#pragma unroll
    for (unsigned apart = 2; apart != 0; apart--)
#pragma unroll
        for (unsigned i = 0; i < 2; i++)
            words[i] =
                trade_fields(words[i], __shfl_xor_sync(lanes, words[i], apart), this_lane(), apart);
    return (uint64_t)words[1] << 32 | words[0];
}

/* The fields that are not zero, among those whose top bit is marked. */
DEVICE unsigned count_fields(uint32_t fields, uint32_t marks)
{
    return __popc((fields | fields << 1) & marks);
}

#endif
