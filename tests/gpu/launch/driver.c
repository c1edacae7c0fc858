#include <cuda.h>

#include "api.h"
#include "testing.h"

static CUfunction kernels[2];

/* The one argument is kernels.cu as a fatbin. */
void api_start(char **arguments)
{
    CUdevice device;
    CUcontext context;
    CUmodule module;
    assert_int_equal(cuInit(0), 0);
    assert_int_equal(cuDeviceGet(&device, 0), 0);
    assert_int_equal(cuDevicePrimaryCtxRetain(&context, device), 0);
    assert_int_equal(cuCtxSetCurrent(context), 0);
    assert_int_equal(cuModuleLoad(&module, arguments[0]), 0);
    assert_int_equal(cuModuleGetFunction(&kernels[VISIT], module, "visit"), 0);
    assert_int_equal(
        cuModuleGetFunction(&kernels[VISIT_IN_SMALL_BLOCKS], module, "visit_in_small_blocks"), 0);
}

anyn_limits api_limits(enum kernel kernel, size_t shared_bytes)
{
    return anyn_cu_limits_of(kernels[kernel], shared_bytes);
}

const char *api_run(struct api_launch *launch, unsigned *visits, size_t bytes)
{
    CUdeviceptr on_gpu;
    CUfunction kernel = kernels[launch->kernel];
    anyn_plan plan = launch->plan;
    void *arguments[] = {&on_gpu, &launch->width, &launch->height, &launch->depth};
    assert_int_equal(cuMemAlloc(&on_gpu, bytes), 0);
    assert_int_equal(cuMemcpyHtoD(on_gpu, visits, bytes), 0);
    CUresult launched =
        cuLaunchKernel(kernel, plan.grid.x, plan.grid.y, plan.grid.z, plan.block.x, plan.block.y,
                       plan.block.z, launch->shared_bytes, NULL, arguments, NULL);
    assert_int_equal(cuMemcpyDtoH(visits, on_gpu, bytes), 0);
    assert_int_equal(cuMemFree(on_gpu), 0);
    return anyn_cu_launch_failure(kernel, plan, launched);
}
