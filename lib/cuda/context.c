#include "cuda/context.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <unistd.h>

/* Each is retained for good: releasing it could end the caller's allocations. */
static _Atomic(CUcontext) primary_contexts[MAX_GPUS];

static _Thread_local CUcontext visited; /* by the innermost visit */

static anyn_status retain(CUcontext *context, unsigned long long *id, int device)
{
    const char *action = "make a context on the GPU";
    CUdevice handle;
    TRY(gpu_check(device));
    TRY_DRIVER(cuDeviceGet(&handle, gpu_ordinal(device)), action);
    TRY_DRIVER(cuDevicePrimaryCtxRetain(context, handle), action);
    TRY_DRIVER(cuCtxGetId(*context, id), action);
    primary_contexts[gpu_ordinal(device)] = *context;
    return ANYN_OK;
}

int current_gpu(void)
{
    CUdevice ordinal = 0;
    if (driver_is_running() && driver.cuCtxGetDevice(&ordinal) != CUDA_SUCCESS)
        ordinal = 0;
    return ANYN_GPU(ordinal);
}

anyn_status visit_begin(struct visit *visit, int device, void *stream)
{
    const char *action = "enter the GPU's context";
    bool in_range = device >= ANYN_GPU(0) && device < ANYN_GPU(MAX_GPUS);
    CUcontext context = in_range ? primary_contexts[gpu_ordinal(device)] : NULL;
    CUcontext current;
    unsigned long long id;
    /* A context that was reset has no id until it is retained again. */
    if (!context || driver.cuCtxGetId(context, &id) != CUDA_SUCCESS)
        TRY(retain(&context, &id, device));
    TRY_DRIVER(cuCtxGetCurrent(&current), action);
    if (current != context)
        TRY_DRIVER(cuCtxPushCurrent(context), action);
    *visit = (struct visit){device,
                            context,
                            id + 1,
                            stream ? stream : CU_STREAM_LEGACY,
                            current != context,
                            CU_STREAM_CAPTURE_MODE_RELAXED,
                            visited};
    visited = context;
    /* In the default mode, allocating or waiting here would spoil a capture on any other stream. */
    driver.cuThreadExchangeStreamCaptureMode(&visit->callers_mode);
    return ANYN_OK;
}

static anyn_status refuse_capture(const struct visit *visit)
{
    CUstreamCaptureStatus capture;
    CUresult result = driver.cuStreamIsCapturing(visit->stream, &capture);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return FAIL(ANYN_INVALID, "the legacy stream waits for another that is capturing a graph, "
                                  "so it cannot be used until the capture ends");
    TRY(driver_status(result, "use the stream"));
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return FAIL(ANYN_INVALID,
                    "the stream is capturing a graph, which only the _async calls can join");
    return ANYN_OK;
}

anyn_status visit_begin_blocking(struct visit *visit, int device, void *stream)
{
    TRY(visit_begin(visit, device, stream));
    anyn_status status = refuse_capture(visit);
    return status == ANYN_OK ? status : visit_end(visit, status);
}

anyn_status visit_end(struct visit *visit, anyn_status status)
{
    CUcontext ours;
    visited = visit->outer;
    driver.cuThreadExchangeStreamCaptureMode(&visit->callers_mode);
    if (visit->pushed)
        driver.cuCtxPopCurrent(&ours);
    return status;
}

anyn_status gpu_resume(void)
{
    return visited ? driver_status(driver.cuCtxSetCurrent(visited), "enter the GPU's context")
                   : ANYN_OK;
}

anyn_status visit_copy(void *to, const void *from, size_t bytes, const struct visit *visit)
{
    return driver_status(
        driver.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, visit->stream),
        "copy to or from the GPU");
}

anyn_status visit_wait(const struct visit *visit)
{
    return driver_status(driver.cuStreamSynchronize(visit->stream), "finish the work on the GPU");
}

/* Memory that a graph allocates is unknown to the driver until the graph runs. What tells it from
 * ordinary memory is that the CPU cannot read it either. A sandbox that forbids the question proves
 * nothing. */
static bool is_graph_memory(const struct visit *visit, const void *data)
{
    CUstreamCaptureStatus capture;
    char byte;
    struct iovec to = {&byte, 1};
    struct iovec from = {(void *)data, 1};
    return driver.cuStreamIsCapturing(visit->stream, &capture) == CUDA_SUCCESS &&
           capture == CU_STREAM_CAPTURE_STATUS_ACTIVE &&
           process_vm_readv(getpid(), &to, 1, &from, 1, 0) == -1 && errno == EFAULT;
}

static anyn_status check_reachable(const struct visit *visit, const struct memory *memory,
                                   const char *what)
{
    if (memory->kind == MEMORY_HOST && !is_graph_memory(visit, memory->data))
        return FAIL(ANYN_INVALID,
                    "%s is ordinary host memory, which a GPU cannot reach: use device, managed or "
                    "pinned memory",
                    what);
    if (memory->kind != MEMORY_DEVICE)
        return ANYN_OK;
    if (memory->device != visit->device)
        return FAIL(ANYN_INVALID, "%s is on gpu:%d, but the work is on gpu:%d", what,
                    gpu_ordinal(memory->device), gpu_ordinal(visit->device));
    if (memory->context && memory->context != visit->context)
        return FAIL(ANYN_INVALID,
                    "%s belongs to a context made with cuCtxCreate; anyn works in the primary one",
                    what);
    return ANYN_OK;
}

anyn_status visit_reach(void **address, const struct visit *visit, const struct memory *memory,
                        const char *what)
{
    TRY(check_reachable(visit, memory, what));
    CUdeviceptr seen = (CUdeviceptr)memory->data;
    /* Registered memory may be mapped at another address, which only the current context knows. */
    if (memory->kind == MEMORY_PINNED) {
        CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
        seen = 0;
        TRY_DRIVER(
            cuPointerGetAttributes(1, &attribute, (void *[]){&seen}, (CUdeviceptr)memory->data),
            "tell where the data is");
        if (!seen)
            return FAIL(ANYN_INVALID, "%s is pinned, but not mapped for gpu:%d", what,
                        gpu_ordinal(visit->device));
    }
    *address = pointer_to(seen);
    return ANYN_OK;
}

anyn_status visit_reach_array(void **pointer, const struct visit *visit, size_t bytes,
                              const char *what)
{
    struct memory memory;
    TRY(gpu_find_memory(&memory, *pointer, bytes));
    return bytes != 0 ? visit_reach(pointer, visit, &memory, what) : ANYN_OK;
}

anyn_status visit_reach_answer(void **pointer, const struct visit *visit, size_t bytes,
                               const char *what)
{
    if ((uintptr_t)*pointer % sizeof(uint64_t) != 0)
        return FAIL(ANYN_INVALID, "%s's address is no multiple of 8", what);
    return visit_reach_array(pointer, visit, bytes, what);
}

bool gpu_is_idle(int device, void *stream)
{
    struct visit visit;
    if (visit_begin_blocking(&visit, device, stream) != ANYN_OK)
        return false;
    bool is_idle = driver.cuStreamQuery(visit.stream) == CUDA_SUCCESS;
    (void)visit_end(&visit, ANYN_OK);
    return is_idle;
}

anyn_status anyn_synchronize(int device, void *stream)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, device, stream));
    return visit_end(&visit, visit_wait(&visit));
}
