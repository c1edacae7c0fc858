/* One call's stay on a GPU: the scene that it lays out there, and the memory that it borrows. */
#ifndef ANYN_FIND_GPU_SEARCH_H
#define ANYN_FIND_GPU_SEARCH_H

#include "cuda/spare.h"
#include "cuda/staging.h"
#include "find/backends.h"
#include "find/kernel.h"

enum find_kernel {
    LAY,
    EQUAL_PIXELS,
    STRIPS,
    BOXES,
    PATCHES,
    BOUNDS,
    OPAQUE_32,
    OPAQUE_64,
    MASKED_32,
    MASKED_64,
    SAD_32,
    SAD_64,
    EQUAL_32,
    CORRELATIONS_32, /* these and the rest are Hopper's */
    CORRELATIONS_64,
    CORRELATED_32,
    CORRELATED_64,
    FIND_KERNELS
};

struct gpu_search {
    struct find_job *job;
    struct visit visit;
    const struct kernel *any; /* of its kernels, for what that knows of the card */
    struct scratch *scratch;
    struct scene scene;
    uint32_t tiles;
    uint32_t pooled_tiles; /* that the pool has room for */
    void *pool;
    uint32_t correlated_tiles; /* that Hopper's kernel has room for; 0 if it is not to be used */
    void *correlated;
    void *map;                    /* the caller's, or a stand-in for one in host memory */
    void *copies[2];              /* likewise for the sample and the image; or NULL */
    struct bound_launch bounding; /* with no patches if bounds are not worth their cost */
    char *questions, *answers;    /* pinned, of STAGE_BYTES each */
};

/* Whether the build has the kernels that only Hopper runs, and this is such a card. */
bool is_hopper(const struct kernel *any);

anyn_status search_kernel(const struct kernel **kernel, const struct visit *visit,
                          enum find_kernel which);
anyn_status search_launch(const struct gpu_search *search, enum find_kernel which, uint64_t blocks,
                          void *argument);

/* Sizes everything, and returns the bytes of device memory that it takes. With `memory`, it also
 * says where each part is. */
size_t search_arrange(struct gpu_search *search, void *memory);

/* Roughly how many cycles of a multiprocessor one tile takes. */
uint64_t tile_cycles(const struct scene *scene, const struct kernel *any);

/* The bytes in each of a position's sums. */
unsigned sum_bytes(const struct scene *scene);

static inline size_t tile_sums_bytes(const struct scene *scene)
{
    return (size_t)sums_in(scene->metric) * TILE_AREA * sum_bytes(scene);
}

/* The blocks among which a tile is worth sharing, at most. */
uint32_t most_parts(const struct gpu_search *search);

#endif
