/* What the entry point needs from each device. */
#ifndef ANYN_AXES_BACKENDS_H
#define ANYN_AXES_BACKENDS_H

#include "core/placement.h"

struct outcome;
struct request;

/* The arrays of the placement. */
enum { AXES_IN, AXES_OUT };

/* `threads` is the most to use, or 0 for all. */
anyn_status axes_on_cpu(struct outcome *outcome, const struct request *request, unsigned threads);

/* For all work that involves a GPU: as the worker, or only as the holder of an array. */
anyn_status axes_in_slabs(struct outcome *outcome, const struct request *request,
                          const struct placement *placement);

enum {
    /* The most that a slab has of an array that its worker cannot reach. */
    SLAB_BYTES = 4 << 20,
    /* A GPU takes tens of milliseconds over so many positions: in its own memory, and the host's.
     */
    LOG2_GPU_SLAB = 33,
    LOG2_PINNED_SLAB = 29,
    /* Its kernels count a line's positions in an int. */
    LOG2_GPU_LINE = 31
};

/* Does one slab, which it may change. */
anyn_status axes_with_gpu(struct outcome *outcome, struct request *slab,
                          const struct placement *placement);

#endif
