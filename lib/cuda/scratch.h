/* What a blocking call borrows, from a bounded pool for each GPU, so that a warm one allocates
 * nothing. */
#ifndef ANYN_CUDA_SCRATCH_H
#define ANYN_CUDA_SCRATCH_H

#include "cuda/workspace.h"

enum { MAILBOX_BYTES = 60 << 10 };

struct scratch {
    anyn_workspace workspace;
    void *mailbox; /* pinned, and zero between launches: see mail.h */
    char *staging; /* pinned; NULL until staging.c needs it */
    CUevent event; /* one that a thread sleeps on */
    struct scratch *next_idle;
};

/* Waits for another call to end if the pool is at its bound. */
anyn_status scratch_borrow(struct scratch **scratch, const struct visit *visit);

/* Returns `status`. After a failure the scratch's state is unknown, so it is freed. */
anyn_status scratch_return(struct scratch *scratch, const struct visit *visit, anyn_status status);

/* Waits for `count` words of the mailbox, moves them to `to` as they are, and leaves zeros. */
anyn_status scratch_receive(struct scratch *scratch, const struct visit *visit, void *to, void *from, size_t count);

/* Sleeps until the stream's work so far is done. */
anyn_status scratch_sleep(struct scratch *scratch, const struct visit *visit);

#endif
