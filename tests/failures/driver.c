/* A stand-in for libcuda.so.1, which the linker has the library load. It has one GPU, whose memory
 * is the host's and whose kernels do nothing but answer. */
#include "cuda/mail.h"
#include "cuda/scratch.h"
#include "tests/failures/injection.h"

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_BLOCKS = 256, HANDLE_BYTES = 1 };

#pragma GCC diagnostic ignored "-Wunused-parameter" /* the signatures are CUDA's */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block {
    char *start;
    size_t bytes;
    CUmemorytype type; /* 0 for a handle */
} blocks[MOST_BLOCKS];

static char only_context;
static atomic_bool has_started;
static _Thread_local int contexts_entered;
static _Thread_local uint64_t *awaited;

static CUresult call(void)
{
    return step_fails(DRIVER_CALL) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

static CUresult excusable_call(void)
{
    return step_fails(EXCUSABLE_CALL) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

/* ---- Memory and handles -------------------------------------------------------------------- */

/* Or an empty one. */
static struct block block_at(CUdeviceptr address)
{
    struct block found = {0};
    pthread_mutex_lock(&lock);
    for (const struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if (address - (uintptr_t)block->start < block->bytes)
            found = *block;
    pthread_mutex_unlock(&lock);
    return found;
}

static struct block exchange(const void *start, struct block other)
{
    pthread_mutex_lock(&lock);
    struct block *block = blocks;
    while (block < blocks + MOST_BLOCKS && block->start != start)
        block++;
    assert(block < blocks + MOST_BLOCKS);
    struct block before = *block;
    *block = other;
    pthread_mutex_unlock(&lock);
    return before;
}

static CUresult give(void *out, size_t bytes, CUmemorytype type)
{
    if (step_fails(DRIVER_CALL))
        return CUDA_ERROR_OUT_OF_MEMORY;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    exchange(NULL, (struct block){start, bytes, type});
    held_of_driver++;
    memcpy(out, &start, sizeof start);
    return CUDA_SUCCESS;
}

/* What it cannot free is beyond the library's help, so it is freed even if this fails. */
static CUresult take_back(void *start)
{
    munmap(start, exchange(start, (struct block){0}).bytes);
    held_of_driver--;
    return excusable_call();
}

static CUresult give_device_memory(CUdeviceptr *address, size_t bytes)
{
    return give(address, bytes, CU_MEMORYTYPE_DEVICE);
}

static CUresult give_pinned_memory(void **pointer, size_t bytes, unsigned flags)
{
    return give(pointer, bytes, CU_MEMORYTYPE_HOST);
}

static CUresult give_handle(void *handle)
{
    return give(handle, HANDLE_BYTES, 0);
}

/* Whether a graph has an instance yet depends on the order of the launches, so one counts as held
 * only once it outlives its graph. A graph's one byte says whether it has one. */
static CUresult instantiate(CUgraphExec *instance, char *graph)
{
    CUresult result = call();
    if (result == CUDA_SUCCESS) {
        assert(!*graph);
        *graph = true;
        *instance = (CUgraphExec)graph;
    }
    return result;
}

static CUresult destroy_instance(char *instance)
{
    *instance = false;
    return excusable_call();
}

static CUresult destroy_graph(char *graph)
{
    held_of_driver += *graph;
    return take_back(graph);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's */
static CUresult describe_pointer(unsigned count, CUpointer_attribute *attributes, void **values,
                                 CUdeviceptr address)
{
    struct block block = block_at(address);
    for (unsigned i = 0; i < count && block.type != 0; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(CUmemorytype *)values[i] = block.type; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(void **)values[i] = block.start; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = block.bytes; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(CUdeviceptr *)values[i] = address; break;
        case CU_POINTER_ATTRIBUTE_CONTEXT: *(void **)values[i] = &only_context; break;
        default: break;
        }
    }
    return call();
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    CUresult result = call();
    if (result == CUDA_SUCCESS)
        memmove(pointer_to(to), pointer_to(from), bytes);
    return result;
}

static CUresult copy_rows(const CUDA_MEMCPY2D *rows, CUstream stream)
{
    char *to = rows->dstHost ? rows->dstHost : pointer_to(rows->dstDevice);
    const char *from = rows->srcHost ? rows->srcHost : pointer_to(rows->srcDevice);
    CUresult result = call();
    for (size_t y = 0; y < rows->Height && result == CUDA_SUCCESS; y++)
        memcpy(to + y * rows->dstPitch, from + y * rows->srcPitch, rows->WidthInBytes);
    return result;
}

/* ---- The GPU and its context --------------------------------------------------------------- */

static CUresult start(unsigned flags)
{
    CUresult result = call();
    has_started |= result == CUDA_SUCCESS;
    return result;
}

/* This is also how the library asks whether the driver is running, which it may know by then. */
static CUresult count_gpus(int *count)
{
    CUresult result = has_started ? excusable_call() : CUDA_ERROR_NOT_INITIALIZED;
    *count = result == CUDA_SUCCESS;
    return result;
}

static CUresult explain(CUresult result, const char **text)
{
    *text = "the step that was to fail";
    return CUDA_SUCCESS;
}

static CUresult give_zero(int *value)
{
    *value = 0;
    return call();
}

static CUresult describe_gpu(int *value, CUdevice_attribute attribute, CUdevice gpu)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 2; break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: *value = 32; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = 1024; break;
    default: *value = 200 << 10; break;
    }
    return call();
}

static CUresult retain_context(CUcontext *context, CUdevice gpu)
{
    *context = (CUcontext)&only_context;
    return call();
}

static CUresult identify_context(CUcontext context, unsigned long long *id)
{
    *id = 1;
    return excusable_call();
}

static CUresult get_context(CUcontext *context)
{
    *context = contexts_entered != 0 ? (CUcontext)&only_context : NULL;
    return call();
}

static CUresult get_current_gpu(CUdevice *gpu)
{
    *gpu = 0;
    return contexts_entered != 0 ? call() : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult push_context(CUcontext context)
{
    CUresult result = call();
    contexts_entered += result == CUDA_SUCCESS;
    held_of_driver += result == CUDA_SUCCESS;
    return result;
}

/* A context that is lost stays so for the rest of the attempt. */
static CUresult set_context(CUcontext context)
{
    static _Thread_local CUresult result;
    if (result == CUDA_SUCCESS)
        result = call();
    return result;
}

static CUresult pop_context(CUcontext *context)
{
    assert(contexts_entered > 0);
    contexts_entered--;
    held_of_driver--;
    return excusable_call();
}

static CUresult ask_capture(CUstream stream, CUstreamCaptureStatus *capture)
{
    *capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return call();
}

/* ---- Kernels ------------------------------------------------------------------------------- */

static CUresult give_code(void **code)
{
    *code = &only_context;
    return call();
}

static CUresult wait_for_event(CUevent event)
{
    if (awaited)
        *awaited = mail_wrap(1);
    awaited = NULL;
    return call();
}

static CUresult time_events(float *milliseconds, CUevent from, CUevent to)
{
    *milliseconds = 100;
    return call();
}

/* ---- Loading it ---------------------------------------------------------------------------- */

static struct driver stand_in;

__attribute__((constructor)) static void fill_stand_in(void)
{
#define PLAIN(name) stand_in.name = (void *)call;
    FOR_EACH_DRIVER_CALL(PLAIN)
    stand_in.cuInit = start;
    stand_in.cuGetErrorName = stand_in.cuGetErrorString = explain;
    stand_in.cuDeviceGetCount = count_gpus;
    stand_in.cuDeviceGetAttribute = describe_gpu;
    stand_in.cuDevicePrimaryCtxRetain = retain_context;
    stand_in.cuCtxGetId = identify_context;
    stand_in.cuCtxGetCurrent = get_context;
    stand_in.cuCtxGetDevice = get_current_gpu;
    stand_in.cuCtxPushCurrent = push_context;
    stand_in.cuCtxSetCurrent = set_context;
    stand_in.cuCtxPopCurrent = pop_context;
    stand_in.cuStreamIsCapturing = ask_capture;
    stand_in.cuPointerGetAttributes = describe_pointer;
    stand_in.cuMemAlloc = give_device_memory;
    stand_in.cuMemHostAlloc = give_pinned_memory;
    stand_in.cuMemcpyAsync = copy;
    stand_in.cuMemcpy2DAsync = copy_rows;
    stand_in.cuEventSynchronize = wait_for_event;
    stand_in.cuEventElapsedTime = time_events;

    /* Of these calls' arguments, only the first matters here. */
#define PLAY(name, function) stand_in.name = (void *)(function)
    PLAY(cuThreadExchangeStreamCaptureMode, excusable_call);
    PLAY(cuStreamQuery, excusable_call);
    PLAY(cuDeviceGet, give_zero);
    PLAY(cuFuncGetAttribute, give_zero);
    PLAY(cuLibraryLoadData, give_code);
    PLAY(cuLibraryGetKernel, give_code);
    PLAY(cuKernelGetFunction, give_code);
    PLAY(cuStreamCreate, give_handle);
    PLAY(cuEventCreate, give_handle);
    PLAY(cuGraphCreate, give_handle);
    PLAY(cuGraphInstantiate, instantiate);
    PLAY(cuMemFree, take_back);
    PLAY(cuMemFreeHost, take_back);
    PLAY(cuStreamDestroy, take_back);
    PLAY(cuEventDestroy, take_back);
    PLAY(cuGraphDestroy, destroy_graph);
    PLAY(cuGraphExecDestroy, destroy_instance);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names */
void *__real_dlopen(const char *file, int flags), *__wrap_dlopen(const char *file, int flags);
void *__real_dlsym(void *library, const char *name), *__wrap_dlsym(void *library, const char *name);
__typeof__(scratch_poll) __real_scratch_poll, __wrap_scratch_poll;

void *__wrap_dlopen(const char *file, int flags)
{
    return strcmp(file, "libcuda.so.1") == 0 ? &stand_in : __real_dlopen(file, flags);
}

void *__wrap_dlsym(void *library, const char *name)
{
#define QUOTED(name) #name
#define ENTRY(name) {QUOTED(name), (void *)stand_in.name},
    const struct entry {
        const char *name;
        void *function;
    } entries[] = {FOR_EACH_DRIVER_CALL(ENTRY){NULL, NULL}};
    if (library != &stand_in)
        return __real_dlsym(library, name);
    const struct entry *entry = entries;
    while (entry->name && strcmp(entry->name, name) != 0)
        entry++;
    return entry->function;
}

anyn_status __wrap_scratch_poll(struct scratch *scratch, const struct visit *visit,
                                const uint64_t *mail)
{
    if (!kernels_are_slow) {
        *(uint64_t *)mail = mail_wrap(1);
        return ANYN_OK;
    }
    awaited = (uint64_t *)mail;
    anyn_status status = __real_scratch_poll(scratch, visit, mail);
    awaited = NULL;
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */
