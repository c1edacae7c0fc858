/* Embedded kernels, loaded on first use. */
#ifndef ANYN_CUDA_KERNELS_H
#define ANYN_CUDA_KERNELS_H

#include "cuda/context.h"

#include <stdatomic.h>

/* One fatbin. A loaded library belongs to no context, and so outlives a reset. */
struct module {
    const void *fatbin;
    CUlibrary library;
};

/* What is known of one kernel on each GPU. It starts as zeros. */
struct kernel_cache {
    struct kernel {
        _Atomic uint64_t epoch;
        CUfunction function;
        unsigned threads;
        unsigned multiprocessors; /* the GPU's */
    } on[MAX_GPUS];
};

/* `threads` is the block size that the kernel was compiled for. */
anyn_status kernel_find(const struct kernel **kernel, const struct visit *visit,
                        struct kernel_cache *cache, struct module *module, const char *name,
                        unsigned threads);

/* Queues a kernel whose one parameter is the struct at `argument`. */
anyn_status kernel_launch(const struct kernel *kernel, const struct visit *visit, unsigned blocks,
                          void *argument);

#endif
