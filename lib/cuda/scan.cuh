/* Running sums over a warp. */
#ifndef ANYN_CUDA_SCAN_CUH
#define ANYN_CUDA_SCAN_CUH

#include "cuda/warp.cuh"

/* This lane's value and those of the lanes before it. */
DEVICE uint32_t warp_running_sum(uint32_t value)
{
#pragma unroll
    for (uint32_t reach = 1; reach < WARP_THREADS; reach *= 2) {
        uint32_t earlier = __shfl_up_sync(ALL_LANES, value, reach);
        value += this_lane() >= reach ? earlier : 0;
    }
    return value;
}

#endif
