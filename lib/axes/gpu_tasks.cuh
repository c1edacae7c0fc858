/* How blocks take their work, and say how it went. */
#ifndef ANYN_AXES_GPU_TASKS_CUH
#define ANYN_AXES_GPU_TASKS_CUH

#include "axes/kernel.h"

/* So that a kernel's axes are read where they are, and not copied to each thread. */
#if __CUDA_ARCH__ >= 700
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

struct task {
    uint64_t bundle;
    uint32_t piece;
};

/* Blocks that run together have neighbouring bundles, and so read neighbouring memory. */
DEVICE struct task task_of(const struct axes_launch *launch, uint64_t number)
{
    struct task task = {number, 0};
    if (launch->pieces > 1) {
        task.piece = (uint32_t)number / (uint32_t)launch->bundles;
        task.bundle = (uint32_t)number - task.piece * (uint32_t)launch->bundles;
    }
    return task;
}

/* The whole block calls this once its piece is on the shelf. The last may then read the others'. */
DEVICE bool is_last_piece(const struct axes_launch *launch, struct task task)
{
    uint32_t last = launch->pieces - 1;
    __threadfence();
    __syncthreads();
    bool is_last = threadIdx.x == 0 && atomicInc(&launch->tickets[task.bundle], last) == last;
    __threadfence();
    return __syncthreads_or(is_last);
}

DEVICE uint64_t from_shelf(const uint64_t *word)
{
    return __ldcg((const unsigned long long *)word);
}

DEVICE uint64_t load_by_bytes(const char *address, int size)
{
    uint64_t bits = 0;
    for (int i = 0; i < size; i++)
        bits |= (uint64_t)(uint8_t)address[i] << 8 * i;
    return bits;
}

DEVICE void report_troubles(const struct axes_launch *launch, unsigned troubles)
{
    for (int i = 0; troubles != 0 && i < TROUBLES; i++)
        if (troubles >> i & 1)
            launch->troubles[i] = 1;
}

#endif
