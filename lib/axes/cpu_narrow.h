/* The sums and squares of each lane of a tile, of types that an f32 holds. A first pass finds the
 * magnitudes. Where those do not show that its sums were exact, a second takes a slice. */
#ifndef ANYN_AXES_CPU_NARROW_H
#define ANYN_AXES_CPU_NARROW_H

#include "axes/cpu_magnitudes.h"
#include "axes/cpu_measured.h"
#include "axes/cpu_tails.h"

enum { STEP = FLOAT_STEP };

struct narrow_sums {
    _Alignas(CACHE_LINE) double sums[LANE_ROOM];
    double square_heads[LANE_ROOM], square_tails[LANE_ROOM];
    uint32_t largest[TILE_LANES + CACHE_LINE], negated_smallest[TILE_LANES];
};

SHARED void note_lane(struct narrow_sums *narrow, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    uint32_t largest = narrow->largest[at];
    uint32_t negated_smallest = narrow->negated_smallest[at];
    for (int i = 0; i < BLOCK_ROWS; i++)
        note_magnitude(&largest, &negated_smallest, ((const loose_f32 *)block.rows[i])[lane]);
    narrow->largest[at] = largest;
    narrow->negated_smallest[at] = negated_smallest;
}

SHARED void add_values(struct narrow_sums *narrow, struct block block, size_t lane)
{
    narrow->sums[block.lane + lane] +=
        (value_at(true, block, 0, lane) + value_at(true, block, 1, lane)) +
        (value_at(true, block, 2, lane) + value_at(true, block, 3, lane));
}

SHARED void add_squares(struct narrow_sums *narrow, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    double head = narrow->square_heads[at];
    double tail = narrow->square_tails[at];
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++)
        tail +=
            add_magnitude(&head, value_at(true, block, i, lane) * value_at(true, block, i, lane));
    narrow->square_heads[at] = head;
    narrow->square_tails[at] = tail;
}

/* As for f64; but a square's 48 bits leave the tail room to be 2^5 times larger. */
SHARED struct estimate squares_estimate(const struct narrow_sums *narrow, size_t lane, double rows)
{
    const double head = narrow->square_heads[lane];
    const double smallest = f32_from_bits(-narrow->negated_smallest[lane]);
    const bool is_exact = tail_reach(rows) * head <= 0x1p5 * smallest * smallest;
    return (struct estimate){head, narrow->square_tails[lane],
                             is_exact ? 0 : tail_loss(rows) * head};
}

/* A sum with a NaN or an infinity is as exact as it can be. */
SHARED bool are_exact(const struct narrow_sums *narrow, size_t first, size_t lanes, size_t rows)
{
    uint32_t inexact = 0;
#pragma GCC unroll 1
    for (size_t lane = first; lane < first + lanes; lane++)
        inexact |= !adds_exactly(narrow->largest[lane], narrow->negated_smallest[lane], rows) &
                   (narrow->largest[lane] < (uint32_t)lowest_nonfinite(ANYN_F32));
    return !inexact;
}

/* Without `adds`, it finds only the magnitudes. */
SHARED void make_first_pass(bool adds, struct narrow_sums *narrow, const struct query *query,
                            struct tile tile, uint64_t *skipped)
{
    const bool has_squares = query->work == ADD_SQUARES;
    struct walk walk = start_walk(true, query);
    struct reader reader;
    for (struct block block; next_values(true, &block, &walk, &reader, query, &tile, skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(true, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++) {
                note_lane(narrow, block, at + i);
                if (adds)
                    add_values(narrow, block, at + i);
            }
            if (!adds || !has_squares)
                continue;
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_squares(narrow, block, at + i);
        }
    }
}

/* ---- The second pass ----------------------------------------------------------------------- */

enum { LOG2_TILE_ROWS = __builtin_ctz(TILE_ROWS) };

/* A step whose starts are zero has no slices, and measures its errors instead. */
struct slices {
    _Alignas(CACHE_LINE) struct estimates sums;
    double starts[LANE_ROOM];
};

/* Says whether the lane is too wide to be exact. */
SHARED uint64_t start_slice(struct slices *slices, size_t at, const struct narrow_sums *narrow,
                            size_t lane)
{
    const uint32_t largest = narrow->largest[lane];
    const int span = batch_span(ANYN_F32, largest, -narrow->negated_smallest[lane]);
    const double start = slice_start(batch_top(ANYN_F32, largest), LOG2_TILE_ROWS);
    const double slack = slice_slack(start, span, LOG2_TILE_ROWS);
    slices->starts[at] = start;
    set_lane_estimate(&slices->sums, at, (struct estimate){start, 0, slack});
    return f64_bits(slack);
}

