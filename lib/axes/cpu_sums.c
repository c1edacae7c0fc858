/* The sums of each lane of a tile of floats, and the squares of types that an f32 holds. */
#include "axes/cpu_magnitudes.h"
#include "axes/cpu_tails.h"
#include "axes/cpu_values.h"

enum { STEP = FLOAT_STEP };

/* ---- Sums that measure their errors -------------------------------------------------------- */

SHARED void add_to_lane(bool is_narrow, struct estimates *sums, struct block block, size_t lane)
{
    struct estimate sum = lane_estimate(sums, block.lane + lane);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++)
        estimate_add(&sum, value_at(is_narrow, block, i, lane));
    set_lane_estimate(sums, block.lane + lane, sum);
}

SHARED void add_step(bool is_narrow, struct estimates *sums, struct block block, size_t at)
{
#pragma omp simd
    for (size_t i = 0; i < STEP; i++)
        add_to_lane(is_narrow, sums, block, at + i);
}

/* A few rows would gain little from a bound, and their sums are often ties. */
enum { MOST_MEASURED_ROWS = 32 };

SHARED void add_few_rows(bool is_narrow, const struct query *query, struct tile tile,
                         union tallies *tallies)
{
    struct walk walk = start_walk(is_narrow, query);
    struct reader reader;
    for (struct block block;
         next_values(is_narrow, &block, &walk, &reader, query, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(is_narrow, &block, at * walk.size);
            add_step(is_narrow, &tallies->real.sums, block, at);
        }
    }
}

/* A step of a tile, from this lane, whose plain sums were not exact. */
static void add_again(const struct query *query, struct tile tile, union tallies *tallies,
                      size_t lane)
{
    uint64_t counted_already[STEP] = {0};
    struct walk walk = start_walk(true, query);
    struct reader reader;
    tile.data += lane * walk.size;
    tile.lanes = min_u64(STEP, tile.lanes - lane);
    tile.ahead = (int64_t)(STEP * walk.size);
    for (struct block block;
         next_values(true, &block, &walk, &reader, query, &tile, counted_already);) {
        block.lane = lane;
        fetch_ahead(&block, 0);
        add_step(true, &tallies->real.sums, block, 0);
    }
}

/* ---- Sums with plain tails ---------------------------------------------------------------- */

struct wide_sums {
    _Alignas(CACHE_LINE) double heads[LANE_ROOM];
    double tails[LANE_ROOM], largest[LANE_ROOM];
    double below_smallest[LANE_ROOM]; /* zeros aside */
};

SHARED void add_widely(bool is_narrow, struct wide_sums *wide, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    double head = wide->heads[at];
    double tail = wide->tails[at];
    double largest = wide->largest[at];
    double smallest = wide->below_smallest[at];
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++) {
        const double value = value_at(is_narrow, block, i, lane);
        const double below = just_below(value);
        tail += add_with_error(&head, value);
        largest = fabs(value) > largest ? fabs(value) : largest;
        smallest = below < smallest ? below : smallest;
    }
    wide->heads[at] = head;
    wide->tails[at] = tail;
    wide->largest[at] = largest;
    wide->below_smallest[at] = smallest;
}

/* Every error is a multiple of the smallest value's last bit, so a tail that stays below that value
 * loses nothing, and can prove a tie. */
SHARED struct estimate wide_estimate(const struct wide_sums *wide, size_t lane, double rows)
{
    const double largest = wide->largest[lane];
    const bool is_exact = tail_reach(rows) * rows * largest <= wide->below_smallest[lane];
    return (struct estimate){wide->heads[lane], wide->tails[lane],
                             is_exact ? 0 : tail_loss(rows) * rows * largest};
}

