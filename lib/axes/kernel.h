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
    /* A thread loads a batch before it looks at any of it. With so many blocks, that keeps 64 KiB
     * in flight. */
    BATCH_BYTES = 64,
    RESIDENT_BLOCKS = 4,
    QUAD = 4,
    /* Where bundles have pieces: the most of those in all, and the rounds that merge them. */
    MOST_PIECES = 1 << 13,
    LOG2_LEAST_MERGED = 4,
    MERGE_ROUNDS = 4,
    TALLY_SHELF_WORDS = (8 << 20) / sizeof(uint64_t),
    EXACT_SHELF_WORDS = (4 << 20) / sizeof(uint64_t)
};

/* Each work has a kernel for each of these. */
enum form {
    UP_TO_4, /* lines so short that they need no team */
    UP_TO_16,
    IN_TEAMS,
    IN_PIECES,
    IN_PACKS, /* like the last two, but each word holds narrow elements of neighbouring lines */
    IN_PACK_PIECES,
    FORMS
};

enum loading {
    BY_BYTES,
    BY_ELEMENTS,
    BY_SKEWED_PACKS, /* the two aligned words that a pack lies in */
    BY_QUADS,        /* four elements of a short line */
    BY_VECTORS       /* the aligned 16 bytes that a run lies in */
};

/* Device memory for the blocks that share a bundle. All but the tallies start as zeros, and all
 * but the stamp are left so. */
struct shelf {
    uint64_t tallies[TALLY_SHELF_WORDS];
    uint64_t accumulators[EXACT_SHELF_WORDS];
    uint32_t claims[MOST_PIECES]; /* on the chunks of each bundle */
    uint32_t tickets[MERGE_ROUNDS][MOST_PIECES];
    /* The highest of the launches that nobody waits for, and that left a line unproven. Since it
     * only rises, they need not take turns. */
    uint64_t stamp;
};

struct axes_launch {
    uint64_t bundles;
    uint64_t teams, across; /* the lines or packs: in all, and along the first kept axis */
    uint32_t pieces;
    uint32_t shelf_lines;   /* that each piece has room for */
    uint32_t depth;         /* the words of a batch that a short line has: 4, 8 or 16 */
    uint32_t team, abreast; /* the threads of a team, and the teams of a block */
    uint32_t side_by_side;  /* neighbouring threads have neighbouring lines, not one line */
    enum loading loading;
    uint32_t is_ragged;          /* some runs begin or end inside a vector */
    int64_t step;                /* from one of a thread's loads to the next */
    uint32_t chunks, run_chunks; /* of a line and of a run; a chunk is a batch for each of a team */
    uint64_t filler;             /* a word of elements that change no answer */
    const char *begin, *end;     /* of all that may be read */
    uint32_t bundle_bytes;       /* if bundles lie one after another, and are to be prefetched */
    uint32_t prefetches_chunks;  /* of packs: each the next */
    uint32_t keeps_in_step;      /* even without pieces */
    uint32_t screened;           /* in a second look: the bundles whose lines fill a block; or 0 */
    struct shelf *shelf;
    /* A launch that is waited for has a flag for each trouble, and any other has a stamp. */
    uint32_t *troubles;
    uint64_t stamp;
    struct lines lines;
};

/* A word has 32 bits, or 64 if the elements do. */
SHARED int words_in_batch(int size)
{
    return BATCH_BYTES / (size < 8 ? 4 : 8);
}

/* The elements in a word. */
SHARED int pack_of(int size)
{
    return size < 4 ? 4 / size : 1;
}

SHARED bool is_in_packs(enum form form)
{
    return form == IN_PACKS || form == IN_PACK_PIECES;
}

SHARED bool is_in_pieces(enum form form)
{
    return form == IN_PIECES || form == IN_PACK_PIECES;
}

/* A pack has a tally for each of its lines, and four of floats would not fit in registers. */
SHARED bool has_kernel(enum work work, enum form form, int size)
{
    return !is_in_packs(form) || size == 2 || (size == 1 && work != ADD_FLOATS);
}

/* They pay where loading is most of the work. */
SHARED bool has_skewed_packs(enum work work, int size)
{
    return work < ADD_FLOATS || size == 1;
}

/* A line's exact accumulator: these counts, and then the limbs. */
enum { NAN_WORD, INF_WORDS, SUM_WORDS = INF_WORDS + SIDES };

/* An odd number, which spreads the lines over the banks of shared memory. */
SHARED unsigned exact_words(const struct query *query)
{
    return (SUM_WORDS + sum_limbs(query->dtype) * (query->work == ADD_SQUARES ? 3 : 1)) | 1;
}

/* Shared memory holds an abacus of so many columns, and then an accumulator for each of a block's
 * lines. Only the squares of f64 need fewer than a warp's, to fit what every GPU gives unasked. */
SHARED unsigned exact_columns(anyn_dtype dtype, enum work work)
{
    return dtype == ANYN_F64 && work == ADD_SQUARES ? 16 : 32;
}

/* What a block takes at a time: a piece of a bundle, or all the bundles that it screens. */
SHARED uint64_t exact_errands(const struct axes_launch *launch)
{
    return launch->screened ? divide_up(launch->lines.count, AXES_THREADS)
                            : launch->bundles * launch->pieces;
}

SHARED unsigned most_exact_lines(const struct query *query)
{
    return exact_columns(query->dtype, query->work) == 32 ? 32 : 8;
}

#endif
