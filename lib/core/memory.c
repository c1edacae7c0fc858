/* The helpers that spare a program CUDA's headers. */
#include "core/status.h"
#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

/* CUDA aligns its allocations to 256 bytes, and the CPU's are put one cache line past a multiple of
 * two. So an address tells whose it is even when the driver no longer can. */
enum { CACHE_LINE = 64, LINE_PAIR = 2 * CACHE_LINE };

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
    if (bytes > PTRDIFF_MAX ||
        (bytes != 0 && posix_memalign(&allocated, LINE_PAIR, CACHE_LINE + bytes) != 0))
        return FAIL(ANYN_NO_MEMORY, "out of host memory for %zu bytes", bytes);
    *pointer = allocated ? (char *)allocated + CACHE_LINE : NULL;
    return ANYN_OK;
}

anyn_status anyn_alloc_pinned(void **pointer, size_t bytes, int device)
{
    REQUIRE(pointer);
    return alloc_through_gpu(pointer, bytes, MEMORY_PINNED, device);
}

anyn_status anyn_free(void *pointer)
{
    size_t offset = (uintptr_t)pointer % LINE_PAIR;
    if (offset == CACHE_LINE) {
        free((char *)pointer - CACHE_LINE);
        return ANYN_OK;
    }
    if (offset != 0)
        return FAIL(ANYN_INVALID, "`pointer` does not come from anyn_alloc or anyn_alloc_pinned");
    struct memory memory;
    TRY(gpu_find_memory(&memory, pointer, 0));
    /* What the driver does not know has gone with its context. */
    return memory.kind != MEMORY_HOST ? gpu_free(pointer, memory) : ANYN_OK;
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
    if (source.kind == MEMORY_HOST && target.kind == MEMORY_HOST) {
        memmove(to, from, bytes);
        return ANYN_OK;
    }
    /* The copy is in order with one GPU's stream, and another GPU may still be at work. */
    const struct memory *copier = source.kind > target.kind ? &source : &target;
    const struct memory *other = copier == &source ? &target : &source;
    if (other->kind != MEMORY_HOST && other->device != copier->device)
        TRY(anyn_synchronize(other->device, NULL));
    return gpu_copy(to, from, bytes, copier->device);
}
