/* What a blocking call borrows, from a bounded pool for each GPU, so that a warm one allocates
 * nothing. */
#ifndef ANYN_CUDA_SCRATCH_H
#define ANYN_CUDA_SCRATCH_H

#include "cuda/kernels.h"
#include "cuda/workspace.h"

enum { MAILBOX_BYTES = 36 << 10 };

struct scratch {
    anyn_workspace workspace;
    /* Pinned memory for kernels to answer in: see mail.h. Launches use two mailboxes in turn, and
     * each clears the last one's while it waits for its own answer, which so comes sooner. */
    char *mailboxes;
    void *mailbox;      /* the next launch's, all zeros */
    size_t stale_bytes; /* of the other */
    /* A graph of one kernel. Rewriting and launching it reaches the GPU 1.5 us sooner than a plain
     * launch does. Changing its kernel costs more than that, so it serves only repeated calls. */
    const struct kernel *last_kernel;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec launcher;
    char *staging;          /* pinned; NULL until staging.c needs it */
    void *sieve;            /* device memory; NULL until the sieve needs it */
    void *shelf;            /* likewise, for the reductions along axes */
    CUevent shelf_released; /* by the last kernels that were left running with it */
    CUevent event;          /* one that a thread sleeps on */
    /* Under WSL2, say, the host faults if it touches any managed memory while a kernel runs. */
    bool kernels_lock_managed_memory;
    struct scratch *next_idle;
};

/* Waits for another call to end if the pool is at its bound. */
anyn_status scratch_borrow(struct scratch **scratch, const struct visit *visit);

/* Returns `status`. After a failure the scratch's state is unknown, so it is freed. A kernel that
 * has answered may still be running: where that could harm the caller, this waits for it. */
anyn_status scratch_return(struct scratch *scratch, const struct visit *visit, anyn_status status);

/* kernel_launch, for a kernel that answers in the first `mail_bytes` of scratch->mailbox. */
anyn_status scratch_launch(struct scratch *scratch, const struct kernel *kernel,
                           const struct visit *visit, unsigned blocks, void *argument,
                           size_t mail_bytes);

static inline bool has_arrived(const uint64_t *mail)
{
    return __atomic_load_n(mail, __ATOMIC_ACQUIRE) != 0;
}

anyn_status scratch_poll(struct scratch *scratch, const struct visit *visit, const uint64_t *mail);

/* Waits until a kernel on the visit's stream has written this word of the mailbox. */
static inline anyn_status scratch_await(struct scratch *scratch, const struct visit *visit,
                                        const uint64_t *mail)
{
    return has_arrived(mail) ? ANYN_OK : scratch_poll(scratch, visit, mail);
}

#endif