SHARED void add_wide(bool is_narrow, const struct query *given, struct tile tile,
                     union tallies *tallies)
{
    const struct query query = *given;
    const size_t lanes = padded_lanes(tile.lanes, STEP);
    struct walk walk = start_walk(is_narrow, &query);
    struct reader reader;
    struct wide_sums wide;
    for (size_t lane = 0; lane < lanes; lane++) {
        wide.heads[lane] = wide.tails[lane] = wide.largest[lane] = 0;
        wide.below_smallest[lane] = INFINITY;
    }
    for (struct block block;
         next_values(is_narrow, &block, &walk, &reader, given, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(is_narrow, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_widely(is_narrow, &wide, block, at + i);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_tally(tile.first == 0, &tallies->real.sums, lane,
                     wide_estimate(&wide, lane, (double)tile.rows));
}

/* ---- Sums of narrow values, which their magnitudes show to be exact ------------------------ */

struct narrow_sums {
    _Alignas(CACHE_LINE) double sums[LANE_ROOM];
    double square_heads[LANE_ROOM], square_tails[LANE_ROOM];
    uint32_t largest[TILE_LANES + CACHE_LINE], negated_smallest[TILE_LANES];
};

SHARED double sum_of_rows(struct block block, size_t lane, uint32_t *largest,
                          uint32_t *negated_smallest)
{
    for (int i = 0; i < BLOCK_ROWS; i++)
        note_magnitude(largest, negated_smallest, ((const loose_f32 *)block.rows[i])[lane]);
    return (value_at(true, block, 0, lane) + value_at(true, block, 1, lane)) +
           (value_at(true, block, 2, lane) + value_at(true, block, 3, lane));
}

SHARED void add_narrowly(struct narrow_sums *narrow, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    uint32_t largest = narrow->largest[at];
    uint32_t negated_smallest = narrow->negated_smallest[at];
    narrow->sums[at] += sum_of_rows(block, lane, &largest, &negated_smallest);
    narrow->largest[at] = largest;
    narrow->negated_smallest[at] = negated_smallest;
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

SHARED void add_to_estimate(struct estimates *sums, size_t lane, double value)
{
    struct estimate sum = lane_estimate(sums, lane);
    estimate_add(&sum, value);
    set_lane_estimate(sums, lane, sum);
}

static void add_narrow(const struct query *given, struct tile tile, union tallies *tallies)
{
    const struct query query = *given;
    const size_t lanes = padded_lanes(tile.lanes, STEP);
    struct walk walk = start_walk(true, &query);
    struct reader reader;
    struct narrow_sums narrow;
    memset(narrow.sums, 0, lanes * sizeof *narrow.sums);
    memset(narrow.largest, 0, lanes * sizeof *narrow.largest);
    memset(narrow.negated_smallest, 0, lanes * sizeof *narrow.negated_smallest);
    const size_t squared = query.work == ADD_SQUARES ? lanes : 0;
    for (size_t lane = 0; lane < squared; lane++)
        narrow.square_heads[lane] = narrow.square_tails[lane] = 0;
    for (struct block block;
         next_values(true, &block, &walk, &reader, given, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(true, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_narrowly(&narrow, block, at + i);
            if (query.work != ADD_SQUARES)
                continue;
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_squares(&narrow, block, at + i);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < squared; lane++)
        add_to_tally(tile.first == 0, &tallies->real.squares, lane,
                     squares_estimate(&narrow, lane, (double)tile.rows));

    bool all_exact = are_exact(&narrow, 0, lanes, tile.rows);
    if (all_exact && tile.first == 0) { /* there is nothing to add them to */
        memcpy(tallies->real.sums.heads, narrow.sums, lanes * sizeof *narrow.sums);
        return;
    }
    for (size_t lane = 0; !all_exact && lane < lanes; lane += STEP) {
        if (!are_exact(&narrow, lane, STEP, tile.rows)) {
            add_again(given, tile, tallies, lane);
            memset(narrow.sums + lane, 0, STEP * sizeof *narrow.sums);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_estimate(&tallies->real.sums, lane, narrow.sums[lane]);
}

/* ---- Lines that one block holds, and that need no tallies ---------------------------------- */

/* Says whether the sum is in doubt. A NaN's is not. */
SHARED uint64_t put_sum(bool is_narrow, uint64_t *sums, struct block block, size_t lane)
{
    const double values[] = {
        value_at(is_narrow, block, 0, lane), value_at(is_narrow, block, 1, lane),
        value_at(is_narrow, block, 2, lane), value_at(is_narrow, block, 3, lane)};
    struct estimate sum = {values[0], 0, 0};
    sum.tail = add_with_error(&sum.head, values[1]);
    estimate_add(&sum, values[2]);
    estimate_add(&sum, values[3]);
    uint64_t bits;
    const bool is_proven = estimate_round(sum, ANYN_F64, &bits);
    const bool has_nan = isunordered(values[0], values[1]) | isunordered(values[2], values[3]);
    sums[lane] = has_nan ? canonical_nan(ANYN_F64) : bits;
    return !(is_proven | has_nan);
}

/* As f64. */
SHARED size_t answer_sums(bool is_narrow, const struct query *query, struct tile tile,
                          double *answers)
{
    struct walk walk = start_walk(is_narrow, query);
    struct reader reader;
    _Alignas(CACHE_LINE) uint64_t sums[BLOCK_BYTES / sizeof(float)];
    for (struct block block; next_values(is_narrow, &block, &walk, &reader, query, &tile, NULL);) {
        uint64_t doubts = 0;
        for (size_t at = 0; at < block.lanes; at += STEP)
            fetch_step(is_narrow, &block, at * walk.size);
#pragma omp simd reduction(| : doubts)
        for (size_t lane = 0; lane < block.lanes; lane++)
            doubts |= put_sum(is_narrow, sums, block, lane);
        if (doubts)
            return block.lane;
        memcpy(answers + block.lane, sums,
               min_u64(block.lanes, tile.lanes - block.lane) * sizeof *sums);
    }
    return tile.lanes;
}

SHARED void add_far_apart(bool is_narrow, const struct query *query, struct tile tile,
                          union tallies *tallies)
{
    if (tile.rows <= MOST_MEASURED_ROWS)
        add_few_rows(is_narrow, query, tile, tallies);
    else
        add_wide(is_narrow, query, tile, tallies);
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    const bool is_narrow = has_narrow_values(query->dtype);
    if (answers)
        return is_narrow ? answer_sums(true, query, *tile, answers)
                         : answer_sums(false, query, *tile, answers);
    if (!is_narrow)
        add_far_apart(false, query, *tile, tallies);
    else if (query->work == ADD_FLOATS && are_habitual(tile->misses))
        add_far_apart(true, query, *tile, tallies);
    else
        add_narrow(query, *tile, tallies);
    return tile->lanes;
}
