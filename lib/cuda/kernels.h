/* Embedded kernels, loaded on first use. */
#ifndef ANYN_CUDA_KERNELS_H
#define ANYN_CUDA_KERNELS_H

#include "core/dtype.h"
#include "cuda/context.h"

#include <stdatomic.h>

/* One fatbin. A loaded library belongs to no context, and so outlives a reset. */
struct module {
    const void *fatbin;
    CUlibrary library;
};

/* Defines `table[dtype]` for the fatbins that the build compiles once per type from `stem`. */
#define MODULE_TABLE(table, stem)                                                                  \
    FOR_EACH_DTYPE(MODULE_DECLARATION_, stem)                                                      \
    static struct module table[DTYPE_END] = {FOR_EACH_DTYPE(MODULE_ENTRY_, stem)}
#define MODULE_DECLARATION_(TYPE, name, stem) extern const char stem##_##name##_fatbin[];
#define MODULE_ENTRY_(TYPE, name, stem) [ANYN_##TYPE] = {stem##_##name##_fatbin, NULL},

/* What is known of one kernel on each GPU. It starts as zeros, but for its setting. */
struct kernel_cache {
    bool fills_shared; /* a block gets all the shared memory that it can have */
    struct kernel {
        _Atomic uint64_t epoch;
        CUfunction function;
        unsigned threads;
        unsigned shared_bytes;    /* dynamic */
        unsigned multiprocessors; /* the GPU's */
        unsigned capability;      /* likewise: 90 is 9.0 */
    } on[MAX_GPUS];
};

/* `threads` is the block size that the kernel was compiled for. */
anyn_status kernel_find(const struct kernel **kernel, const struct visit *visit,
                        struct kernel_cache *cache, struct module *module, const char *name,
                        unsigned threads);

/* The blocks that walk through some tiles, of which a multiprocessor holds `resident` at once. */
unsigned kernel_grid(const struct kernel *kernel, uint32_t tiles, unsigned resident);

/* Queues a kernel whose one parameter is the struct at `argument`. */
anyn_status kernel_launch(const struct kernel *kernel, const struct visit *visit, unsigned blocks,
                          void *argument);

#endif
