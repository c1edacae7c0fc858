/* How each of find's kernels is declared. */
#ifndef ANYN_FIND_GPU_KERNEL_CUH
#define ANYN_FIND_GPU_KERNEL_CUH

#include "cuda/warp.cuh"

/* It takes a block's threads; and may take the blocks that a multiprocessor must hold. */
#define KERNEL(...) extern "C" __global__ __launch_bounds__(__VA_ARGS__) void

#endif
