/* The device memory that a launch works in. */
#ifndef ANYN_CUDA_WORKSPACE_H
#define ANYN_CUDA_WORKSPACE_H

#include "cuda/context.h"

enum { ZEROED_BYTES = 12 << 10, LOOSE_BYTES = 52 << 10 };

struct anyn_workspace {
    int device;
    uint64_t epoch;
    void *zeroed; /* every launch finds it zero, and leaves it so */
    void *loose;  /* holds anything between launches */
};

anyn_status workspace_allocate(anyn_workspace *workspace, const struct visit *visit);
void workspace_release(const anyn_workspace *workspace);

/* Enters the context of a caller's workspace, for a call with these options. */
anyn_status workspace_visit(struct visit *visit, const anyn_workspace *workspace,
                            const anyn_options *options);

#endif
