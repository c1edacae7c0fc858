/* The choice of device: work runs where its data is, unless the options say otherwise. */
#ifndef ANYN_CORE_PLACEMENT_H
#define ANYN_CORE_PLACEMENT_H

#include "anyn.h"
#include "cuda/gpu.h"

enum { MAX_ARRAYS = 3 };

struct placement {
    int device; /* that does the work: ANYN_CPU or ANYN_GPU(n) */
    int gpu;    /* that does it or holds an array; ANYN_CPU if the driver is not needed at all */
    struct memory memories[MAX_ARRAYS];
    void *stream;
    unsigned threads;
};

/* Replaces NULL by the defaults, and refuses what this version does not know. */
anyn_status check_options(const anyn_options **options);

/* Refuses a bad type, and a size past the address space. */
anyn_status check_elements(uint64_t count, anyn_dtype dtype);

/* Refuses a pointer that the CPU cannot follow. `name` is the argument's. */
anyn_status check_on_host(const void *pointer, const char *name);

/* Refuses counts or indices that add up to 2^63, which is what accumulators have room for. */
anyn_status check_total(uint64_t a, uint64_t b);

struct array_bytes {
    const void *data;
    size_t bytes;
};

/* For `count` arrays, with checked options. Host memory that stays on the CPU never starts CUDA. */
anyn_status place(struct placement *placement, const struct array_bytes *arrays, int count,
                  const anyn_options *options);

/* Whether the device that does the work can only reach this array through a copy. */
static inline bool needs_staging(const struct placement *placement, int array)
{
    return placement->memories[array].kind ==
           (placement->device == ANYN_CPU ? MEMORY_DEVICE : MEMORY_HOST);
}

#endif
