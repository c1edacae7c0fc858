/* Work inside a GPU's primary context, which the CUDA runtime and PyTorch share. */
#ifndef ANYN_CUDA_CONTEXT_H
#define ANYN_CUDA_CONTEXT_H

#include "cuda/driver.h"
#include "cuda/gpu.h"

enum { MAX_GPUS = 32 };

/* One call's stay in a context. */
struct visit {
    int device;
    CUcontext context;
    /* Changes when someone resets the device, which ends every allocation and function of the old
     * context but keeps its handle. So caches are keyed on this. It is never zero. */
    uint64_t epoch;
    CUstream stream;
    bool pushed;
    CUstreamCaptureMode callers_mode;
    CUcontext outer; /* of the visit that this one is within; or NULL */
};

/* The GPU of this thread's context, or the first if it has none. */
int current_gpu(void);

/* Makes the context current. `stream` is NULL for the legacy one. */
anyn_status visit_begin(struct visit *visit, int device, void *stream);

/* The same for a call that will wait, which a capturing stream would never let it. */
anyn_status visit_begin_blocking(struct visit *visit, int device, void *stream);

/* Puts the thread's context back as it was, and returns `status`. */
anyn_status visit_end(struct visit *visit, anyn_status status);

/* Queues a copy between any two kinds of memory. */
anyn_status visit_copy(void *to, const void *from, size_t bytes, const struct visit *visit);

/* Waits for the visit's stream, and so reports any kernel that failed on it. */
anyn_status visit_wait(const struct visit *visit);

/* Gives the address at which this context's kernels see some memory, or refuses memory that they
 * cannot reach. `what` names it in the message. */
anyn_status visit_reach(void **address, const struct visit *visit, const struct memory *memory,
                        const char *what);

/* The same in place, for an asynchronous call's argument. Any pointer will do for no bytes. */
anyn_status visit_reach_array(void **pointer, const struct visit *visit, size_t bytes,
                              const char *what);

/* And for the struct that takes its answer. */
anyn_status visit_reach_answer(void **pointer, const struct visit *visit, size_t bytes,
                               const char *what);

#endif
