/* Telling kinds of memory apart, and allocating and copying the GPU's kinds. */
#include "cuda/context.h"
#include "cuda/lent.h"

#include <stdio.h>

/* Also gives the bytes from `data` to the end of its allocation. */
static anyn_status query(struct memory *memory, size_t *room, const void *data)
{
    CUmemorytype type = 0;
    int ordinal = 0;
    unsigned managed = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    CUcontext context = NULL;
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,  CU_POINTER_ATTRIBUTE_CONTEXT};
    void *values[] = {&type, &ordinal, &managed, &start, &size, &context};
    /* Unlike the singular call, this one succeeds, with zeros, for ordinary host memory. */
    TRY_DRIVER(cuPointerGetAttributes(sizeof values / sizeof *values, attributes, values,
                                      (CUdeviceptr)data),
               "tell where the data is");
    enum memory_kind kind = type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
    kind = managed ? MEMORY_MANAGED : type ? kind : MEMORY_HOST;
    *memory = (struct memory){kind, ANYN_GPU(ordinal > 0 ? ordinal : 0), data, context};
    *room = start + size - (uintptr_t)data;
    return ANYN_OK;
}

anyn_status gpu_find_memory(struct memory *memory, const void *data, size_t bytes)
{
    size_t room;
    *memory = (struct memory){.kind = MEMORY_HOST, .data = data};
    if (!data || !driver_is_running())
        return ANYN_OK;
    TRY(query(memory, &room, data));
    if (memory->kind == MEMORY_PINNED && bytes > room) /* only a part of it was registered */
        memory->kind = MEMORY_HOST;
    if (memory->kind < MEMORY_MANAGED || bytes == 0)
        return ANYN_OK;
    bool fits = bytes <= room;
    /* The range of a pool or a virtual mapping does not tell how much of it is mapped. */
    if (!memory->context) {
        struct memory last;
        TRY(query(&last, &room, (const char *)data + bytes - 1));
        fits = last.kind == memory->kind && !last.context;
    }
    return fits ? ANYN_OK
                : FAIL(ANYN_INVALID, "the GPU allocation ends before the array's %zu bytes do",
                       bytes);
}

anyn_status gpu_alloc(void **pointer, size_t bytes, enum memory_kind kind, int device)
{
    struct visit visit;
    void *pinned = NULL;
    CUdeviceptr address = 0;
    TRY(visit_begin(&visit, device, NULL));
    CUresult result =
        kind == MEMORY_PINNED
            ? driver.cuMemHostAlloc(&pinned, bytes,
                                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
            : driver.cuMemAlloc(&address, bytes);
    if (result == CUDA_SUCCESS) {
        *pointer = pinned ? pinned : pointer_to(address);
        return visit_end(&visit, ANYN_OK);
    }
    char action[80];
    (void)snprintf(action, sizeof action, "allocate %zu bytes %s gpu:%d", bytes,
                   kind == MEMORY_PINNED ? "of pinned memory for" : "on", gpu_ordinal(device));
    return visit_end(&visit, driver_failure(result, action));
}

anyn_status gpu_free(void *pointer, struct memory memory)
{
    struct visit visit;
    TRY(visit_begin(&visit, memory.device, NULL));
    CUresult result = memory.kind == MEMORY_PINNED ? driver.cuMemFreeHost(pointer)
                                                   : driver.cuMemFree((CUdeviceptr)pointer);
    return visit_end(&visit, driver_status(result, "free GPU memory"));
}

anyn_status gpu_copy(void *to, const void *from, size_t bytes, int device)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, device, NULL));
    anyn_status status = visit_copy(to, from, bytes, &visit);
    return visit_end(&visit, status == ANYN_OK ? visit_wait(&visit) : status);
}

anyn_status queue_upload(void *to, const void *from, size_t bytes, int device, void *stream)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, device, stream));
    return visit_end(&visit, visit_copy(to, from, bytes, &visit));
}
