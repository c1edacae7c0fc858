/* How a job tells its front how far it has got. */
#ifndef ANYN_JOBS_PROGRESS_H
#define ANYN_JOBS_PROGRESS_H

#include "formats/source.h"

struct progress {
    size_t input, inputs; /* which of the inputs is being read, from 0 */
    uint64_t done, total; /* bytes of its arrays; the total may be UNKNOWN_SIZE */
    bool is_share;        /* they are not bytes, and only their ratio means anything */
};

/* `notify` may be NULL. It is called often, from any thread but by one at a time. */
struct listener {
    void (*notify)(void *context, const struct progress *progress);
    void *context;
};

#endif