SHARED void start_slices(struct slices *slices, const struct narrow_sums *narrow, size_t first,
                         size_t count, size_t rows)
{
    for (size_t step = 0; step < count; step += STEP) {
        uint64_t too_wide = 0;
#pragma omp simd reduction(| : too_wide)
        for (size_t at = step; at < step + STEP; at++)
            too_wide |= start_slice(slices, at, narrow, first + at);
        if (!too_wide || rows > MOST_MEASURED_ROWS)
            continue;
        memset(slices->starts + step, 0, STEP * sizeof(double));
        memset(slices->sums.heads + step, 0, STEP * sizeof(double));
        memset(slices->sums.slacks + step, 0, STEP * sizeof(double));
    }
}

SHARED void add_to_slice(struct estimates *sums, struct block block, size_t lane)
{
    double slice = sums->heads[block.lane + lane];
    double rest = sums->tails[block.lane + lane];
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++)
        rest += slice_add(&slice, value_at(true, block, i, lane));
    sums->heads[block.lane + lane] = slice;
    sums->tails[block.lane + lane] = rest;
}

SHARED void end_slices(bool is_first, struct estimates *sums, size_t first,
                       const struct slices *slices, size_t count)
{
#pragma omp simd
    for (size_t at = 0; at < count; at++)
        add_to_tally(is_first, sums, first + at,
                     (struct estimate){slices->sums.heads[at] - slices->starts[at],
                                       slices->sums.tails[at], slices->sums.slacks[at]});
}

/* The lanes from `first` up to `end`, which are whole steps. Their sums go to the tallies. */
static void add_by_slices(const struct narrow_sums *narrow, const struct query *query,
                          struct tile tile, size_t first, size_t end, struct estimates *sums)
{
    uint64_t counted_already[LANE_ROOM];
    struct walk walk = start_walk(true, query);
    struct reader reader;
    struct slices slices;
    tile.data += first * walk.size;
    tile.lanes = min_u64(end, tile.lanes) - first;
    if (query->skip_nan)
        memset(counted_already, 0, (end - first) * sizeof *counted_already);
    start_slices(&slices, narrow, first, end - first, tile.rows);
    for (struct block block;
         next_values(true, &block, &walk, &reader, query, &tile, counted_already);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_ahead(&block, at * walk.size);
            if (slices.starts[block.lane + at] == 0) {
                add_measuring(true, &slices.sums, block, at);
                continue;
            }
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_to_slice(&slices.sums, block, at + i);
        }
    }
    if (tile.first == 0)
        end_slices(true, sums, first, &slices, end - first);
    else
        end_slices(false, sums, first, &slices, end - first);
}

/* ---- A tile -------------------------------------------------------------------------------- */

SHARED void add_to_estimate(struct estimates *sums, size_t lane, double value)
{
    struct estimate sum = lane_estimate(sums, lane);
    estimate_add(&sum, value);
    set_lane_estimate(sums, lane, sum);
}

SHARED void add_exact_lanes(bool is_first, struct estimates *sums, const struct narrow_sums *narrow,
                            size_t first, size_t end)
{
    if (is_first) { /* there is nothing to add them to */
        memcpy(sums->heads + first, narrow->sums + first, (end - first) * sizeof(double));
        return;
    }
#pragma omp simd
    for (size_t lane = first; lane < end; lane++)
        add_to_estimate(sums, lane, narrow->sums[lane]);
}

static void add_narrow(const struct query *query, struct tile tile, union tallies *tallies)
{
    const size_t lanes = padded_lanes(tile.lanes, STEP);
    struct estimates *sums = &tallies->real.sums;
    struct narrow_sums narrow;
    memset(narrow.largest, 0, lanes * sizeof *narrow.largest);
    memset(narrow.negated_smallest, 0, lanes * sizeof *narrow.negated_smallest);
    if (query->work == ADD_FLOATS && are_habitual(tile.misses)) {
        make_first_pass(false, &narrow, query, tile, tallies->real.skipped);
        add_by_slices(&narrow, query, tile, 0, lanes, sums);
        return;
    }
    memset(narrow.sums, 0, lanes * sizeof *narrow.sums);
    const size_t squared = query->work == ADD_SQUARES ? lanes : 0;
    for (size_t lane = 0; lane < squared; lane++)
        narrow.square_heads[lane] = narrow.square_tails[lane] = 0;
    make_first_pass(true, &narrow, query, tile, tallies->real.skipped);
#pragma omp simd
    for (size_t lane = 0; lane < squared; lane++)
        add_to_tally(tile.first == 0, &tallies->real.squares, lane,
                     squares_estimate(&narrow, lane, (double)tile.rows));

    size_t first = are_exact(&narrow, 0, lanes, tile.rows) ? lanes : 0;
    size_t end = lanes;
    while (first < end && are_exact(&narrow, first, STEP, tile.rows))
        first += STEP;
    while (first < end && are_exact(&narrow, end - STEP, STEP, tile.rows))
        end -= STEP;
    add_exact_lanes(tile.first == 0, sums, &narrow, 0, first);
    if (first < end)
        add_by_slices(&narrow, query, tile, first, end, sums);
    add_exact_lanes(tile.first == 0, sums, &narrow, end, lanes);
}

#endif
