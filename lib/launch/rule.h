/* What a launch amounts to, and the one that the planner of anyn/launch.h would make instead. */
#ifndef ANYN_LAUNCH_RULE_H
#define ANYN_LAUNCH_RULE_H

#include "core/shared.h"
#include "launch/target.h"

/* Products saturate: 2^64-1 is past every limit and every count. */
static inline uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t volume(const uint64_t extents[3])
{
    return times(times(extents[0], extents[1]), extents[2]);
}

static inline uint64_t launched_threads(const anyn_launch *launch)
{
    return times(volume(launch->grid), volume(launch->block));
}

static inline bool is_unset(const uint64_t extents[3])
{
    return (extents[0] | extents[1] | extents[2]) == 0;
}

/* Keeps the block, and adds a loop to the kernel if nothing less will do. */
static inline anyn_launch with_planned_grid(anyn_launch launch, anyn_limits limits)
{
    limits.block = min_u64(max_u64(volume(launch.block), 1), UINT32_MAX);
    anyn_plan plan = anyn_plan_no_loop(&limits, launch.count);
    launch.grid_stride = launch.grid_stride || plan.refusal;
    if (launch.grid_stride)
        plan = launch.reduces ? anyn_plan_reduction(&limits, launch.count)
                              : anyn_plan_1d(&limits, launch.count);
    launch.grid[0] = plan.grid.x;
    launch.grid[1] = launch.grid[2] = 1;
    return launch;
}

static inline anyn_launch with_planned_block_and_grid(anyn_launch launch, anyn_limits limits)
{
    launch.block[0] = limits.block;
    launch.block[1] = launch.block[2] = 1;
    return with_planned_grid(launch, limits);
}

#endif
