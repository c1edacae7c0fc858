/* Calls a long job's progress function, at a pace that costs the job nothing. */
#ifndef ANYN_CORE_REPORTER_H
#define ANYN_CORE_REPORTER_H

#include "core/clock.h"
#include "core/status.h"
#include "cuda/gpu.h"

enum { NANOSECONDS_BETWEEN_REPORTS = 50000000 };

struct reporter {
    const anyn_options *options;
    int64_t next_report; /* by the clock; 0 for at once */
};

/* `done` is from 0 to 1. Fails if the caller cancels. */
static inline anyn_status report_progress(struct reporter *reporter, double done)
{
    const anyn_options *options = reporter->options;
    if (!options->progress || nanoseconds() < reporter->next_report)
        return ANYN_OK;
    reporter->next_report = nanoseconds() + NANOSECONDS_BETWEEN_REPORTS;
    int cancels = options->progress(done, options->progress_context);
    TRY(gpu_resume());
    return cancels ? FAIL(ANYN_CANCELLED, "cancelled by the progress function") : ANYN_OK;
}

#endif
