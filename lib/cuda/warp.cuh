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

#endif
