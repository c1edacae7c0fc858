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

static inline bool has_one_axis(const anyn_launch *launch)
{
    return volume(launch->grid) == launch->grid[0] && volume(launch->block) == launch->block[0];
}

/* An index of unknown width may be an int. */
static inline uint64_t index_limit(const anyn_launch *launch)
{
    return launch->index_bits == 64 ? INT64_MAX : INT32_MAX;
}

/* The most threads whose indices stay within that limit. A loop's index goes one stride past the
 * last element before the test can stop it. */
static inline uint64_t threads_the_index_allows(const anyn_launch *launch)
{
    uint64_t values = index_limit(launch) + 1;
    return values - (launch->grid_stride ? min_u64(launch->count, values) : 0);
}

static inline bool index_overflows(const anyn_launch *launch)
{
    return launch->index_bits != 0 && launched_threads(launch) > threads_the_index_allows(launch);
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
    uint64_t allowed = threads_the_index_allows(&launch) / limits.block;
    if (launch.grid_stride && index_overflows(&launch) && allowed != 0)
        launch.grid[0] = allowed;
    return launch;
}

/* A larger block than usual is a smaller change to a kernel than a loop. */
static inline anyn_launch with_planned_block_and_grid(anyn_launch launch, anyn_limits limits)
{
    uint64_t least = launch.grid_stride ? 0 : divide_up(launch.count, limits.max_grid[0]);
    launch.block[0] = limits.block;
    launch.block[1] = launch.block[2] = 1;
    while (launch.block[0] < least && least <= limits.max_threads)
        launch.block[0] = min_u64(2 * launch.block[0], limits.max_threads);
    return with_planned_grid(launch, limits);
}

#endif
