/* One exact correlation of a block of the image with a piece of the sample, in three passes whose
 * tasks are independent. cpu_correlation.c gives them for each instruction set. */
#ifndef ANYN_FIND_CPU_CORRELATION_H
#define ANYN_FIND_CPU_CORRELATION_H

#include "find/cpu_loops.h"
#include "find/cpu_plan.h"

/* The first three powers of the twiddle of a node's first child, as (re, im). */
struct twiddles {
    double powers[3][2];
};

struct correlation {
    const struct transform_plan *plan;
    const struct twiddles *tree;

    const anyn_image *source;
    struct area pixels; /* the rest of the block is zeros */
    enum term term;
    int shift, bits; /* the digit that is taken of each value */
    unsigned plane_count;
    char *planes;

    /* NULL if the source is the sample, whose spectra the first two passes leave in the planes. */
    const char *spectra;

    struct extent positions;
    uint64_t *sums; /* rows of sums_stride, to which each result is added at the digit's place */
    bool is_first;  /* they are to be taken as zeros */

    char *scratch; /* scratch_bytes for each worker */
};

/* A plane is strips of columns. A gap after each keeps the strips out of each other's cache sets.
 */
enum { STRIP_GAP = 2 };

static inline size_t plane_bytes(const struct transform_plan *plan)
{
    return sizeof(double) * plan->across.length * (plan->down.length + STRIP_GAP);
}

/* A row of doubles, with a gap for the same reason. */
static inline size_t scratch_row(const struct transform_plan *plan)
{
    return plan->across.length + MOST_LANES;
}

static inline size_t scratch_bytes(const struct transform_plan *plan)
{
    return sizeof(double) * scratch_row(plan) * MOST_LANES * (MAX_CHANNELS + 1);
}

static inline size_t sums_stride(const struct transform_plan *plan)
{
    return divide_up(plan->across.step, MOST_LANES) * MOST_LANES;
}

/* The part of a block that some pixels or positions take. */
static inline struct extent in_block(const struct transform_plan *plan, struct area area)
{
    uint32_t turn = plan->across.step;
    return plan->is_coiled ? (struct extent){turn, divide_up(area.width, turn)}
                           : (struct extent){area.width, area.height};
}

/* A task is MOST_LANES rows of the block, columns of a line, or rows of positions. */
struct correlation_passes {
    task_function *rows_forward, *columns, *rows_backward;
};
typedef struct correlation_passes correlation_variant(void);

#endif
