/* A warp's part of the region. Lane k keeps axis k, so a span costs the same for any shape. */
#ifndef ANYN_COMPARE_GPU_REGION_CUH
#define ANYN_COMPARE_GPU_REGION_CUH

#include "compare/gpu_pairs.cuh"

struct axis {
    uint64_t period, reciprocal, stride;
    struct range range;
};

/* Spare lanes repeat the first axis, which never starts again. */
DEVICE struct axis axis_start(const struct layout *layout)
{
    unsigned index = this_lane() < layout->axes ? this_lane() : 0;
    uint64_t period = max_u64(layout->periods[index], 1);
    struct axis axis = {period, UINT64_MAX / period, layout->periods[index + 1], empty_range()};
    return axis;
}

/* `index` is below 2^63, so the quotient is at most one too low. */
DEVICE uint64_t remainder_of(uint64_t index, uint64_t period, uint64_t reciprocal)
{
    uint64_t remainder = index - __umul64hi(index, reciprocal) * period;
    return remainder >= period ? remainder - period : remainder;
}

/* All lanes look at their own marks, on behalf of the one that keeps the axis. */
DEVICE void add_marks_to_axis(struct axis *axis, unsigned keeper, uint64_t start, uint64_t marks)
{
    uint64_t period = __shfl_sync(ALL_LANES, axis->period, keeper);
    uint64_t reciprocal = __shfl_sync(ALL_LANES, axis->reciprocal, keeper);
    struct range range = empty_range();
    ROLLED
    while (marks != 0) {
        unsigned i = trailing_zeros(marks);
        uint64_t run = marks >> i & ((1U << (RUN_PAIRS - i % RUN_PAIRS)) - 1);
        range_add_marks(&range, run, remainder_of(start + position_in_span(i), period, reciprocal),
                        period);
        marks ^= run << i;
    }
    uint64_t low = anyn_warp_min(range.low);
    uint64_t high = anyn_warp_max(range.high);
    if (this_lane() == keeper)
        range_add(&axis->range, low, high);
}

/* `start` is the index of the span's first pair, and `marks` has a bit for each of the lane's. */
DEVICE void region_add_span(struct axis *axis, uint64_t start, uint64_t marks)
{
    if (!__any_sync(ALL_LANES, marks != 0))
        return;
    unsigned first = anyn_warp_min(marks != 0 ? position_in_span(trailing_zeros(marks)) : UINT_MAX);
    unsigned last = anyn_warp_max(marks != 0 ? position_in_span(highest_bit(marks)) : 0);
    bool is_done =
        range_add_run(&axis->range, remainder_of(start + first, axis->period, axis->reciprocal),
                      last - first, axis->period, axis->stride);
    ROLLED
    for (unsigned left = __ballot_sync(ALL_LANES, !is_done); left != 0; left &= left - 1)
        add_marks_to_axis(axis, trailing_zeros(left), start, marks);
}

#endif
