/* Lower bounds on a run's distances, from the sums over some 64 blocks of the sample. */
#ifndef ANYN_FIND_CPU_BLOCKS_H
#define ANYN_FIND_CPU_BLOCKS_H

#include "find/cpu_runs.h"

/* Start from zeros. */
struct blocks {
    struct block *list;
    size_t count;
    uint64_t width, height; /* of each */
    int32_t *sums;          /* over such a box at each place in the image */
    size_t stride;
    int shift;      /* that keeps a total of gaps within 32 bits */
    int unit_shift; /* one unit of distance explains a sad of at most 2 to this power */
};

/* A sample whose mask leaves no whole block gets none. Free them even if this fails. */
anyn_status blocks_make(struct blocks *blocks, struct crew *crew);
void blocks_free(struct blocks *blocks);

/* From a total of gaps. */
static inline uint64_t least_distance(const struct blocks *blocks, uint32_t gap)
{
    return (((uint64_t)gap << blocks->shift) + (1U << blocks->unit_shift) - 1) >>
           blocks->unit_shift;
}

#endif
