/* The sums of each lane of a tile. A block is first decoded, by a short loop for its type, so that
 * the arithmetic is compiled only once. */
#include "axes/cpu_tile.h"
#include "core/slices.h"

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));
typedef float loose_f32 __attribute__((aligned(1), may_alias));
typedef double loose_f64 __attribute__((aligned(1), may_alias));

/* ---- Decoding ------------------------------------------------------------------------------ */

/* For one row of a block. */
struct decoder {
    _Alignas(CACHE_LINE) float floats[BLOCK_BYTES];
    double doubles[BLOCK_BYTES];
};

SHARED const loose_f32 *decode_narrow(anyn_dtype dtype, float *to, const void *row, size_t lanes)
{
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        to[lane] = narrow_value(dtype, size_of(dtype) == 1 ? ((const uint8_t *)row)[lane]
                                                           : ((const loose_u16 *)row)[lane]);
    return to;
}

static const loose_f32 *as_floats(anyn_dtype dtype, float *to, const void *row, size_t lanes)
{
    switch (dtype) {
    case ANYN_BOOL: return decode_narrow(ANYN_BOOL, to, row, lanes);
    case ANYN_U8: return decode_narrow(ANYN_U8, to, row, lanes);
    case ANYN_I8: return decode_narrow(ANYN_I8, to, row, lanes);
    case ANYN_U16: return decode_narrow(ANYN_U16, to, row, lanes);
    case ANYN_I16: return decode_narrow(ANYN_I16, to, row, lanes);
    case ANYN_F16: return decode_narrow(ANYN_F16, to, row, lanes);
    case ANYN_BF16: return decode_narrow(ANYN_BF16, to, row, lanes);
    case ANYN_F8_E4M3: return decode_narrow(ANYN_F8_E4M3, to, row, lanes);
    case ANYN_F8_E5M2: return decode_narrow(ANYN_F8_E5M2, to, row, lanes);
    default: return row;
    }
}

/* NaNs that are to be skipped are counted, and become zeros. */
SHARED const loose_f32 *float_row(struct decoder *decoder, const struct query *query,
                                  const void *row, size_t lanes, uint64_t *skipped)
{
    if (query->dtype == ANYN_F32 && !query->skip_nan)
        return row;
    const loose_f32 *values = as_floats(query->dtype, decoder->floats, row, lanes);
    if (!query->skip_nan)
        return values;
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++) {
        float value = values[lane];
        skipped[lane] += value != value;
        decoder->floats[lane] = value == value ? value : 0;
    }
    return decoder->floats;
}

SHARED const loose_f64 *decode_wide(anyn_dtype dtype, double *to, const void *row, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane++)
        to[lane] = wide_integer_value(dtype, element_at(dtype, row, lane));
    return to;
}

static const loose_f64 *double_row(struct decoder *decoder, const struct query *query,
                                   const void *row, size_t lanes, uint64_t *skipped)
{
    double *to = decoder->doubles;
    switch (query->dtype) {
    case ANYN_U32: return decode_wide(ANYN_U32, to, row, lanes);
    case ANYN_I32: return decode_wide(ANYN_I32, to, row, lanes);
    case ANYN_U64: return decode_wide(ANYN_U64, to, row, lanes);
    case ANYN_I64: return decode_wide(ANYN_I64, to, row, lanes);
    case ANYN_F64:
        if (!query->skip_nan)
            return row;
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            double value = ((const loose_f64 *)row)[lane];
            skipped[lane] += value != value;
            to[lane] = value == value ? value : 0;
        }
        return to;
    default: break;
    }
    const loose_f32 *values = float_row(decoder, query, row, lanes, skipped);
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        to[lane] = values[lane];
    return to;
}

/* ---- Floats, and squares ------------------------------------------------------------------- */

enum term { VALUES, NARROW_SQUARES, WIDE_SQUARES };

