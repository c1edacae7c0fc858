/* The sums of each lane of a tile of floats, where cpu_plain.c does not do. */
#include "axes/cpu_narrow.h"

/* ---- Sums of f64 that measure their errors ------------------------------------------------- */

static void add_few_rows(const struct query *query, struct tile tile, union tallies *tallies)
{
    struct walk walk = start_walk(false, query);
    struct reader reader;
    for (struct block block;
         next_values(false, &block, &walk, &reader, query, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(false, &block, at * walk.size);
            add_measuring(false, &tallies->real.sums, block, at);
        }
    }
}

/* ---- Sums of f64, with plain tails -------------------------------------------------------- */

struct wide_sums {
    _Alignas(CACHE_LINE) double heads[LANE_ROOM];
    double tails[LANE_ROOM], largest[LANE_ROOM];
    double below_smallest[LANE_ROOM]; /* zeros aside */
};

SHARED void add_widely(struct wide_sums *wide, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    double head = wide->heads[at];
    double tail = wide->tails[at];
    double largest = wide->largest[at];
    double smallest = wide->below_smallest[at];
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++) {
        const double value = value_at(false, block, i, lane);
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

static void add_wide(const struct query *given, struct tile tile, union tallies *tallies)
{
    const struct query query = *given;
    const size_t lanes = padded_lanes(tile.lanes, STEP);
    struct walk walk = start_walk(false, &query);
    struct reader reader;
    struct wide_sums wide;
    for (size_t lane = 0; lane < lanes; lane++) {
        wide.heads[lane] = wide.tails[lane] = wide.largest[lane] = 0;
        wide.below_smallest[lane] = INFINITY;
    }
    for (struct block block;
         next_values(false, &block, &walk, &reader, given, &tile, tallies->real.skipped);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_step(false, &block, at * walk.size);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_widely(&wide, block, at + i);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_tally(tile.first == 0, &tallies->real.sums, lane,
                     wide_estimate(&wide, lane, (double)tile.rows));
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

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    const bool is_narrow = has_narrow_values(query->dtype);
    if (answers)
        return is_narrow ? answer_sums(true, query, *tile, answers)
                         : answer_sums(false, query, *tile, answers);
    if (is_narrow)
        add_narrow(query, *tile, tallies);
    else
        (tile->rows <= MOST_MEASURED_ROWS ? add_few_rows : add_wide)(query, *tile, tallies);
    return tile->lanes;
}
