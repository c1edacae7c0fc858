/* For ANYN_AUTO: whether work that has no data on a GPU is worth taking to one. */
#ifndef ANYN_CORE_GPU_CHOICE_H
#define ANYN_CORE_GPU_CHOICE_H

#include "cuda/gpu.h"

struct work {
    uint64_t on_cpu, on_warm_gpu;       /* nanoseconds, roughly; each is below 2^63 */
    anyn_status (*warm_up)(int device); /* loads its kernels */
    bool (*is_warm)(int device);
};

/* The caller did not ask for a GPU, so one that is busy, full or failing gives ANYN_CPU. CUDA is
 * started only for work that repays it. */
int device_worth_using(struct work work, void *stream);

/* For one of several processes on a machine, before any work: the GPU worth using is not gpu:0 but
 * this one, counting round them all. */
void take_turn_with_gpus(unsigned turn);

#endif