SHARED void add_to_lane(enum term term, struct estimates *sums, struct block block, size_t lane)
{
    struct estimate sum = lane_estimate(sums, block.lane + lane);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++) {
        double value = ((const loose_f64 *)block.rows[i])[lane];
        if (term == WIDE_SQUARES)
            estimate_add_product(&sum, value, value);
        else
            estimate_add(&sum, term == VALUES ? value : value * value);
    }
    set_lane_estimate(sums, block.lane + lane, sum);
}

SHARED void add_block(enum term term, struct estimates *sums, struct block block)
{
#pragma omp simd
    for (size_t lane = 0; lane < block.lanes; lane++)
        add_to_lane(term, sums, block, lane);
}

/* The tile's first lane has the tally `first`. Skipped NaNs are counted into `skipped`. */
static void add_with_errors(const struct query *query, struct tile tile, union tallies *tallies,
                            size_t first, uint64_t *skipped)
{
    const bool squared = query->work == ADD_SQUARES;
    const size_t size = size_of(query->dtype);
    struct decoder decoders[BLOCK_ROWS];
    for (struct block block = {0}; next_block(&block, &tile, size, true);) {
        struct block values = {.lane = first + block.lane, .lanes = block.lanes};
        for (int i = 0; i < BLOCK_ROWS; i++)
            values.rows[i] =
                double_row(&decoders[i], query, block.rows[i], block.lanes, skipped + block.lane);
        add_block(VALUES, &tallies->real.sums, values);
        if (squared && has_narrow_values(query->dtype))
            add_block(NARROW_SQUARES, &tallies->real.squares, values);
        else if (squared)
            add_block(WIDE_SQUARES, &tallies->real.squares, values);
    }
}

/* Negated, the smallest magnitude other than zero is the highest. */
SHARED void note_magnitude(uint32_t *largest, uint32_t *negated_smallest, float value)
{
    uint32_t magnitude = f32_bits(value) & INT32_MAX;
    uint32_t high = *largest;
    uint32_t low = *negated_smallest;
    *largest = magnitude > high ? magnitude : high;
    *negated_smallest = -magnitude > low ? -magnitude : low;
}

SHARED int span_of(uint32_t largest, uint32_t negated_smallest)
{
    return batch_span(ANYN_F32, largest, -negated_smallest);
}

SHARED bool adds_exactly(int span, size_t count)
{
    return span + highest_bit(2 * count - 1) <= fraction_bits(ANYN_F64) + 1;
}

SHARED double plain_sum(const loose_f32 *values, size_t count)
{
    enum { ABREAST = 16 };
    double sums[ABREAST] = {0};
    size_t done = 0;
    for (; done + ABREAST <= count; done += ABREAST)
#pragma omp simd
        for (size_t i = 0; i < ABREAST; i++)
            sums[i] += values[done + i];
    for (size_t i = 0; i < ABREAST / 4; i++)
        sums[i] = (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; done < count; done++)
        sum += values[done];
    return sum;
}

struct plain_sums {
    _Alignas(CACHE_LINE) double sums[LANE_ROOM];
    uint32_t largest[TILE_LANES + CACHE_LINE], negated_smallest[TILE_LANES];
};

SHARED void add_plainly(struct plain_sums *plain, struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    float values[] = {
        ((const loose_f32 *)block.rows[0])[lane], ((const loose_f32 *)block.rows[1])[lane],
        ((const loose_f32 *)block.rows[2])[lane], ((const loose_f32 *)block.rows[3])[lane]};
    uint32_t largest = plain->largest[at];
    uint32_t negated_smallest = plain->negated_smallest[at];
    for (int i = 0; i < BLOCK_ROWS; i++)
        note_magnitude(&largest, &negated_smallest, values[i]);
    plain->sums[at] += ((double)values[0] + values[1]) + ((double)values[2] + values[3]);
    plain->largest[at] = largest;
    plain->negated_smallest[at] = negated_smallest;
}

