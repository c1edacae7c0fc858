/* How a call is going. */
#ifndef ANYN_AXES_OUTCOME_H
#define ANYN_AXES_OUTCOME_H

#include "core/reporter.h"

#include <stdatomic.h>
#include <stdbool.h>

struct outcome {
    struct reporter reporter;
    double total; /* positions, of all lines together */
    _Atomic uint64_t done;
    _Atomic unsigned troubles; /* of the lines that have no answer; never UNPROVEN */
    bool may_leave;            /* its kernels running */
};

/* On the calling thread. `under_way` is what has been read since `done` last rose. */
static inline anyn_status report_outcome(struct outcome *outcome, double under_way)
{
    double share = ((double)outcome->done + under_way) / outcome->total;
    return report_progress(&outcome->reporter, share < 1 ? share : 1);
}

#endif
