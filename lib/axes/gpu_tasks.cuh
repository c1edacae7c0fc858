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

/* Has the L2 cache fetch a whole bundle, where ragged lines leave too few loads in flight. */
DEVICE void prefetch_bundle(const struct axes_launch *launch, uint64_t bundle)
{
#if __CUDA_ARCH__ >= 900
    if (launch->bundle_bytes == 0 || threadIdx.x != 0)
        return;
    uint64_t start = ((uint64_t)launch->begin + bundle * launch->bundle_bytes + 15) & ~15ULL;
    uint32_t bytes = (launch->bundle_bytes + 15) & ~15U;
    if (start + bytes <= (uint64_t)launch->end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
#endif
}

/* A precaution may take its place on the GPU while the kernel before it is ending. */
DEVICE void let_next_kernel_start(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void await_last_kernel(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* The whole block calls this once its piece is on the shelf. The last of so many may then read the
 * others'. */
DEVICE bool is_last_of(uint32_t *ticket, uint32_t pieces)
{
    bool is_last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(ticket, pieces - 1) == pieces - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
}

DEVICE uint64_t from_shelf(const uint64_t *word)
{
    return __ldcg((const unsigned long long *)word);
}

DEVICE uint64_t load_by_bytes(const char *address, int size)
{
    uint64_t bits = 0;
#pragma unroll 1
    for (int i = 0; i < size; i++)
        bits |= (uint64_t)(uint8_t)address[i] << 8 * i;
    return bits;
}

DEVICE bool is_stamped(const struct axes_launch *launch)
{
    return from_shelf(&launch->shelf->stamp) >= launch->stamp;
}

DEVICE void report_troubles(const struct axes_launch *launch, unsigned troubles)
{
    if (troubles == 0)
        return;
    for (int i = 0; launch->troubles && i < TROUBLES; i++)
        if (troubles >> i & 1)
            launch->troubles[i] = 1;
    if (launch->stamp != 0 && !is_stamped(launch))
        atomicMax((unsigned long long *)&launch->shelf->stamp, launch->stamp);
}

#endif
