/* How a job tells its front how far it has got, and hears that it should stop. */
#ifndef ANYN_JOBS_SHARED_PROGRESS_H
#define ANYN_JOBS_SHARED_PROGRESS_H

#include "formats/source.h"

#include <stdatomic.h>

struct progress {
    size_t input, inputs; /* which of the inputs is being read, from 0 */
    uint64_t done, total; /* bytes of its arrays; the total may be UNKNOWN_SIZE */
    bool is_share;        /* they are not bytes, and only their ratio means anything */
};

/* `notify` may be NULL. It is called often, from any thread but by one at a time. */
struct listener {
    void (*notify)(void *context, const struct progress *progress);
    void *context;
    const atomic_bool *stop; /* once it is true, the job soon ends as ANYN_CANCELLED; may be NULL */
};

static inline anyn_status check_not_stopped(const struct listener *listener)
{
    return listener->stop && *listener->stop ? FAIL(ANYN_CANCELLED, "cancelled") : ANYN_OK;
}

/* An anyn_progress whose context is a listener. */
static inline int pass_on_progress(double done, void *context)
{
    const struct listener *listener = context;
    const uint64_t whole = (uint64_t)1 << 62;
    struct progress progress = {
        .done = (uint64_t)(done * (double)whole), .total = whole, .is_share = true};
    if (listener->notify)
        listener->notify(listener->context, &progress);
    return check_not_stopped(listener) != ANYN_OK;
}

#endif