SHARED void add_to_estimate(struct estimates *sums, size_t lane, double value)
{
    struct estimate sum = lane_estimate(sums, lane);
    estimate_add(&sum, value);
    set_lane_estimate(sums, lane, sum);
}

/* Floats of up to 32 bits whose magnitudes are close add up exactly in a plain f64. The few lanes
 * around any other are added again. */
static void add_narrow_floats(const struct query *given, struct tile tile, union tallies *tallies)
{
    enum { REDONE_LANES = 32 };
    const struct query query = *given;
    const size_t size = size_of(query.dtype);
    struct decoder decoders[BLOCK_ROWS];
    struct plain_sums plain;
    memset(plain.sums, 0, tile.lanes * sizeof *plain.sums);
    memset(plain.largest, 0, tile.lanes * sizeof *plain.largest);
    memset(plain.negated_smallest, 0, tile.lanes * sizeof *plain.negated_smallest);
    for (struct block block = {0}; next_block(&block, &tile, size, true);) {
        for (int i = 0; i < BLOCK_ROWS; i++)
            block.rows[i] = float_row(&decoders[i], &query, block.rows[i], block.lanes,
                                      tallies->real.skipped + block.lane);
#pragma omp simd
        for (size_t lane = 0; lane < block.lanes; lane++)
            add_plainly(&plain, block, lane);
    }

    int widest = 0;
    for (size_t lane = 0; lane < tile.lanes; lane++) {
        int span = span_of(plain.largest[lane], plain.negated_smallest[lane]);
        widest = span > widest ? span : widest;
    }
    if (tile.first == 0 && adds_exactly(widest, tile.rows)) { /* there is nothing to add them to */
        memcpy(tallies->real.sums.heads, plain.sums, tile.lanes * sizeof *plain.sums);
        return;
    }
    for (size_t lane = 0; !adds_exactly(widest, tile.rows) && lane < tile.lanes; lane++) {
        if (adds_exactly(span_of(plain.largest[lane], plain.negated_smallest[lane]), tile.rows))
            continue;
        uint64_t counted_already[REDONE_LANES] = {0};
        struct tile part = {.data = tile.data + lane * size,
                            .pitch = tile.pitch,
                            .rows = tile.rows,
                            .lanes = min_u64(REDONE_LANES, tile.lanes - lane)};
        add_with_errors(given, part, tallies, lane, counted_already);
        memset(plain.sums + lane, 0, part.lanes * sizeof *plain.sums);
        lane += part.lanes - 1;
    }
#pragma omp simd
    for (size_t lane = 0; lane < tile.lanes; lane++)
        add_to_estimate(&tallies->real.sums, lane, plain.sums[lane]);
}

/* The same for a part of a run. A sum that is exact is so in any order. */
SHARED void add_stretch(struct estimate *sum, const loose_f32 *values, size_t count)
{
    uint32_t largest = 0;
    uint32_t negated_smallest = 0;
    for (size_t i = 0; i < count; i++)
        note_magnitude(&largest, &negated_smallest, values[i]);
    if (adds_exactly(span_of(largest, negated_smallest), count)) {
        estimate_add(sum, plain_sum(values, count));
    } else {
        for (size_t i = 0; i < count; i++)
            estimate_add(sum, values[i]);
    }
}

static void add_narrow_runs(const struct query *query, const struct tile *tile,
                            union tallies *tallies)
{
    const size_t size = size_of(query->dtype);
    _Alignas(CACHE_LINE) float decoded[STRETCH];
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        struct estimate sum = lane_estimate(&tallies->real.sums, lane);
        for (size_t at = 0; at < tile->rows; at += STRETCH) {
            size_t count = min_u64(STRETCH, tile->rows - at);
            const char *start =
                fetch(tile->data + tile->runs[lane] + at * size, count * size, tile->ahead);
            add_stretch(&sum, as_floats(query->dtype, decoded, start, count), count);
        }
        set_lane_estimate(&tallies->real.sums, lane, sum);
    }
}

