/* A warp's part of the region. Lane k keeps axis k, so a span costs the same for any shape. */
#ifndef ANYN_COMPARE_GPU_REGION_CUH
#define ANYN_COMPARE_GPU_REGION_CUH

#include "compare/gpu_pairs.cuh"

/* An odd number of words keeps the lanes in different banks. */
struct axis {
    uint64_t period, reciprocal;
    struct range range;
    bool is_first;
    bool is_settled; /* no later span need be looked at */
};
__shared__ struct axis axis_of[COMPARE_THREADS];
__shared__ struct range whole_of[WARP_THREADS];

/* Every span moves the first axis's upper end, so that waits for each thread's last marks, and the
 * start of their span. */
__shared__ share_marks last_marks[COMPARE_THREADS];
__shared__ uint64_t last_starts[COMPARE_THREADS];

/* Spare lanes repeat the first axis, which never starts again. A barrier must follow. */
DEVICE void region_start(const struct compare_launch *launch)
{
    const struct layout *layout = &launch->terms.layout;
    unsigned index = this_lane() < layout->axes ? this_lane() : 0;
    uint64_t period = max_u64(layout->periods[index], 1);
    struct axis axis = {period, UINT64_MAX / period, empty_range(), index == 0, false};
    bool ends_in_gap = has_stencil(launch) && period * DTYPE_BYTES == launch->stencil.pitch;
    if (threadIdx.x < WARP_THREADS)
        whole_of[threadIdx.x] = whole_range(
            ends_in_gap ? launch->stencil.run / DTYPE_BYTES : period, layout->periods[index + 1]);
    axis_of[threadIdx.x] = axis;
    last_marks[threadIdx.x] = 0;
}

/* `index` is below 2^63, so the quotient is at most one too low. */
DEVICE uint64_t remainder_of(uint64_t index, uint64_t period, uint64_t reciprocal)
{
    uint64_t remainder = index - __umul64hi(index, reciprocal) * period;
    return remainder >= period ? remainder - period : remainder;
}

DEVICE struct range range_of_marks(uint64_t start, share_marks marks, uint64_t period,
                                   uint64_t reciprocal)
{
    struct range range = empty_range();
    ROLLED
    while (marks != 0) {
        unsigned i = trailing_zeros(marks);
        share_marks run = marks >> i & ((1U << (RUN_PAIRS - i % RUN_PAIRS)) - 1);
        range_add_marks(&range, run, remainder_of(start + position_in_span(i), period, reciprocal),
                        period);
        marks ^= run << i;
    }
    return range;
}

/* The same for a short period, such as an image's channels. If only one of those is wrong, every
 * span comes here. The runs are laid over each other, and then the periods. */
enum { SHORT_PERIOD = 16 };

DEVICE struct range fold_marks(uint64_t start, share_marks marks, uint32_t period,
                               uint64_t reciprocal)
{
    start += period * SPAN_PAIRS; /* the first span may start before index 0 */
    uint32_t remainder = (uint32_t)remainder_of(start + position_in_span(0), period, reciprocal);
    uint32_t step = (uint32_t)remainder_of(WARP_THREADS * RUN_PAIRS, period, reciprocal);
    uint32_t places = 0;
#pragma unroll
    for (int i = 0; i < SHARE_PAIRS; i += RUN_PAIRS) {
        places |= (uint32_t)(marks >> i & ((1U << RUN_PAIRS) - 1)) << remainder;
        remainder = min(remainder + step, remainder + step - period);
    }
    ROLLED
    while (places >> period != 0)
        places = (places & ((1U << period) - 1)) | places >> period;
    struct range range = {(uint32_t)__ffs((int)places) - 1, 31U - __clz((int)places)};
    return places != 0 ? range : empty_range();
}

/* All lanes look at their own marks, on behalf of the one that keeps the axis. */
DEVICE void add_marks_to_axis(struct axis *axis, unsigned keeper, uint64_t start, share_marks marks)
{
    uint64_t period = __shfl_sync(ALL_LANES, axis->period, keeper);
    uint64_t reciprocal = __shfl_sync(ALL_LANES, axis->reciprocal, keeper);
    struct range range = period <= SHORT_PERIOD
                             ? fold_marks(start, marks, (uint32_t)period, reciprocal)
                             : range_of_marks(start, marks, period, reciprocal);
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
                      last - first, axis->period, whole_of[this_lane()]);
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

/* These two are for this lane's axis. */

DEVICE void widen_grids_range(const struct compare_launch *launch, struct range range)
{
    atomicMax(&launch->totals->totals[TOTAL_LOWS + this_lane()], ~range.low);
    atomicMax(&launch->totals->totals[TOTAL_HIGHS + this_lane()], range.high);
}

DEVICE void adopt_grids_range(struct range *range, const struct compare_launch *launch)
{
    range_add(range, ~__ldcg(&launch->totals->totals[TOTAL_LOWS + this_lane()]),
              __ldcg(&launch->totals->totals[TOTAL_HIGHS + this_lane()]));
}

/* One warp may never meet both ends of an axis, but the grid soon has. */
DEVICE bool is_time_to_trade(uint32_t tiles_done)
{
    return tiles_done >= 4 && (tiles_done & (tiles_done - 1)) == 0;
}

/* `start` is the index of the span's first pair. */
DEVICE void region_add_span(const struct compare_launch *launch, uint64_t start, share_marks marks,
                            uint32_t tiles_done)
{
    struct axis *axis = &axis_of[threadIdx.x];
    if (marks != 0) {
        last_starts[threadIdx.x] = start;
        last_marks[threadIdx.x] = marks;
    }
    if (__any_sync(ALL_LANES, marks != 0) && __any_sync(ALL_LANES, !axis->is_settled) &&
        (is_time_to_trade(tiles_done) || __any_sync(ALL_LANES, could_widen(axis, start)))) {
        add_span_to_axes(axis, start, marks);
        if (is_time_to_trade(tiles_done) && !axis->is_first && !axis->is_settled) {
            widen_grids_range(launch, axis->range);
            adopt_grids_range(&axis->range, launch);
        }
        axis->is_settled = axis->is_first || range_covers(axis->range, whole_of[this_lane()]);
    }
}

DEVICE void region_hand_on(const struct compare_launch *launch)
{
    const struct axis *axis = &axis_of[threadIdx.x];
    share_marks marks = last_marks[threadIdx.x];
    uint64_t end = anyn_warp_max(
        marks != 0 ? last_starts[threadIdx.x] + position_in_span(highest_bit(marks)) : 0);
    struct range range = {axis->range.low, axis->is_first ? end : axis->range.high};
    if (this_lane() < launch->terms.layout.axes && range.low <= range.high)
        widen_grids_range(launch, range);
}

#endif
