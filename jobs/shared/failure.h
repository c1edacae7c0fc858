/* The first failure among threads. A message belongs to the thread that set it, which need not be
 * the one that reports it. */
#ifndef ANYN_JOBS_SHARED_FAILURE_H
#define ANYN_JOBS_SHARED_FAILURE_H

#include "core/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

/* Start from zeros. */
struct failure {
    _Atomic anyn_status status;
    char message[MESSAGE_BYTES];
};

/* Keeps `status` if it is the first failure. Returns whether there has been none. */
static inline bool failure_note(struct failure *failure, anyn_status status)
{
    anyn_status none = ANYN_OK;
    if (status != ANYN_OK && atomic_compare_exchange_strong(&failure->status, &none, status))
        snprintf(failure->message, sizeof failure->message, "%s", anyn_message());
    return failure->status == ANYN_OK;
}

/* Makes it the caller's, once the threads have ended. */
static inline anyn_status failure_status(const struct failure *failure)
{
    anyn_status status = failure->status;
    return status == ANYN_OK ? ANYN_OK : FAIL(status, "%s", failure->message);
}

#endif
