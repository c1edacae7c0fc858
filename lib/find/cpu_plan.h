/* The sizes of the transforms for ssd and ncc on the CPU. */
#ifndef ANYN_FIND_CPU_PLAN_H
#define ANYN_FIND_CPU_PLAN_H

#include "find/cpu.h"
#include "find/transforms.h"

/* The most rows that a vector holds. */
enum { MOST_LANES = 8 };

struct extent {
    uint32_t width, height;
};

struct transform_plan {
    struct axis_plan across, down; /* of a block */
    /* A block may be one long row, coiled: each of its rows starts across.step pixels after the
     * last. So an image of few rows still fills a vector's lanes, and needs no longer lines. */
    bool is_coiled;
    struct extent piece, tile; /* that a block takes of the sample, and gives of the map */
    unsigned tile_threads;     /* that each take a tile */
    unsigned pass_threads;     /* that share each tile, if the others are 1 */
    double tile_nanoseconds, nanoseconds;
};

/* The quickest for job->pixels, by a rough model. Every plan gives the same results. */
struct transform_plan plan_transforms(const struct find_job *job, unsigned threads);

static inline bool is_masked(const struct find_job *job)
{
    return job->pixels != area_of(&job->sample);
}

/* The first so many terms are correlations. */
static inline unsigned transformed_terms(const struct find_job *job)
{
    return is_masked(job) ? terms_of(job->metric) : 1;
}

#endif
