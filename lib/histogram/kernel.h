/* What the histogram's kernel and its launcher agree on. */
#ifndef ANYN_HISTOGRAM_KERNEL_H
#define ANYN_HISTOGRAM_KERNEL_H

#include "cuda/tiles.h"
#include "histogram/rule.h"

enum {
    /* One block has a multiprocessor, so that it has but one set of counters to send back. */
    HISTOGRAM_THREADS = 1024,
    HISTOGRAM_THREAD_VECTORS = MULTIPROCESSOR_BYTES / HISTOGRAM_THREADS / VECTOR_BYTES,
    /* With a copy of each counter for each lane, no two lanes ever meet in one bank. */
    MOST_COPY_BITS = 5
};

/* A block's counters have 32 bits. */
#define HISTOGRAM_LAUNCH_ELEMENTS (1U << 31)

struct histogram_launch {
    struct binning binning;
    const char *data;
    /* The elements are `head`, then whole aligned vectors, and then the rest. */
    uint32_t count, head, vectors;
    uint32_t copy_bits;
    unsigned long long *counts;
};

/* Where a block's counters start in shared memory, after the ranks. */
SHARED uint64_t counters_offset(const struct binning *binning)
{
    return binning->dtype == ANYN_U8 ? 0 : (uint64_t)binning->bins * rank_bytes(binning->dtype);
}

#endif