/* ---- Integers ------------------------------------------------------------------------------ */

/* What a tile's rows add up to. Elements of 8 and 16 bits need only `narrow`. */
struct columns {
    _Alignas(CACHE_LINE) uint32_t narrow[TILE_LANES];
    uint64_t lows[LANE_ROOM], highs[LANE_ROOM];
};

SHARED void add_integer_lane(size_t size, struct columns *columns, struct block block, size_t lane,
                             uint64_t bias, uint8_t highest_byte)
{
    uint16_t bytes = 0;
    uint32_t narrow = 0;
    uint64_t low = 0;
    uint64_t high = 0;
    for (int i = 0; i < BLOCK_ROWS; i++) {
        if (size == 1) {
            uint8_t byte = ((const uint8_t *)block.rows[i])[lane] ^ (uint8_t)bias;
            bytes += byte < highest_byte ? byte : highest_byte;
        } else if (size == 2) {
            narrow += (uint16_t)(((const loose_u16 *)block.rows[i])[lane] ^ (uint16_t)bias);
        } else if (size == 4) {
            low += ((const loose_u32 *)block.rows[i])[lane] ^ (uint32_t)bias;
        } else {
            uint64_t bits = ((const loose_u64 *)block.rows[i])[lane] ^ bias;
            low += bits & UINT32_MAX;
            high += bits >> 32;
        }
    }
    if (size < 4)
        columns->narrow[block.lane + lane] += narrow + bytes;
    else
        columns->lows[block.lane + lane] += low;
    if (size == 8)
        columns->highs[block.lane + lane] += high;
}

/* A signed element is made unsigned by a bias, which comes off at the end. */
SHARED void add_integers(size_t size, const struct query *query, struct tile tile,
                         union tallies *tallies)
{
    const uint64_t bias = query->scoring.flip_positive;
    const uint8_t highest_byte = (uint8_t)query->scoring.highest_bits;
    struct columns columns;
    memset(columns.narrow, 0, size < 4 ? tile.lanes * sizeof *columns.narrow : 0);
    memset(columns.lows, 0, size >= 4 ? tile.lanes * sizeof *columns.lows : 0);
    memset(columns.highs, 0, size == 8 ? tile.lanes * sizeof *columns.highs : 0);
    for (struct block block = {0}; next_block(&block, &tile, size, true);)
#pragma omp simd
        for (size_t lane = 0; lane < block.lanes; lane++)
            add_integer_lane(size, &columns, block, lane, bias, highest_byte);

    const int128 biases = (int128)bias * divide_up(tile.rows, BLOCK_ROWS) * BLOCK_ROWS;
    for (size_t lane = 0; lane < tile.lanes; lane++) {
        uint64_t low = size < 4 ? columns.narrow[lane] : columns.lows[lane];
        int128 sum = size < 8 ? (int64_t)(low - (uint64_t)biases)
                              : ((int128)columns.highs[lane] << 32) + low - biases;
        uint64_t total = tallies->words[0][lane] + (uint64_t)sum;
        tallies->words[0][lane] = total;
        tallies->words[1][lane] += (uint64_t)(sum >> 64) + (total < (uint64_t)sum);
    }
}

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    const int size = size_of(query->dtype);
    if (tile->runs)
        add_narrow_runs(query, tile, tallies);
    else if (query->work == ADD_SQUARES || query->dtype == ANYN_F64)
        add_with_errors(query, *tile, tallies, 0, tallies->real.skipped);
    else if (query->work == ADD_FLOATS)
        add_narrow_floats(query, *tile, tallies);
    else if (size == 1)
        add_integers(1, query, *tile, tallies);
    else if (size == 2)
        add_integers(2, query, *tile, tallies);
    else if (size == 4)
        add_integers(4, query, *tile, tallies);
    else
        add_integers(8, query, *tile, tallies);
}
