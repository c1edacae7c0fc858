/* The helpers that spare a program CUDA's headers. */
#include "core/status.h"
#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static anyn_status alloc_through_gpu(void **pointer, size_t bytes, enum memory_kind kind,
                                     int device)
{
    TRY(gpu_check(device));
    if (bytes != 0)
        return gpu_alloc(pointer, bytes, kind, device);
    *pointer = NULL;
    return ANYN_OK;
}

anyn_status anyn_alloc(void **pointer, size_t bytes, int device)
{
    REQUIRE(pointer);
    if (device != ANYN_CPU)
        return alloc_through_gpu(pointer, bytes, MEMORY_DEVICE, device);
    void *allocated = NULL;
    if (bytes != 0 && posix_memalign(&allocated, CACHE_LINE, bytes) != 0)
        return FAIL(ANYN_NO_MEMORY, "out of host memory for %zu bytes", bytes);
    *pointer = allocated;
    return ANYN_OK;
}

anyn_status anyn_alloc_pinned(void **pointer, size_t bytes, int device)
{
    REQUIRE(pointer);
    return alloc_through_gpu(pointer, bytes, MEMORY_PINNED, device);
}

anyn_status anyn_free(void *pointer)
{
    struct memory memory;
    TRY(gpu_find_memory(&memory, pointer, 0));
    if (memory.kind != MEMORY_HOST)
        return gpu_free(pointer, memory);
    free(pointer);
    return ANYN_OK;
}

anyn_status anyn_copy(void *to, const void *from, size_t bytes)
{
    if (bytes == 0)
        return ANYN_OK;
    REQUIRE(to);
    REQUIRE(from);
    struct memory target;
    struct memory source;
    TRY(gpu_find_memory(&target, to, bytes));
    TRY(gpu_find_memory(&source, from, bytes));
    if (source.kind != MEMORY_HOST || target.kind != MEMORY_HOST)
        return gpu_copy(to, from, bytes, source.kind > target.kind ? source.device : target.device);
    memmove(to, from, bytes);
    return ANYN_OK;
}
