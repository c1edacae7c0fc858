/* The choice of device: work runs where its data is, unless the options say otherwise. */
#ifndef ANYN_CORE_PLACEMENT_H
#define ANYN_CORE_PLACEMENT_H

#include "anyn.h"
#include "cuda/gpu.h"

struct placement {
    int device; /* ANYN_CPU or ANYN_GPU(n) */
    struct memory memory;
    void *stream;
    unsigned threads;
};

/* Replaces NULL by the defaults, and refuses what this version does not know. */
anyn_status check_options(const anyn_options **options);

/* Refuses a bad type, a null pointer with elements behind it, and a size past the address space. */
anyn_status check_array(const void *data, uint64_t count, anyn_dtype dtype);

/* `options` have been checked. Host memory that stays on the CPU never starts CUDA. */
anyn_status place(struct placement *placement, const void *data, size_t bytes,
                  const anyn_options *options);

/* Whether the work needs the driver at all. */
static inline bool involves_gpu(const struct placement *placement)
{
    return placement->device != ANYN_CPU || placement->memory.kind != MEMORY_HOST;
}

#endif
