/* The sums of a tile of floats whose lanes are dense runs. Each is taken a stretch at a time. */
#include "axes/cpu_decode.h"
#include "axes/cpu_magnitudes.h"
#include "axes/cpu_tile.h"
#include "cpu/plain_sums.h"

enum { STEP = FLOAT_STEP, LOG2_STRETCH = 9, STRETCH = 1 << LOG2_STRETCH };

/* A stretch has a step at least. Its last overlaps the one before, and zeros stand for repeats. */
struct stretch {
    const void *values;
    size_t count;
    uintptr_t ahead; /* what to fetch meanwhile, at `size` bytes a value */
    size_t size;
};

SHARED double total_of(const double *sums)
{
    double quarters[STEP / 4];
#pragma omp simd
    for (size_t i = 0; i < STEP / 4; i++)
        quarters[i] = (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

/* ---- A slice, and a plain sum of the rest -------------------------------------------------- */

struct extremes {
    double largest, smallest; /* of the magnitudes other than zero; the second may be an ulp low */
};

SHARED struct extremes extremes_of(const loose_f64 *values, size_t count)
{
    double largest[STEP];
    double smallest[STEP];
    const loose_f64 *last = values + count - STEP;
#pragma omp simd
    for (size_t i = 0; i < STEP; i++) {
        largest[i] = fabs(last[i]);
        smallest[i] = just_below(last[i]) < INFINITY ? just_below(last[i]) : INFINITY;
    }
    for (const loose_f64 *step = values; step < last; step += STEP) {
#pragma omp simd
        for (size_t i = 0; i < STEP; i++) {
            double magnitude = fabs(step[i]);
            double below = just_below(step[i]);
            largest[i] = magnitude > largest[i] ? magnitude : largest[i];
            smallest[i] = below < smallest[i] ? below : smallest[i];
        }
    }
    int64_t high = 0;
    int64_t low = INT64_MAX;
#pragma GCC unroll 1
    for (size_t i = 0; i < STEP; i++) {
        high = (int64_t)f64_bits(largest[i]) > high ? (int64_t)f64_bits(largest[i]) : high;
        low = (int64_t)f64_bits(smallest[i]) < low ? (int64_t)f64_bits(smallest[i]) : low;
    }
    return (struct extremes){f64_from_bits(high), f64_from_bits(low)};
}

SHARED void add_to_slice(double *slices, double *rests, size_t lane, double value)
{
    double slice = slices[lane];
    rests[lane] += slice_add(&slice, value);
    slices[lane] = slice;
}

/* Floats have been fetched by the pass that found their extremes. */
SHARED void fetch_doubles(bool is_narrow, struct stretch stretch, size_t at)
{
    if (is_narrow)
        return;
    prefetch(stretch.ahead + at * stretch.size);
    prefetch(stretch.ahead + at * stretch.size + CACHE_LINE);
}

SHARED double value_in(bool is_narrow, struct stretch stretch, size_t at)
{
    return is_narrow ? ((const loose_f32 *)stretch.values)[at]
                     : ((const loose_f64 *)stretch.values)[at];
}

SHARED struct estimate sum_by_slice(bool is_narrow, struct stretch stretch,
                                    struct extremes extremes)
{
    enum { HIGHEST_TOP = 1021 - LOG2_STRETCH };
    const int top = batch_top(ANYN_F64, f64_bits(extremes.largest));
    const double start = slice_start(top < HIGHEST_TOP ? top : HIGHEST_TOP, LOG2_STRETCH);
    double slices[STEP];
    double rests[STEP];
    const size_t last = stretch.count - STEP;
    const int64_t repeats = (int64_t)(-last % STEP);
    fetch_doubles(is_narrow, stretch, last);
#pragma omp simd
    for (int64_t i = 0; i < STEP; i++) {
        double slice = start;
        rests[i] =
            slice_add(&slice, f64_from_bits(f64_bits(value_in(is_narrow, stretch, last + i)) &
                                            -(uint64_t)(i >= repeats)));
        slices[i] = slice;
    }
    for (size_t at = 0; at < last; at += STEP) {
        fetch_doubles(is_narrow, stretch, at);
#pragma omp simd
        for (size_t i = 0; i < STEP; i++)
            add_to_slice(slices, rests, i, value_in(is_narrow, stretch, at + i));
    }
#pragma omp simd
    for (size_t i = 0; i < STEP; i++)
        slices[i] -= start;
    const int span = batch_span(ANYN_F64, f64_bits(extremes.largest), f64_bits(extremes.smallest)) -
                     (is_narrow ? fraction_bits(ANYN_F64) - fraction_bits(ANYN_F32) : 0);
    return (struct estimate){total_of(slices), total_of(rests),
                             top > HIGHEST_TOP ? INFINITY : slice_slack(start, span, LOG2_STRETCH)};
}

/* ---- f32: a plain sum, or else by a slice -------------------------------------------------- */

static struct estimate sum_far_apart(struct stretch stretch, uint32_t largest, uint32_t smallest)
{
    return sum_by_slice(true, stretch,
                        (struct extremes){f32_from_bits(largest), f32_from_bits(smallest)});
}

SHARED uint32_t highest_of(const uint32_t *lanes)
{
    uint32_t highest = 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < STEP; i++)
        highest = lanes[i] > highest ? lanes[i] : highest;
    return highest;
}

SHARED struct estimate sum_of_floats(struct stretch stretch)
{
    const loose_f32 *values = stretch.values;
    const size_t last = stretch.count - STEP;
    const int32_t repeats = (int32_t)(-last % STEP);
    double sums[STEP];
    uint32_t largest[STEP];
    uint32_t negated_smallest[STEP];
    prefetch(stretch.ahead + last * stretch.size);
#pragma omp simd
    for (int32_t i = 0; i < STEP; i++) {
        uint32_t bits = f32_bits(values[last + i]);
        largest[i] = bits & INT32_MAX;
        negated_smallest[i] = -largest[i];
        sums[i] = f32_from_bits(choose(i >= repeats, bits, 0));
    }
    for (size_t at = 0; at < last; at += STEP) {
        prefetch(stretch.ahead + at * stretch.size);
#pragma omp simd
        for (size_t i = 0; i < STEP; i++) {
            note_magnitude(&largest[i], &negated_smallest[i], values[at + i]);
            sums[i] += values[at + i];
        }
    }
    const uint32_t high = highest_of(largest);
    const uint32_t negated_low = highest_of(negated_smallest);
    /* A sum with a NaN or an infinity is as exact as it can be. */
    if (!adds_exactly(high, negated_low, stretch.count) && high < lowest_nonfinite(ANYN_F32))
        return sum_far_apart(stretch, high, -negated_low);
    return (struct estimate){total_of(sums) + 0, 0, 0}; /* never -0 */
}

/* `as` is the type, or ANYN_F16 for any that must be decoded. */
SHARED void add_runs(anyn_dtype as, anyn_dtype dtype, struct tile tile, size_t first, size_t end,
                     struct estimates *sums)
{
    const size_t size = size_of(as == ANYN_F16 ? dtype : as);
    _Alignas(CACHE_LINE) float decoded[STRETCH];
    for (size_t lane = first; lane < end; lane++) {
        for (size_t at = 0, count; at < tile.rows; at += count) {
            const size_t left = tile.rows - at;
            count = left <= STRETCH ? left : left < STRETCH + STEP ? STRETCH - STEP : STRETCH;
            const char *start = tile.data + tile.runs[lane] + at * size;
            struct stretch stretch = {start, count, (uintptr_t)start + tile.ahead, size};
            if (as == ANYN_F16)
                stretch.values = as_floats(dtype, decoded, start, count);
            struct estimate sum =
                as == ANYN_F64 ? sum_by_slice(false, stretch, extremes_of(stretch.values, count))
                               : sum_of_floats(stretch);
            if (tile.first + at != 0)
                estimate_merge(&sum, lane_estimate(sums, lane));
            set_lane_estimate(sums, lane, sum);
        }
    }
}

/* ---- A first try, which the processor vouches for ------------------------------------------ */

/* For runs that start their lines. The sums are junk unless this returns true. */
SHARED bool try_group(anyn_dtype dtype, struct tile tile, size_t first, size_t end,
                      struct estimates *sums)
{
    watch_for_loss();
    for (size_t lane = first; lane < end; lane++) {
        const char *run = tile.data + tile.runs[lane];
        const struct plain_total total =
            sum_plainly(dtype == ANYN_F32, run, tile.rows,
                        hints_along((uintptr_t)run + tile.ahead, CACHE_LINE));
        set_lane_estimate(sums, lane, (struct estimate){total.head, total.tail, 0});
    }
    return lost_nothing(sums);
}

/* A group of runs shares one look at the flag, and is soon done again if that is raised. */
SHARED void add_groups(anyn_dtype dtype, struct tile tile, struct estimates *sums)
{
    enum { GROUP_VALUES = 2048 };
    const size_t group = divide_up(GROUP_VALUES, tile.rows);
    for (size_t first = 0; first < tile.lanes; first += group) {
        const size_t end = min_u64(first + group, tile.lanes);
        const bool may_try = tile.first == 0 && is_worth_a_try(tile.misses);
        if (!note_chance(tile.misses, may_try && try_group(dtype, tile, first, end, sums)))
            add_runs(dtype, dtype, tile, first, end, sums);
    }
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    (void)answers;
    if (query->dtype == ANYN_F64)
        add_groups(ANYN_F64, *tile, &tallies->real.sums);
    else if (query->dtype == ANYN_F32)
        add_groups(ANYN_F32, *tile, &tallies->real.sums);
    else
        add_runs(ANYN_F16, query->dtype, *tile, 0, tile->lanes, &tallies->real.sums);
    return tile->lanes;
}
