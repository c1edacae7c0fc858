/* Whether to fold a search, and how. Every choice gives the same results. */
#ifndef ANYN_FIND_FOLD_PLAN_H
#define ANYN_FIND_FOLD_PLAN_H

#include "core/arena.h"
#include "find/backends.h"
#include "find/fold.h"

/* A device's rough times, in any one unit. */
struct fold_model {
    double (*time_of)(const struct find_job *job, const void *context); /* as it lies */
    const void *context;
    double to_start, for_a_byte, for_a_position; /* what a fold adds */
};

/* The quickest, which may be none. */
struct fold choose_fold(const struct find_job *job, const struct fold_model *model);

/* The time of the job with that fold. */
double time_with_fold(const struct find_job *job, struct fold fold, const struct fold_model *model);

/* The folded search, which wants a map. It takes room for that, and for its sample and image. */
struct find_job folded_job(const struct find_job *job, struct fold fold, struct arena *arena);

#endif
