/* Tallies whole lines about their centres, a line to a lane. A sum's centre is zero. */
#include "axes/centre.h"
#include "axes/cpu_patch.h"
#include "axes/cpu_tile.h"
#include "axes/scales.h"

struct copy {
    _Alignas(CACHE_LINE) uint64_t rows[COPIED_ROWS][COPIED_LANES];
    uint64_t centres[COPIED_LANES];
};

SHARED void add_to_lane(anyn_dtype dtype, bool skip_nan, union tallies *tallies, struct copy *copy,
                        size_t row, size_t lane)
{
    struct estimate sum = lane_estimate(&tallies->real.sums, lane);
    struct estimate squares = lane_estimate(&tallies->real.squares, lane);
    const uint64_t bits = copy->rows[row][lane];
    uint64_t centre = copy->centres[lane];
    add_deviation(&sum, &squares, next_deviation(dtype, skip_nan, &centre, bits));
    copy->centres[lane] = centre;
    tallies->real.skipped[lane] += is_skipped(dtype, skip_nan, bits);
    set_lane_estimate(&tallies->real.sums, lane, sum);
    set_lane_estimate(&tallies->real.squares, lane, squares);
}

SHARED void add_rows(anyn_dtype dtype, bool skip_nan, union tallies *tallies, struct copy *copy,
                     struct patch patch)
{
    for (size_t row = 0; row < patch.positions; row++) {
#pragma omp simd
        for (size_t lane = 0; lane < patch.lines; lane++)
            add_to_lane(dtype, skip_nan, tallies, copy, row, lane);
    }
}

SHARED struct patch copy_rows(struct copy *copy, const struct lines *lines, const int64_t *offsets,
                              size_t count, uint64_t at)
{
    struct patch patch =
        patch_at(lines, offsets, count, at, min_u64(at + COPIED_ROWS, lines->positions));
    copy_patch(lines, (char *)copy->rows, 1, COPIED_LANES, patch);
    return patch;
}

static void find_levels(int *levels, struct copy *copy, const struct lines *lines,
                        const int64_t *offsets, size_t count)
{
    double largest[COPIED_LANES] = {0};
    for (uint64_t at = 0; at < lines->positions;) {
        const struct patch patch = copy_rows(copy, lines, offsets, count, at);
        for (size_t row = 0; row < patch.positions; row++) {
#pragma omp simd
            for (size_t lane = 0; lane < count; lane++) {
                const double magnitude = fabs(f64_from_bits(copy->rows[row][lane]));
                largest[lane] = magnitude > largest[lane] ? magnitude : largest[lane];
            }
        }
        at += patch.positions;
    }
    for (size_t lane = 0; lane < count; lane++)
        levels[lane] = levels_for(lines->query.work, batch_top(ANYN_F64, f64_bits(largest[lane])));
}

static void scale_rows(struct copy *copy, const int *levels, struct patch patch)
{
    for (size_t row = 0; row < patch.positions; row++) {
#pragma omp simd
        for (size_t lane = 0; lane < patch.lines; lane++)
            copy->rows[row][lane] =
                f64_bits(f64_from_bits(copy->rows[row][lane]) * scale_for(levels[lane]));
    }
}

/* Scaling down may move each element by 2^-1075, and so the square of its deviation, which is
 * below 2^325, by 2^-748. This is enough for 2^64 of them. */
static const double scaling_slack = 0x1p-680;

centring_kernel VARIANT;
void VARIANT(const struct lines *lines, const int64_t *offsets, size_t count,
             union tallies *tallies, int *levels)
{
    const struct query *query = &lines->query;
    struct copy copy;
    if (levels)
        find_levels(levels, &copy, lines, offsets, count);
    struct estimates *totals =
        query->work == ADD_SQUARES ? &tallies->real.squares : &tallies->real.sums;
    for (size_t lane = 0; levels && lane < count; lane++)
        totals->slacks[lane] = levels[lane] > 0 ? scaling_slack : 0;
    for (uint64_t at = 0; at < lines->positions;) {
        const struct patch patch = copy_rows(&copy, lines, offsets, count, at);
        if (levels)
            scale_rows(&copy, levels, patch);
        for (size_t lane = 0; at == 0 && lane < count; lane++)
            copy.centres[lane] = query->work == ADD_SQUARES ? copy.rows[0][lane] : 0;
        if (query->dtype == ANYN_I64)
            add_rows(ANYN_I64, false, tallies, &copy, patch);
        else if (query->dtype == ANYN_U64)
            add_rows(ANYN_U64, false, tallies, &copy, patch);
        else if (query->skip_nan)
            add_rows(ANYN_F64, true, tallies, &copy, patch);
        else
            add_rows(ANYN_F64, false, tallies, &copy, patch);
        at += patch.positions;
    }
}
