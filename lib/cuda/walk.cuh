/* Takes a resident grid through an array, a tile at a time.
 *
 *     for (struct walk walk = walk_start(tiles); walk.tile < tiles; walk_on(&walk)) {
 *         start the tile's loads
 *         walk_claim(&walk, tiles, counter);
 *         ...
 *     }
 *
 * Blocks take tiles from a counter, in address order. With fixed shares they drift apart and finish
 * at different times; this way the whole grid reads one narrow, moving window. */
#ifndef ANYN_CUDA_WALK_CUH
#define ANYN_CUDA_WALK_CUH

#include "cuda/warp.cuh"

/* A block's place in the array. Its first two tiles are fixed, so short arrays need no counter. */
struct walk {
    uint32_t tile, next;
    uint32_t claimed; /* the one after; known to thread 0 alone until walk_on */
    uint32_t steps;
    bool claims;
};

DEVICE struct walk walk_start(uint32_t tiles)
{
    struct walk walk = {blockIdx.x, blockIdx.x + gridDim.x, 0, 0, tiles > 2 * gridDim.x};
    return walk;
}

/* Claims the tile after next, so that the answer is back by the time this one is done. `*counter`
 * starts at zero, and one claim for each tile brings it round to zero again. */
DEVICE void walk_claim(struct walk *walk, uint32_t tiles, uint32_t *counter)
{
    if (walk->claims && threadIdx.x == 0)
        walk->claimed = atomicInc(counter, tiles - 1);
}

/* Starts a line on its way to L2. A kernel with much arithmetic does this for its next tile, and so
 * keeps memory busy without holding a second tile in registers. */
DEVICE void prefetch_line(uint64_t address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Two mailboxes in turn need only one barrier a tile. */
DEVICE void walk_on(struct walk *walk)
{
    __shared__ uint32_t claimed[2];
    walk->tile = walk->next;
    walk->next = UINT32_MAX;
    if (walk->claims) {
        if (threadIdx.x == 0)
            claimed[walk->steps % 2] = walk->claimed;
        __syncthreads();
        walk->next = 2 * gridDim.x + claimed[walk->steps % 2];
    }
    walk->steps++;
}

#endif
