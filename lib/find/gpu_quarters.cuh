/* A quarter of a tile, whose ranks one warp holds: in row order, each lane has every 32nd. */
#ifndef ANYN_FIND_GPU_QUARTERS_CUH
#define ANYN_FIND_GPU_QUARTERS_CUH

#include "find/gpu_kernel.cuh"
#include "find/kernel.h"

enum { LANE_RANKS = QUARTER_AREA / WARP_THREADS };

/* The position so many after the corner, in row order; or whole warps after a lane's first. */
DEVICE struct position in_quarter(struct position from, unsigned later, unsigned width_bits)
{
    return (struct position){from.x + (later & ((1 << width_bits) - 1)),
                             from.y + (later >> width_bits)};
}

DEVICE uint64_t *lanes_rank(const struct standings *standings, uint64_t quarter, unsigned i)
{
    return standings->ranks + quarter * QUARTER_AREA + i * WARP_THREADS + this_lane();
}

DEVICE struct candidate best_in_warp(struct candidate own)
{
    uint64_t rank = anyn_warp_min(own.rank);
    return (struct candidate){rank, anyn_warp_min(own.rank == rank ? own.index : UINT64_MAX)};
}

/* `first` is the lane's. */
DEVICE struct candidate best_in_quarter(const uint64_t ranks[LANE_RANKS], struct position first,
                                        unsigned width_bits)
{
    uint64_t least = ranks[0];
    unsigned later = 0;
#pragma unroll
    for (unsigned i = 1; i < LANE_RANKS; i++) {
        if (ranks[i] < least) {
            least = ranks[i];
            later = i * WARP_THREADS;
        }
    }
    struct position at = in_quarter(first, later, width_bits);
    return best_in_warp((struct candidate){least, index_at(at.x, at.y)});
}

DEVICE void post_quarter(const struct standings *standings, uint64_t quarter,
                         const uint64_t ranks[LANE_RANKS], struct candidate best)
{
    if (this_lane() == 0)
        standings->bests[quarter] = best;
    if (standings->ranks && best.rank < standings->rank_limit)
#pragma unroll
        for (unsigned i = 0; i < LANE_RANKS; i++)
            *lanes_rank(standings, quarter, i) = ranks[i];
}

#endif
