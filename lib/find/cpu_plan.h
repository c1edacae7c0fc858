/* The sizes of the transforms for ssd and ncc, and the proof that their results are exact. */
#ifndef ANYN_FIND_CPU_PLAN_H
#define ANYN_FIND_CPU_PLAN_H

#include "find/cpu.h"

/* The most rows that a vector holds. */
enum { MOST_LANES = 8 };

struct axis_plan {
    uint32_t length; /* of a transform, in pixels: a power of two */
    uint32_t piece;  /* of the sample that one takes; the sample may have several */
    uint32_t step;   /* the positions that one gives */
};

struct transform_plan {
    struct axis_plan across, down;
    unsigned tile_threads; /* that each take a tile */
    unsigned pass_threads; /* that share each tile, if the others are 1 */
    double tile_nanoseconds, nanoseconds;
};

/* The quickest for job->pixels, by a rough model. Every plan gives the same results. */
struct transform_plan plan_transforms(const struct find_job *job, unsigned threads);

/* How many bits of the image's values one correlation can take and stay exact, if it adds up
 * `planes` of them against a sample whose values are at most `highest`. */
int exact_bits(const struct transform_plan *plan, unsigned planes, uint32_t highest);

static inline bool is_masked(const struct find_job *job)
{
    return job->pixels != job->sample.width * job->sample.height;
}

#endif
