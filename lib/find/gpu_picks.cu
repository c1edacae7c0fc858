/* From the standings to matches. Each depends on all before it, so one block picks them: it takes
 * the best position, and strikes out those whose boxes would overlap that one's.
 *
 * The quarters are cut into groups, and a thread holds the best of one. So a match costs a look at
 * the quarters on the rim of what it strikes out, and at their groups. */
#include "find/gpu_quarters.cuh"

enum { PICK_WARPS = PICK_THREADS / WARP_THREADS };

/* Neighbouring groups change together, so they are given to different warps. */
DEVICE unsigned turn_of(unsigned lane)
{
    return lane * PICK_WARPS + threadIdx.x / WARP_THREADS;
}

DEVICE unsigned take_lowest(unsigned *lanes)
{
    unsigned lane = __ffs(*lanes) - 1;
    *lanes &= *lanes - 1;
    return lane;
}

DEVICE struct candidate nothing(void)
{
    return (struct candidate){NO_RANK, UINT64_MAX};
}

/* ---- Groups -------------------------------------------------------------------------------- */

__shared__ bool has_changed[PICK_THREADS];

DEVICE uint32_t group_size(const struct pick_launch *launch)
{
    return divide_up(launch->quarters, PICK_THREADS * WARP_THREADS) * WARP_THREADS;
}

DEVICE struct candidate best_of(const struct pick_launch *launch, uint64_t quarter)
{
    ulonglong2 pair = *(const ulonglong2 *)&launch->standings.bests[quarter];
    return (struct candidate){pair.x, pair.y};
}

DEVICE struct candidate best_between(const struct pick_launch *launch, uint64_t first, uint64_t end,
                                     unsigned stride)
{
    struct candidate best = nothing();
#pragma unroll 8
    for (uint64_t quarter = first; quarter < end; quarter += stride) {
        struct candidate other = best_of(launch, quarter);
        best = precedes(other, best) ? other : best;
    }
    return best;
}

DEVICE void review_groups(struct candidate *own, const struct pick_launch *launch)
{
    unsigned lanes = __ballot_sync(ALL_LANES, has_changed[turn_of(this_lane())]);
    has_changed[turn_of(this_lane())] = false;
    while (lanes != 0) {
        unsigned lane = take_lowest(&lanes);
        uint64_t first = (uint64_t)turn_of(lane) * group_size(launch);
        uint64_t end = min_u64(first + group_size(launch), launch->quarters);
        struct candidate best =
            best_in_warp(best_between(launch, first + this_lane(), end, WARP_THREADS));
        if (lane == this_lane())
            *own = best;
    }
}

DEVICE struct candidate best_in_block(struct candidate own)
{
    __shared__ struct candidate of_warps[PICK_WARPS];
    own = best_in_warp(own);
    if (this_lane() == 0)
        of_warps[threadIdx.x / WARP_THREADS] = own;
    __syncthreads();
    return best_in_warp(of_warps[this_lane()]);
}

/* ---- Striking out -------------------------------------------------------------------------- */

/* Positions from `first` up to `end`, along one axis. */
struct span {
    uint32_t first, end;
};

DEVICE struct span span_around(uint32_t middle, uint32_t extent, uint32_t positions)
{
    return (struct span){middle - min(middle, extent - 1), min(middle + extent, positions)};
}

DEVICE bool is_within(uint32_t place, struct span span)
{
    return place - span.first < span.end - span.first;
}

/* Whether it has all of a quarter's side that is in the map. */
DEVICE bool covers(struct span span, uint32_t start, unsigned bits, uint32_t positions)
{
    return is_within(start, span) && min(start + (1 << bits), positions) <= span.end;
}

DEVICE unsigned height_bits(const struct standings *standings)
{
    return QUARTER_AREA_BITS - standings->width_bits;
}

DEVICE uint32_t quarter_at(const struct pick_launch *launch, struct position corner)
{
    uint32_t column = corner.x >> launch->standings.width_bits;
    uint32_t row = corner.y >> height_bits(&launch->standings);
    return (row / 2 * launch->scene.tiles_across + column / 2) * QUARTERS + row % 2 * 2 +
           column % 2;
}

/* A warp does it, for one quarter. */
DEVICE void strike_rim(const struct pick_launch *launch, struct position corner, struct span across,
                       struct span down, bool loses_best)
{
    unsigned width_bits = launch->standings.width_bits;
    uint32_t quarter = quarter_at(launch, corner);
    struct position first = in_quarter(corner, this_lane(), width_bits);
    uint64_t ranks[LANE_RANKS];
#pragma unroll
    for (unsigned i = 0; i < LANE_RANKS; i++) {
        uint64_t *rank = lanes_rank(&launch->standings, quarter, i);
        struct position at = in_quarter(first, i * WARP_THREADS, width_bits);
        if (is_within(at.x, across) && is_within(at.y, down))
            ranks[i] = *rank = NO_RANK;
        else if (loses_best)
            ranks[i] = *rank;
    }
    if (!loses_best)
        return;
    struct candidate best = best_in_quarter(ranks, first, width_bits);
    if (this_lane() == 0)
        launch->standings.bests[quarter] = best;
}

