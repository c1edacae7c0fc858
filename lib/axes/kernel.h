/* What the kernels and their launcher agree on.
 *
 * A block takes a bundle of lines, and gives each to a team of threads. If the bundles are too few
 * to fill the GPU, several blocks share one: each does a piece, and the last to end merges them. */
#ifndef ANYN_AXES_KERNEL_H
#define ANYN_AXES_KERNEL_H

#include "axes/lines.h"

enum {
    LOG2_AXES_THREADS = 8,
    AXES_THREADS = 1 << LOG2_AXES_THREADS,
    /* A thread loads a batch before it looks at any of it. These keep 64 KiB of f32 in flight. */
    BATCH = 16,
    RESIDENT_BLOCKS = 4,
    /* The elements of one vector load. */
    QUAD = 4
};

enum loading { BY_BYTES, BY_ELEMENTS, BY_QUADS };

struct axes_launch {
    struct lines lines;
    uint64_t bundles;
    uint32_t pieces;
    uint32_t log2_team;
    uint32_t side_by_side; /* neighbouring threads have neighbouring lines, not one line */
    enum loading loading;
    int64_t step;                /* from one of a thread's loads to the next */
    uint64_t chunks, run_chunks; /* of a line and of a run; a chunk is a batch for each of a team */
    uint64_t filler;             /* an element that changes no answer */
    uint64_t *shelf;             /* where pieces leave their results */
    uint32_t *tickets;           /* one for each bundle that has pieces; zeros, before and after */
    uint32_t *troubles;          /* pinned: a word for each, to be made 1 */
};

/* Marks an unproven line in the output. No answer has these bits, which are a NaN's. */
SHARED uint64_t unproven_mark(unsigned out_bytes)
{
    return out_bytes == 8 ? UINT64_MAX : UINT32_MAX;
}

/* A line's exact accumulator: these counts, and then the limbs. */
enum { NAN_WORD, INF_WORDS, SUM_WORDS = INF_WORDS + SIDES };

/* An odd number, which spreads the lines over the banks of shared memory. */
SHARED unsigned exact_words(const struct query *query)
{
    return (SUM_WORDS + sum_limbs(query->dtype) * (query->work == ADD_SQUARES ? 3 : 1)) | 1;
}

/* Shared memory holds an abacus of so many columns, and then an accumulator for each line. A block
 * has no more lines than columns. Each takes as many bytes, within what every GPU gives unasked. */
SHARED unsigned exact_columns(const struct query *query)
{
    enum { SHARED_WORDS = (48 << 10) / sizeof(uint64_t) };
    return (unsigned)min_u64(32, 1U << highest_bit(SHARED_WORDS / (2 * exact_words(query))));
}

#endif
