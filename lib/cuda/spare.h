/* Device memory for a blocking call that needs more than its scratch. Allocating and freeing would
 * cost more than most calls do, and stop the whole GPU, so a few buffers are kept. */
#ifndef ANYN_CUDA_SPARE_H
#define ANYN_CUDA_SPARE_H

#include "cuda/gpu.h"

enum { MOST_KEPT_BYTES = 256 << 20 }; /* in a buffer */

struct spare {
    struct memory memory;
    size_t bytes;
    uint64_t epoch;
};

/* Gives at least `bytes`, which is not 0. It never waits for another call. */
anyn_status spare_borrow(struct spare *spare, size_t bytes, int device);

/* `status` is the call's. After a failure a kernel may still be using it, so it is freed. */
void spare_return(struct spare spare, anyn_status status);

#endif