/* A thread looks at each quarter. An odd pitch spreads each side of the rim over the warps. */
DEVICE void strike_around(const struct pick_launch *launch, uint64_t index)
{
    const struct scene *scene = &launch->scene;
    unsigned x_bits = launch->standings.width_bits;
    unsigned y_bits = height_bits(&launch->standings);
    struct span across = span_around((uint32_t)index, scene->sample.width, scene->across);
    struct span down = span_around(index >> 32, scene->sample.height, scene->down);
    uint32_t first_column = across.first >> x_bits;
    uint32_t first_row = down.first >> y_bits;
    uint32_t pitch = (((across.end - 1) >> x_bits) + 1 - first_column) | 1;
    uint32_t count = (((down.end - 1) >> y_bits) + 1 - first_row) * pitch;
    for (uint32_t start = 0; start + turn_of(0) < count; start += PICK_THREADS) {
        uint32_t i = start + turn_of(this_lane());
        uint32_t left = (first_column + i % pitch) << x_bits;
        uint32_t top = (first_row + i / pitch) << y_bits;
        uint32_t quarter = quarter_at(launch, (struct position){left, top});
        struct candidate best =
            i < count && left < across.end ? best_of(launch, quarter) : nothing();
        bool is_live = best.rank < launch->standings.rank_limit;
        bool loses_best =
            is_live && is_within((uint32_t)best.index, across) && is_within(best.index >> 32, down);
        bool is_inside =
            covers(across, left, x_bits, scene->across) && covers(down, top, y_bits, scene->down);
        if (loses_best)
            has_changed[quarter / group_size(launch)] = true;
        if (is_live && is_inside)
            launch->standings.bests[quarter] = nothing();
        for (unsigned rim = __ballot_sync(ALL_LANES, is_live && !is_inside); rim != 0;) {
            unsigned lane = take_lowest(&rim);
            struct position corner = {__shfl_sync(ALL_LANES, left, lane),
                                      __shfl_sync(ALL_LANES, top, lane)};
            strike_rim(launch, corner, across, down, __shfl_sync(ALL_LANES, loses_best, lane));
        }
    }
}

/* ---- The kernels --------------------------------------------------------------------------- */

DEVICE uint32_t pick_several(const struct pick_launch *launch)
{
    struct candidate own = nothing();
    has_changed[threadIdx.x] = (uint64_t)threadIdx.x * group_size(launch) < launch->quarters;
    for (uint32_t count = 0; count < launch->wanted; count++) {
        __syncthreads();
        review_groups(&own, launch);
        struct candidate best = best_in_block(own);
        if (best.rank >= launch->standings.rank_limit)
            return count;
        if (threadIdx.x == 0)
            launch->picks->matches[count] = best;
        if (count + 1 < launch->wanted || !launch->is_last)
            strike_around(launch, best.index);
    }
    return launch->wanted;
}

KERNEL(PICK_THREADS) find_picks(struct pick_launch launch)
{
    assume_block(PICK_THREADS);
    uint32_t count = pick_several(&launch);
    if (threadIdx.x == 0)
        launch.picks->count = launch.answer->count = count;
}

/* Answers with this block's part of a match. */
DEVICE void count_equal_pixels(const struct pick_launch *launch, struct candidate match)
{
    const anyn_image *sample = &launch->scene.sample;
    uint32_t part = blockIdx.x % launch->parts;
    uint32_t width = sample->width;
    uint32_t pixels = width * sample->height;
    uint32_t count = 0;
    for (uint32_t i = part * blockDim.x + threadIdx.x; i < pixels; i += launch->parts * blockDim.x)
        count += is_equal(sample, pixel_at(sample, i % width, i / width),
                          pixel_at(&launch->scene.image, (uint32_t)match.index + i % width,
                                   (match.index >> 32) + i / width));
    count = anyn_block_sum(count);
    if (threadIdx.x == 0)
        launch->answer->equal_pixels[blockIdx.x] = count;
    if (threadIdx.x == 0 && part == 0)
        launch->answer->matches[blockIdx.x / launch->parts] = match;
}

KERNEL(FIND_THREADS) find_equal_pixels(struct pick_launch launch)
{
    assume_block(FIND_THREADS);
    if (blockIdx.x / launch.parts < launch.picks->count)
        count_equal_pixels(&launch, launch.picks->matches[blockIdx.x / launch.parts]);
}

KERNEL(PICK_THREADS) find_best(struct pick_launch launch)
{
    assume_block(PICK_THREADS);
    struct candidate best =
        best_in_block(best_between(&launch, threadIdx.x, launch.quarters, PICK_THREADS));
    bool is_match = best.rank < launch.standings.rank_limit;
    if (threadIdx.x == 0 && blockIdx.x == 0)
        launch.answer->count = is_match;
    if (is_match)
        count_equal_pixels(&launch, best);
}
