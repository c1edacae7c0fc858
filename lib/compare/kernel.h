/* What the comparison kernels (gpu.cu) and their launcher (gpu.c) agree on. */
#ifndef ANYN_COMPARE_KERNEL_H
#define ANYN_COMPARE_KERNEL_H

#include "compare/leads.h"
#include "cuda/mail.h"
#include "cuda/tiles.h"
#include "views/lattice.h"
#include "views/stencil.h"
#include "views/trail.h"

/* A tile is a span of consecutive pairs for each warp, and a span is a share for each lane. */
enum {
    COMPARE_THREADS = 256,
    RESIDENT_BLOCKS = 2, /* on a multiprocessor, which then has MULTIPROCESSOR_BYTES in flight */
    ARRAY_SHARE_BYTES = 64
};

/* Keeps every thread's counts within 32 bits. */
#define MAX_LAUNCH_PAIRS ((uint64_t)1 << 38)

/* Whether a kernel that reads two types as `common` takes this one. Those of 8 bytes take any of
 * their kind, and have a pass of their own for 64-bit integers that they cannot hold. */
SHARED bool holds(anyn_dtype common, anyn_dtype dtype)
{
    return (is_float(common) || !is_float(dtype)) &&
           (size_of(common) == 8 || size_of(dtype) < 4 || dtype == common);
}

/* The type that a kernel holds both arrays' elements in. */
SHARED anyn_dtype common_dtype(anyn_dtype a, anyn_dtype b)
{
    anyn_dtype narrow = is_float(a) || is_float(b) ? ANYN_F32 : ANYN_I32;
    anyn_dtype wide = is_float(narrow) ? ANYN_F64 : ANYN_I64;
    return a == b ? a : holds(narrow, a) && holds(narrow, b) ? narrow : wide;
}

/* The grid's totals are one array, which starts as zeros. Blocks add to the tallies and the limbs,
 * and raise the rest; so what is to be lowest is kept complemented. */
enum {
    TOTAL_FIRST_NONFINITE = TALLIES,
    TOTAL_LOWS,
    TOTAL_HIGHS = TOTAL_LOWS + LONG_AXES,
    TOTAL_SQUARES = TOTAL_HIGHS + LONG_AXES,
    TOTALS = TOTAL_SQUARES + SQUARE_LIMBS
};

/* In device memory. Every launch finds it zero and leaves it so. */
struct compare_totals {
    uint32_t tile_counter, ticket;
    unsigned long long totals[TOTALS];
};

/* A best score, and the first span that has it. */
struct leader {
    uint64_t high, low, span;
};

struct leaders {
    struct leader of[MAX_BLOCKS][ERRORS];
};

/* In the host's mailbox. A bare count sends only the first word; a comparison comes before it. */
struct compare_answer {
    uint64_t unequal_mail;
    struct comparison comparison;
};

struct compare_launch {
    struct terms terms;
    const char *a, *b;
    int32_t a_size, b_size; /* of an element */
    struct lattice a_lattice, b_lattice;
    struct stencil stencil;  /* of both; the count, indices and layout then take in its gaps */
    struct footprint *trail; /* one for each span; or NULL */
    uint64_t count, first;
    uint32_t lead; /* tile 0 starts this many pairs before the arrays, on an aligned address */
    uint32_t tiles;
    uint64_t margin;     /* spans this near an end of the arrays are read element by element */
    bool has_plain_ends; /* no lattice, and the elements are aligned */
    struct compare_totals *totals;
    struct leaders *leaders;
    struct compare_answer *answer; /* for a blocking call */
    anyn_report *report;           /* for an asynchronous one */
    int32_t device;
};

struct compare_tiebreak {
    struct tiebreak tiebreak;
    struct compare_launch pairs; /* the launch that left the trail */
    uint128 scores[ERRORS];
};

#endif
