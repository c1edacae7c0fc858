/* Distances between the sample and a run of neighbouring positions, one to a lane: the sad, or the
 * count of pixels that are not equal. cpu_runs.c gives the loops for each instruction set. */
#ifndef ANYN_FIND_CPU_RUNS_H
#define ANYN_FIND_CPU_RUNS_H

#include "find/cpu.h"

enum { RUN = 64, GROUP = 8 /* pixels that one instruction compares for each position */ };

/* Each row of pixels as a row for each colour. Then the sample has one that is all ones where it
 * is scored, and zeros to a whole group. A run may read past the end of an image's row. */
struct planes {
    char *values;
    size_t stride, row_stride; /* in bytes */
};

struct runs {
    const struct find_job *job;
    struct planes sample, image;
};

/* A box of the sample that is wholly scored. Over any such boxes, the differences between their
 * sums and the image's add up to no more than the sad. */
struct block {
    size_t offset; /* among the image's sums */
    int32_t sum;
};

struct run_loops {
    /* Adds the distances over part of the sample, which starts at a whole group, for the run from
     * (x, y). */
    void (*add_distances)(uint64_t distances[RUN], const struct runs *runs, uint64_t x, uint64_t y,
                          struct area part);

    /* Adds up those differences, each less its lowest `shift` bits. */
    void (*sum_gaps)(uint32_t gaps[RUN], const int32_t *sums, const struct block *blocks,
                     size_t count, int shift);
};
typedef struct run_loops runs_variant(void);

#endif
