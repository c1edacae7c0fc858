/* What every kernel knows of a warp. */
#ifndef ANYN_CUDA_WARP_CUH
#define ANYN_CUDA_WARP_CUH

#include "anyn/block.h"
#include "core/shared.h"

enum { WARP_THREADS = 32 };
#define ALL_LANES 0xffffffffU

DEVICE unsigned this_lane(void)
{
    return threadIdx.x % WARP_THREADS;
}

/* Lets block.h's folds know that every warp is whole. */
DEVICE void assume_block(unsigned threads)
{
    __builtin_assume(blockDim.x == threads && blockDim.y == 1 && blockDim.z == 1);
    __builtin_assume(threadIdx.x < threads && threadIdx.y == 0 && threadIdx.z == 0);
}

#endif
