/* A quarter of a tile, whose ranks one warp holds: each lane has a column. */
#ifndef ANYN_FIND_GPU_QUARTERS_CUH
#define ANYN_FIND_GPU_QUARTERS_CUH

#include "find/gpu_kernel.cuh"
#include "find/kernel.h"

DEVICE uint64_t *lanes_rank(const struct standings *standings, uint64_t quarter, unsigned row)
{
    return standings->ranks + quarter * QUARTER_AREA + row * QUARTER_WIDTH + this_lane();
}

DEVICE struct candidate best_in_warp(struct candidate own)
{
    uint64_t rank = anyn_warp_min(own.rank);
    return (struct candidate){rank, anyn_warp_min(own.rank == rank ? own.index : UINT64_MAX)};
}

/* The lane's column starts at (x, y). */
DEVICE struct candidate best_in_quarter(const uint64_t ranks[QUARTER_HEIGHT], uint32_t x,
                                        uint32_t y)
{
    uint64_t least = ranks[0];
    unsigned row = 0;
#pragma unroll
    for (unsigned i = 1; i < QUARTER_HEIGHT; i++) {
        if (ranks[i] < least) {
            least = ranks[i];
            row = i;
        }
    }
    return best_in_warp((struct candidate){least, index_at(x, y + row)});
}

#endif
