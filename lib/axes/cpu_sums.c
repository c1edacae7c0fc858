/* The sums of each lane of a tile of floats, and the squares of types of up to 4 bytes. */
#include "axes/cpu_blocks.h"
#include "axes/cpu_decode.h"
#include "axes/cpu_magnitudes.h"

enum { STEP = FLOAT_STEP };

/* A block's rows fit this once they are decoded. */
union decoded {
    _Alignas(CACHE_LINE) float floats[BLOCK_ROWS][BLOCK_BYTES / sizeof(float)];
    double doubles[BLOCK_ROWS][BLOCK_BYTES / sizeof(double)];
};

struct reader {
    struct padded_steps padded;
    union decoded decoded;
};

static void decode_rows(const void **rows, union decoded *to, anyn_dtype dtype, size_t lanes,
                        uint64_t *skipped)
{
    for (int i = 0; i < BLOCK_ROWS; i++) {
        if (has_narrow_values(dtype))
            rows[i] = float_row(to->floats[i], dtype, rows[i], lanes, skipped);
        else
            rows[i] = double_row(to->doubles[i], dtype, rows[i], lanes, skipped);
    }
}

SHARED struct walk start_walk(bool is_narrow, const struct query *query)
{
    size_t most = BLOCK_BYTES / (is_narrow ? sizeof(float) : sizeof(double));
    return (struct walk){size_of(query->dtype), STEP, most, true, 0, 0};
}

/* A block of f32 if the values are narrow, or else of f64. */
SHARED bool next_values(bool is_narrow, struct block *block, struct walk *walk,
                        struct reader *reader, const struct query *query, const struct tile *tile,
                        uint64_t *skipped)
{
    if (!next_block(block, walk, tile, &reader->padded))
        return false;
    if (query->dtype == (is_narrow ? ANYN_F32 : ANYN_F64) && !query->skip_nan)
        return true;
    const void *rows[BLOCK_ROWS];
    memcpy(rows, block->rows, sizeof rows);
    decode_rows(rows, &reader->decoded, query->dtype, block->lanes,
                query->skip_nan ? skipped + block->lane : NULL);
    memcpy(block->rows, rows, sizeof rows);
    return true;
}

SHARED double value_at(bool is_narrow, struct block block, int row, size_t lane)
{
    return is_narrow ? ((const loose_f32 *)block.rows[row])[lane]
                     : ((const loose_f64 *)block.rows[row])[lane];
}

/* ---- Sums that keep their errors ----------------------------------------------------------- */

SHARED void add_to_lane(bool is_narrow, bool squared, struct estimates *sums, struct block block,
                        size_t lane)
{
    struct estimate sum = lane_estimate(sums, block.lane + lane);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++) {
        double value = value_at(is_narrow, block, i, lane);
        if (squared && !is_narrow)
            estimate_add_product(&sum, value, value);
        else
            estimate_add(&sum, squared ? value * value : value);
    }
    set_lane_estimate(sums, block.lane + lane, sum);
}

SHARED void add_step(bool is_narrow, bool squared, struct estimates *sums, struct block block,
                     size_t at)
{
#pragma omp simd
    for (size_t i = 0; i < STEP; i++)
        add_to_lane(is_narrow, squared, sums, block, at + i);
}

/* From f32, a step's values come in one cache line; from f64, in two. */
SHARED void fetch_step(bool is_narrow, const struct block *block, size_t offset)
{
    fetch_ahead(block, offset);
    if (!is_narrow)
        fetch_ahead(block, offset + CACHE_LINE);
}

