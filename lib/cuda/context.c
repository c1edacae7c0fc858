#include "cuda/context.h"

#include <stdatomic.h>

/* Each is retained for good: releasing it could end the caller's allocations. */
static _Atomic(CUcontext) primary_contexts[MAX_GPUS];

/* A context that was reset has no id until it is retained again. */
static anyn_status find_context(struct visit *visit)
{
    _Atomic(CUcontext) *known = &primary_contexts[gpu_ordinal(visit->device)];
    unsigned long long id;
    visit->context = *known;
    if (!visit->context || driver.cuCtxGetId(visit->context, &id) != CUDA_SUCCESS) {
        const char *action = "make a context on the GPU";
        CUdevice handle;
        TRY_DRIVER(cuDeviceGet(&handle, gpu_ordinal(visit->device)), action);
        TRY_DRIVER(cuDevicePrimaryCtxRetain(&visit->context, handle), action);
        TRY_DRIVER(cuCtxGetId(visit->context, &id), action);
        *known = visit->context;
    }
    visit->epoch = id + 1;
    return ANYN_OK;
}

anyn_status visit_begin(struct visit *visit, int device, void *stream)
{
    TRY(gpu_check(device));
    *visit = (struct visit){.device = device, .stream = stream ? stream : CU_STREAM_LEGACY,
                            .callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    TRY(find_context(visit));
    TRY_DRIVER(cuCtxPushCurrent(visit->context), "enter the GPU's context");
    /* In the default mode, allocating or waiting here would spoil a capture on any other stream. */
    driver.cuThreadExchangeStreamCaptureMode(&visit->callers_mode);
    return ANYN_OK;
}

static anyn_status refuse_capture(const struct visit *visit)
{
    CUstreamCaptureStatus capture;
    TRY_DRIVER(cuStreamIsCapturing(visit->stream, &capture), "use the stream");
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return FAIL(ANYN_INVALID, "the stream is capturing a graph, which only the _async calls can join");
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
    driver.cuThreadExchangeStreamCaptureMode(&visit->callers_mode);
    driver.cuCtxPopCurrent(&ours);
    return status;
}

anyn_status visit_wait(const struct visit *visit)
{
    return driver_status(driver.cuStreamSynchronize(visit->stream), "finish the work on the GPU");
}

anyn_status visit_check_memory(const struct visit *visit, const struct memory *memory, const char *what)
{
    if (memory->kind == MEMORY_HOST)
        return FAIL(ANYN_INVALID, "%s is ordinary host memory, which a GPU cannot reach: use device, managed or pinned memory", what);
    if (memory->kind != MEMORY_DEVICE)
        return ANYN_OK;
    if (memory->device != visit->device)
        return FAIL(ANYN_INVALID, "%s is on gpu:%d, but the work is on gpu:%d", what, gpu_ordinal(memory->device), gpu_ordinal(visit->device));
    if (memory->context && memory->context != visit->context)
        return FAIL(ANYN_INVALID, "%s belongs to a context made with cuCtxCreate; anyn works in the primary one", what);
    return ANYN_OK;
}

anyn_status anyn_synchronize(int device, void *stream)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, device, stream));
    return visit_end(&visit, visit_wait(&visit));
}
