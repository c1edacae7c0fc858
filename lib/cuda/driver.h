/* The CUDA driver, loaded at run time, so that the library also runs where there is none. */
#ifndef ANYN_CUDA_DRIVER_H
#define ANYN_CUDA_DRIVER_H

#include "core/status.h"

#include <cuda.h>
#include <stdbool.h>

/* cuda.h renames many of these by macro (cuMemAlloc is cuMemAlloc_v2), and the name that is looked
 * up is taken after that, so each pointer has the ABI of its declaration. */
/* clang-format off */
#define FOR_EACH_DRIVER_CALL(X)                                                                    \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString)                          \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)                  \
    X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain)                                                \
    X(cuCtxGetId) X(cuCtxGetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxSynchronize)    \
    X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuThreadExchangeStreamCaptureMode)                      \
    X(cuPointerGetAttributes) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost)        \
    X(cuMemcpyAsync) X(cuMemcpy2DAsync) X(cuMemsetD8Async)                                         \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamIsCapturing)             \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize)                      \
    X(cuEventElapsedTime) X(cuStreamQuery) X(cuStreamWaitEvent)                                    \
    X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphInstantiate)               \
    X(cuGraphExecKernelNodeSetParams) X(cuGraphLaunch) X(cuGraphExecDestroy)                       \
    X(cuLibraryLoadData) X(cuLibraryGetKernel) X(cuKernelGetFunction)                              \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuLaunchKernelEx)
/* clang-format on */

#define DRIVER_POINTER(name) __typeof__(name) *(name);
extern struct driver {
    FOR_EACH_DRIVER_CALL(DRIVER_POINTER)
} driver;

/* Whether this process has initialised CUDA, by any means. If not, it holds no GPU memory. This is
 * cheap and starts nothing, so a process that only uses the CPU can still fork. */
bool driver_is_running(void);

/* Loads and initialises the driver, or says why there is no usable GPU. */
anyn_status driver_start(void);

/* Sets the message, which reads "cannot <action>: <cause>". */
anyn_status driver_failure(CUresult result, const char *action) __attribute__((cold));

static inline anyn_status driver_status(CUresult result, const char *action)
{
    return result == CUDA_SUCCESS ? ANYN_OK : driver_failure(result, action);
}

/* The driver gives addresses as integers. */
static inline void *pointer_to(CUdeviceptr address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): C did not allocate it */
}

#define TRY_DRIVER(call, action) TRY(driver_status(driver.call, action))

#endif