static void add_wide(const struct query *given, struct tile tile, union tallies *tallies)
{
    const struct query query = *given;
    struct walk walk = start_walk(false, &query);
    struct reader reader;
    for (struct block block;
         next_values(false, &block, &walk, &reader, given, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(false, &block, at * walk.size);
            add_step(false, false, &tallies->real.sums, block, at);
            if (query.work == ADD_SQUARES)
                add_step(false, true, &tallies->real.squares, block, at);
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
        add_step(true, false, &tallies->real.sums, block, 0);
    }
}

/* ---- Plain sums of narrow values ----------------------------------------------------------- */

struct plain_sums {
    _Alignas(CACHE_LINE) double sums[LANE_ROOM];
    uint32_t largest[TILE_LANES + CACHE_LINE], negated_smallest[TILE_LANES];
};

SHARED double sum_plainly(struct block block, size_t lane, uint32_t *largest,
                          uint32_t *negated_smallest)
{
    for (int i = 0; i < BLOCK_ROWS; i++)
        note_magnitude(largest, negated_smallest, ((const loose_f32 *)block.rows[i])[lane]);
    return (value_at(true, block, 0, lane) + value_at(true, block, 1, lane)) +
           (value_at(true, block, 2, lane) + value_at(true, block, 3, lane));
}

SHARED void add_plainly(struct plain_sums *plain, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    uint32_t largest = plain->largest[at];
    uint32_t negated_smallest = plain->negated_smallest[at];
    plain->sums[at] += sum_plainly(block, lane, &largest, &negated_smallest);
    plain->largest[at] = largest;
    plain->negated_smallest[at] = negated_smallest;
}

/* A sum with a NaN or an infinity is as exact as it can be. */
SHARED bool are_exact(const struct plain_sums *plain, size_t first, size_t lanes, size_t rows)
{
    uint32_t inexact = 0;
#pragma GCC unroll 1
    for (size_t lane = first; lane < first + lanes; lane++)
        inexact |= !adds_exactly(plain->largest[lane], plain->negated_smallest[lane], rows) &
                   (plain->largest[lane] < (uint32_t)lowest_nonfinite(ANYN_F32));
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
    struct plain_sums plain;
    memset(plain.sums, 0, lanes * sizeof *plain.sums);
    memset(plain.largest, 0, lanes * sizeof *plain.largest);
    memset(plain.negated_smallest, 0, lanes * sizeof *plain.negated_smallest);
    for (struct block block;
         next_values(true, &block, &walk, &reader, given, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(true, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_plainly(&plain, block, at + i);
            if (query.work == ADD_SQUARES)
                add_step(true, true, &tallies->real.squares, block, at);
        }
    }

    bool all_exact = are_exact(&plain, 0, lanes, tile.rows);
    if (all_exact && tile.first == 0) { /* there is nothing to add them to */
        memcpy(tallies->real.sums.heads, plain.sums, lanes * sizeof *plain.sums);
        return;
    }
    for (size_t lane = 0; !all_exact && lane < lanes; lane += STEP) {
        if (!are_exact(&plain, lane, STEP, tile.rows)) {
            add_again(given, tile, tallies, lane);
            memset(plain.sums + lane, 0, STEP * sizeof *plain.sums);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_estimate(&tallies->real.sums, lane, plain.sums[lane]);
}

/* ---- Lines that one block holds, and that need no tallies ---------------------------------- */

/* The sum, rounded to an f64 if the values are wide; or an infinity, if it is not sure. */
SHARED double whole_sum(bool is_narrow, struct block block, size_t lane)
{
    const double nan = f64_from_bits(canonical_nan(ANYN_F64));
    if (is_narrow) {
        uint32_t largest = 0;
        uint32_t negated_smallest = 0;
        double sum = sum_plainly(block, lane, &largest, &negated_smallest);
        double doubt = adds_exactly(largest, negated_smallest, BLOCK_ROWS) ? 0 : INFINITY;
        return sum != sum ? nan : fabs(sum) < INFINITY ? sum + doubt : INFINITY;
    }
    const double values[] = {value_at(false, block, 0, lane), value_at(false, block, 1, lane),
                             value_at(false, block, 2, lane), value_at(false, block, 3, lane)};
    struct estimate sum = {values[0], 0, 0};
    sum.tail = add_with_error(&sum.head, values[1]);
    estimate_add(&sum, values[2]);
    estimate_add(&sum, values[3]);
    const double sure = sum.slack == 0 ? sum.head + sum.tail : INFINITY;
    return isunordered(values[0], values[1]) | isunordered(values[2], values[3]) ? nan : sure;
}

SHARED size_t answer_sums(bool is_narrow, const struct query *query, struct tile tile,
                          void *answers)
{
    struct walk walk = start_walk(is_narrow, query);
    struct reader reader;
    _Alignas(CACHE_LINE) double sums[BLOCK_BYTES / sizeof(float)];
    for (struct block block; next_values(is_narrow, &block, &walk, &reader, query, &tile, NULL);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(is_narrow, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                sums[at + i] = whole_sum(is_narrow, block, at + i);
        }
        const size_t lanes = min_u64(block.lanes, tile.lanes - block.lane);
        uint64_t unsure = 0;
        for (size_t i = 0; i < block.lanes; i++)
            unsure |= fabs(sums[i]) == INFINITY;
        if (unsure)
            return block.lane;
        if (query->out_dtype == ANYN_F64)
            memcpy((double *)answers + block.lane, sums, lanes * sizeof *sums);
        for (size_t i = 0; query->out_dtype == ANYN_F32 && i < lanes; i++)
            ((float *)answers)[block.lane + i] = (float)sums[i];
    }
    return tile.lanes;
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    const bool is_narrow = has_narrow_values(query->dtype);
    if (answers)
        return is_narrow ? answer_sums(true, query, *tile, answers)
                         : answer_sums(false, query, *tile, answers);
    (is_narrow ? add_narrow : add_wide)(query, *tile, tallies);
    return tile->lanes;
}
