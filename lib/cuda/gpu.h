/* What the rest of the library may ask of the GPU without CUDA's headers. A build with no nvcc
 * answers from absent.c. `device` is always ANYN_GPU(n). */
#ifndef ANYN_CUDA_GPU_H
#define ANYN_CUDA_GPU_H

#include "anyn.h"

#include <stdbool.h>

/* From the least bound to a GPU to the most. */
enum memory_kind { MEMORY_HOST, MEMORY_PINNED, MEMORY_MANAGED, MEMORY_DEVICE };

struct memory {
    enum memory_kind kind;
    int device;       /* that allocated it; not for MEMORY_HOST */
    const void *data; /* as the caller sees it; a kernel needs visit_reach */
    void *context;    /* that owns it; NULL for memory from a pool or a virtual mapping */
};

static inline int gpu_ordinal(int device)
{
    return device - ANYN_GPU(0);
}

/* Tells the kinds apart without starting CUDA, and refuses an array that runs past the end of its
 * device allocation: a kernel that read there would end the caller's context. */
anyn_status gpu_find_memory(struct memory *memory, const void *data, size_t bytes);

/* Starts the driver, and fails with the reason unless that GPU exists. */
anyn_status gpu_check(int device);

/* Whether work queued on this stream would start at once. */
bool gpu_is_idle(int device, void *stream);

/* For after a call of the caller's own function. It makes the context of this thread's visit
 * current again, if it is on one: the function may have chosen another GPU, and then the legacy
 * stream's handle would mean that one's. */
anyn_status gpu_resume(void);

/* `kind` is MEMORY_PINNED or MEMORY_DEVICE. */
anyn_status gpu_alloc(void **pointer, size_t bytes, enum memory_kind kind, int device);
anyn_status gpu_free(void *pointer, struct memory memory);
anyn_status gpu_copy(void *to, const void *from, size_t bytes, int device);

/* Queues, on the legacy stream, a kernel that does nothing but read device memory as fast as it
 * can: the ceiling that benchmarks measure against. */
anyn_status gpu_read(const void *data, size_t bytes, anyn_workspace *workspace);

/* For tests: makes the GPU seem small, so that a short array gives each block many tiles. */
void gpu_limit_grids(unsigned blocks);

#endif
