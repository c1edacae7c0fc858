/* What the kernels of the transforms and their launcher agree on. */
#ifndef ANYN_FIND_TRANSFORM_KERNEL_H
#define ANYN_FIND_TRANSFORM_KERNEL_H

#include "find/transforms.h"

enum {
    HELD = 16, /* points, by each thread */
    TRANSFORM_THREADS = 256,
    TRANSFORM_RESIDENT = 2,
    BLOCK_POINTS = HELD * TRANSFORM_THREADS,
    MOST_LINES = HELD, /* in a block */
};

struct __attribute__((aligned(16))) point {
    double re, im;
};

/* The passes start from 1, 16 and 256 nodes, which are listed last pass first. Each has the
 * twiddles of itself, and of every other descendant in three generations: the rest are i times
 * those. */
enum { PASS_NODES = TRANSFORM_THREADS + HELD + 1, NODE_TWIDDLES = HELD / 2 };
struct twiddles {
    struct point of[NODE_TWIDDLES][TRANSFORM_THREADS + 2 * HELD];
};

SHARED unsigned first_node_of(unsigned pass)
{
    return pass == 2 ? 0 : pass == 1 ? TRANSFORM_THREADS : PASS_NODES - 1;
}

enum axis { ROWS, COLUMNS, AXES };

/* Between the kernels, a block's frequencies are kept in strips: as many columns as a block of
 * threads transforms at once, row after row. */
struct strips {
    struct point *points;
    uint32_t pitch;         /* from one to the next */
    uint32_t offsets[HELD]; /* of a thread's points, when its block is on some rows */
};

/* One digit of one term, for blocks of the image that lie side by side. Their rows are transformed
 * once, however many times the lines down a column overlap. */
struct transform_launch {
    anyn_image source; /* from the first block's corner; beyond its edges are zeros */
    bool is_sample;    /* so the launches only leave `spectra` */
    enum term term;
    unsigned planes;
    uint64_t digit; /* its bits */
    unsigned shift; /* its place */
    double scale;   /* undoes that, and the factors that the transforms leave */

    unsigned line_bits[AXES];
    struct twiddles *twiddles; /* for each axis */
    uint32_t blocks_across, step_across;
    uint32_t lines_down, step_down;
    uint32_t strips;    /* in a block */
    uint32_t line_rows; /* that each line has in `correlated` */

    struct strips transformed; /* for each plane and block */
    struct point *spectra;     /* BLOCK_POINTS for each plane and strip */
    struct strips correlated;  /* for each block */

    uint32_t across, down; /* the positions */
    void *sums;            /* to which each result is added at the digit's place */
    uint64_t pitch;        /* in sums */
    bool is_wide;          /* they have 64 bits */
    bool is_first;         /* they are to be taken as zeros */
};

#endif
