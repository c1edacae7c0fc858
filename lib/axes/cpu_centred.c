/* Tallies whole lines about their centres, a line to a lane. */
#include "axes/centre.h"
#include "axes/cpu_patch.h"
#include "axes/cpu_tile.h"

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

centring_kernel VARIANT;
void VARIANT(const struct lines *lines, const int64_t *offsets, size_t count,
             union tallies *tallies)
{
    const struct query *query = &lines->query;
    struct copy copy;
    for (uint64_t at = 0; at < lines->positions;) {
        struct patch patch =
            patch_at(lines, offsets, count, at, min_u64(at + COPIED_ROWS, lines->positions));
        copy_patch(lines, (char *)copy.rows, 1, COPIED_LANES, patch);
        if (at == 0)
            memcpy(copy.centres, copy.rows[0], count * sizeof *copy.centres);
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
