#include "api.h"
#include "kernels.cu"
#include "runtime_testing.cuh"

static void (*const kernels[])(unsigned *, uint64_t, uint64_t, uint64_t) = {visit,
                                                                            visit_in_small_blocks};

void api_start(char **arguments)
{
    assert_cuda(cudaSetDevice(0));
}

anyn_limits api_limits(enum kernel kernel, size_t shared_bytes)
{
    return anyn_limits_of(kernels[kernel], shared_bytes);
}

const char *api_run(struct api_launch *launch, unsigned *visits, size_t bytes)
{
    unsigned *on_gpu;
    anyn_plan plan = launch->plan;
    assert_cuda(cudaMalloc(&on_gpu, bytes));
    assert_cuda(cudaMemcpy(on_gpu, visits, bytes, cudaMemcpyHostToDevice));
    kernels[launch->kernel]<<<plan.grid, plan.block, launch->shared_bytes>>>(
        on_gpu, launch->width, launch->height, launch->depth);
    const char *failure = anyn_launch_failure(kernels[launch->kernel], plan);
    assert_cuda(cudaGetLastError()); /* the check leaves no error behind */
    assert_cuda(cudaMemcpy(visits, on_gpu, bytes, cudaMemcpyDeviceToHost));
    assert_cuda(cudaFree(on_gpu));
    return failure;
}
