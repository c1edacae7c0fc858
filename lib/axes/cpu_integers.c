/* The sums of each lane of a tile of integers, for one size of element. A signed one is made
 * unsigned by a bias, which comes off at the end. */
#include "axes/cpu_blocks.h"
#include "axes/score.h"

enum { STEP = CACHE_LINE / DTYPE_BYTES };

/* Holds the sum of a tile's rows; or for 64 bits, that of their low or high halves. */
#if DTYPE_BYTES == 1
typedef uint16_t partial_sum;
#elif DTYPE_BYTES == 2
typedef uint32_t partial_sum;
#else
typedef uint64_t partial_sum;
#endif

SHARED element biased(const struct scoring *scoring, element bits)
{
    return counted_as(scoring, bits) ^ (element)scoring->flip_positive;
}

SHARED void add_in_parts(partial_sum *low, partial_sum *high, element bits)
{
    *low += DTYPE_BYTES == 8 ? (uint32_t)bits : bits;
    if (DTYPE_BYTES == 8)
        *high += (uint64_t)bits >> 32;
}

/* Of two words, since a loop over 128-bit integers would not be vectorised. */
SHARED void add_to_total(union tallies *tallies, size_t lane, uint64_t low, uint64_t high,
                         int128 biases)
{
    const anyn_int128 offset = halves_of(-biases);
    uint64_t sum = low + offset.low;
    uint64_t above = (uint64_t)((int64_t)sum >> 63);
    if (DTYPE_BYTES == 8) { /* the biases are multiples of 2^63 */
        const uint64_t upper = high + (low >> 32) + (offset.low >> 32);
        sum = upper << 32 | (uint32_t)low;
        above = (upper >> 32) + (uint64_t)offset.high;
    }
    const uint64_t total = tallies->words[0][lane] + sum;
    tallies->words[0][lane] = total;
    tallies->words[1][lane] += above + (total < sum);
}

static void add_runs(struct scoring scoring, struct tile tile, union tallies *tallies)
{
    enum { STRETCH = 256 }; /* so many bytes fit a partial sum */
    for (size_t lane = 0; lane < tile.lanes; lane++) {
        const loose_element *run = (const void *)(tile.data + tile.runs[lane]);
        for (size_t start = 0; start < tile.rows; start += STRETCH) {
            const size_t count = min_u64(STRETCH, tile.rows - start);
            partial_sum low = 0;
            partial_sum high = 0;
            for (size_t at = 0; at < count; at += STEP)
                prefetch((uintptr_t)(run + start + at) + tile.ahead);
            for (size_t at = 0; at < count; at++)
                add_in_parts(&low, &high, biased(&scoring, run[start + at]));
            add_to_total(tallies, lane, low, high, (int128)scoring.flip_positive * count);
        }
    }
}

struct columns {
    _Alignas(CACHE_LINE) partial_sum lows[TILE_LANES + CACHE_LINE], highs[TILE_LANES];
};

SHARED void add_lane(const struct scoring *scoring, struct columns *columns, struct block block,
                     size_t lane)
{
    partial_sum low = 0;
    partial_sum high = 0;
    for (int i = 0; i < BLOCK_ROWS; i++)
        add_in_parts(&low, &high, biased(scoring, ((const loose_element *)block.rows[i])[lane]));
    columns->lows[block.lane + lane] += low;
    if (DTYPE_BYTES == 8)
        columns->highs[block.lane + lane] += high;
}

static void add_rows(struct scoring scoring, struct tile tile, union tallies *tallies)
{
    struct columns columns;
    memset(columns.lows, 0, padded_lanes(tile.lanes, STEP) * sizeof(partial_sum));
    if (DTYPE_BYTES == 8)
        memset(columns.highs, 0, padded_lanes(tile.lanes, STEP) * sizeof(partial_sum));
    struct walk walk = {DTYPE_BYTES, STEP, BLOCK_BYTES / DTYPE_BYTES, true, 0, 0};
    struct padded_steps padded;
    for (struct block block; next_block(&block, &walk, &tile, &padded);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_ahead(&block, at * DTYPE_BYTES);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_lane(&scoring, &columns, block, at + i);
        }
    }
    const int128 biases = (int128)scoring.flip_positive * padded_lanes(tile.rows, BLOCK_ROWS);
#pragma omp simd
    for (size_t lane = 0; lane < tile.lanes; lane++)
        add_to_total(tallies, lane, columns.lows[lane], DTYPE_BYTES == 8 ? columns.highs[lane] : 0,
                     biases);
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    (void)answers;
    (tile->runs ? add_runs : add_rows)(query->scoring, *tile, tallies);
    return tile->lanes;
}
