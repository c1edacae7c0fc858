/* What a combinatorial count needs from each device. */
#ifndef ANYN_COUNT_BACKENDS_H
#define ANYN_COUNT_BACKENDS_H

#include "core/reporter.h"
#include "count/plan.h"

/* A job is made of stages, each of which takes a span of the caller's progress. */
struct stages {
    struct reporter reporter;
    double done, span;
};

static inline void next_stage(struct stages *stages, double span)
{
    stages->done += stages->span;
    stages->span = span;
}

/* `done` is of the stage. */
static inline anyn_status report_stage(struct stages *stages, double done)
{
    double of_all = stages->done + done * stages->span;
    return report_progress(&stages->reporter, of_all < 1 ? of_all : 1);
}

/* The options for a call that does each stage, and reports to `stages`. */
anyn_options options_for_stages(struct stages *stages);

/* Each gives the plan's share of pi(x), modulo 2^64. */
anyn_status count_on_cpu(uint64_t *sum, const struct plan *plan, const anyn_options *options);
anyn_status count_on_gpu(uint64_t *sum, const struct plan *plan, const anyn_options *options,
                         int device);

anyn_status count_warm_up(int device);

#endif
