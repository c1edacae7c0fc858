/* What the entry point needs from each device. */
#ifndef ANYN_HISTOGRAM_BACKENDS_H
#define ANYN_HISTOGRAM_BACKENDS_H

#include "core/placement.h"
#include "cuda/spare.h"
#include "histogram/rule.h"
#include "views/stencil.h"

/* One thread's counters. A slot has 2^copy_bits of them side by side, which elements take in turn,
 * so that a run of equal elements does not wait on one. */
struct counters {
    uint64_t *counts;
    unsigned copy_bits;
};

/* What the build compiles cpu.c into, once for each instruction set. */
typedef void histogram_kernel(struct counters counters, const struct binning *binning,
                              const char *data, uint64_t count);

void histogram_on_cpu(struct counters counters, const struct binning *binning, const char *data,
                      uint64_t count);

struct histogram {
    struct binning binning;
    struct counters counters; /* the first worker's */
    struct spare on_gpu;      /* for many slots: a count for each, and then the ranks */
    uint64_t blanks;          /* the zeros that were counted in stencils' gaps */
};

/* For work on a GPU, these come first and last. The second takes and returns the call's status, and
 * leaves the counts in `counters`, which have one copy. */
anyn_status histogram_send(struct histogram *histogram, const struct placement *placement);
anyn_status histogram_fetch(struct histogram *histogram, const struct placement *placement,
                            anyn_status status);

/* For all work that involves a GPU: as the worker, or only as the holder of the data. */
anyn_status histogram_with_gpu(struct histogram *histogram, const void *data, uint64_t count,
                               const struct placement *placement, struct stencil stencil);

#endif
