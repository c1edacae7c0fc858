/* What the histogram's kernel and its launcher agree on. */
#ifndef ANYN_HISTOGRAM_KERNEL_H
#define ANYN_HISTOGRAM_KERNEL_H

#include "cuda/tiles.h"
#include "histogram/rule.h"
#include "views/stencil.h"

enum {
    /* One block has a multiprocessor, so that it has but one set of counters to send back. */
    HISTOGRAM_THREADS = 1024,
    HISTOGRAM_THREAD_VECTORS = MULTIPROCESSOR_BYTES / HISTOGRAM_THREADS / VECTOR_BYTES,
    /* With a copy of each counter for each lane, no two lanes ever meet in one bank. */
    MOST_COPY_BITS = 5,
    /* So few fit a scratch, and the last block sends them to the host's mailbox. */
    MOST_MAILED_SLOTS = 1500
};

/* A block's counters have 32 bits. */
#define HISTOGRAM_LAUNCH_ELEMENTS (1U << 31)

struct histogram_totals {
    unsigned long long counts[MOST_MAILED_SLOTS];
    unsigned ticket;
};

struct histogram_launch {
    struct binning binning;
    const char *data;
    struct stencil stencil; /* its gaps are counted as zeros */
    /* The elements are `head`, then whole aligned vectors, and then the rest. */
    uint32_t count, head, vectors;
    uint32_t copy_bits;
    unsigned long long *counts;
    /* With mail, the counts and the ticket are a struct histogram_totals. Else both are NULL. */
    uint64_t *mail;
    unsigned *ticket;
};

/* Where a block's counters start in shared memory, after the ranks. */
SHARED uint64_t counters_offset(const struct binning *binning)
{
    return binning->dtype == ANYN_U8 ? 0 : (uint64_t)binning->bins * rank_bytes(binning->dtype);
}

#endif
