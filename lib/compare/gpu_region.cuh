/* A warp's part of the region. Lane k keeps axis k, so a span costs the same for any shape. */
#ifndef ANYN_COMPARE_GPU_REGION_CUH
#define ANYN_COMPARE_GPU_REGION_CUH

#include "compare/gpu_pairs.cuh"

struct axis {
    uint64_t period, reciprocal, stride;
    struct range range;
    bool is_settled; /* no later span need be looked at */
};

struct region {
    struct axis axis;
    bool is_first_axis;
    /* Every span moves the first axis's upper end, so that waits for the lane's last marks. */
    uint64_t last_start;
    share_marks last_marks;
};

/* Spare lanes repeat the first axis, which never starts again. */
DEVICE struct region region_start(const struct layout *layout)
{
    unsigned index = this_lane() < layout->axes ? this_lane() : 0;
    uint64_t period = max_u64(layout->periods[index], 1);
    struct region region = {
        {period, UINT64_MAX / period, layout->periods[index + 1], empty_range(), false},
        index == 0,
        0,
        0};
    return region;
}

/* `index` is below 2^63, so the quotient is at most one too low. */
DEVICE uint64_t remainder_of(uint64_t index, uint64_t period, uint64_t reciprocal)
{
    uint64_t remainder = index - __umul64hi(index, reciprocal) * period;
    return remainder >= period ? remainder - period : remainder;
}

/* All lanes look at their own marks, on behalf of the one that keeps the axis. */
DEVICE void add_marks_to_axis(struct axis *axis, unsigned keeper, uint64_t start, share_marks marks)
{
    uint64_t period = __shfl_sync(ALL_LANES, axis->period, keeper);
    uint64_t reciprocal = __shfl_sync(ALL_LANES, axis->reciprocal, keeper);
    struct range range = empty_range();
    ROLLED
    while (marks != 0) {
        unsigned i = trailing_zeros(marks);
        share_marks run = marks >> i & ((1U << (RUN_PAIRS - i % RUN_PAIRS)) - 1);
        range_add_marks(&range, run, remainder_of(start + position_in_span(i), period, reciprocal),
                        period);
        marks ^= run << i;
    }
    uint64_t low = anyn_warp_min(range.low);
    uint64_t high = anyn_warp_max(range.high);
    if (this_lane() == keeper)
        range_add(&axis->range, low, high);
}

DEVICE void add_span_to_axes(struct axis *axis, uint64_t start, share_marks marks)
{
    unsigned first = anyn_warp_min(marks != 0 ? position_in_span(trailing_zeros(marks)) : UINT_MAX);
    unsigned last = anyn_warp_max(marks != 0 ? position_in_span(highest_bit(marks)) : 0);
    bool is_done =
        range_add_run(&axis->range, remainder_of(start + first, axis->period, axis->reciprocal),
                      last - first, axis->period, axis->stride);
    ROLLED
    for (unsigned left = __ballot_sync(ALL_LANES, !is_done); left != 0; left &= left - 1)
        add_marks_to_axis(axis, trailing_zeros(left), start, marks);
}

/* Whether a span could widen the range, wherever its marks are. Few could. */
DEVICE bool could_widen(const struct axis *axis, uint64_t start)
{
    uint64_t low = remainder_of(start, axis->period, axis->reciprocal);
    bool is_within = (low >= axis->range.low) & (low + (SPAN_PAIRS - 1) <= axis->range.high);
    return !(is_within | axis->is_settled);
}

/* `start` is the index of the span's first pair. */
DEVICE void region_add_span(struct region *region, uint64_t start, share_marks marks)
{
    if (marks != 0) {
        region->last_start = start;
        region->last_marks = marks;
    }
    if (__any_sync(ALL_LANES, marks != 0) &&
        __any_sync(ALL_LANES, could_widen(&region->axis, start))) {
        struct axis *axis = &region->axis;
        add_span_to_axes(axis, start, marks);
        axis->is_settled =
            region->is_first_axis || range_is_whole(axis->range, axis->period, axis->stride);
    }
}

/* The range of this lane's axis. */
DEVICE struct range region_finish(const struct region *region)
{
    struct range range = region->axis.range;
    uint64_t last =
        anyn_warp_max(region->last_marks != 0
                          ? region->last_start + position_in_span(highest_bit(region->last_marks))
                          : 0);
    range.high = region->is_first_axis ? last : range.high;
    return range;
}

#endif
