/* Tallies lines of 8-byte elements again, for what their first tallies could not settle: squares
 * about a centre, and whether a sum that is not finite came of an element or of an overflow. */
#include "axes/centre.h"
#include "axes/cpu_patch.h"
#include "axes/cpu_tile.h"

struct review {
    _Alignas(CACHE_LINE) uint64_t rows[COPIED_ROWS][COPIED_LANES];
    uint64_t centres[COPIED_LANES];
    double guards[COPIED_LANES]; /* the sums of the elements that are not finite */
};

SHARED void guard_lane(struct review *review, union tallies *tallies, bool skip_nan, size_t row,
                       size_t lane)
{
    const uint64_t bits = review->rows[row][lane];
    const uint64_t skipped = is_skipped(ANYN_F64, skip_nan, bits);
    tallies->real.skipped[lane] += skipped;
    review->guards[lane] +=
        f64_from_bits(fabs(f64_from_bits(bits)) < INFINITY ? 0 : bits & (skipped - 1));
}

SHARED void centre_lane(anyn_dtype dtype, struct review *review, union tallies *tallies,
                        bool skip_nan, size_t row, size_t lane)
{
    struct estimate sum = lane_estimate(&tallies->real.sums, lane);
    struct estimate squares = lane_estimate(&tallies->real.squares, lane);
    uint64_t centre = review->centres[lane];
    add_deviation(&sum, &squares,
                  next_deviation(dtype, skip_nan, &centre, review->rows[row][lane]));
    review->centres[lane] = centre;
    set_lane_estimate(&tallies->real.sums, lane, sum);
    set_lane_estimate(&tallies->real.squares, lane, squares);
}

SHARED void add_rows(anyn_dtype dtype, const struct query *query, struct review *review,
                     union tallies *tallies, size_t rows, size_t lanes)
{
    const bool skip_nan = query->skip_nan;
    for (size_t row = 0; row < rows && dtype == ANYN_F64; row++) {
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++)
            guard_lane(review, tallies, skip_nan, row, lane);
    }
    for (size_t row = 0; row < rows && query->work == ADD_SQUARES; row++) {
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++)
            centre_lane(dtype, review, tallies, skip_nan, row, lane);
    }
}

/* Leaves a sum that proves nothing, unless the squares are sound. */
static void apply_guards(const struct query *query, const struct review *review,
                         union tallies *tallies, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane++)
        if (query->work != ADD_SQUARES || review->guards[lane] != 0 ||
            !isfinite(tallies->real.squares.heads[lane]))
            set_lane_estimate(&tallies->real.sums, lane,
                              (struct estimate){review->guards[lane], 0, INFINITY});
}

review_kernel VARIANT;
void VARIANT(const struct lines *lines, const int64_t *offsets, size_t count,
             union tallies *tallies)
{
    const struct query *query = &lines->query;
    struct review review;
    memset(review.guards, 0, sizeof review.guards);
    for (uint64_t at = 0; at < lines->positions;) {
        struct patch patch =
            patch_at(lines, offsets, count, at, min_u64(at + COPIED_ROWS, lines->positions));
        copy_patch(lines, (char *)review.rows, 1, COPIED_LANES, patch);
        if (at == 0)
            memcpy(review.centres, review.rows[0], count * sizeof *review.centres);
        if (query->dtype == ANYN_F64)
            add_rows(ANYN_F64, query, &review, tallies, patch.positions, count);
        else if (query->dtype == ANYN_I64)
            add_rows(ANYN_I64, query, &review, tallies, patch.positions, count);
        else
            add_rows(ANYN_U64, query, &review, tallies, patch.positions, count);
        at += patch.positions;
    }
    apply_guards(query, &review, tallies, count);
}
