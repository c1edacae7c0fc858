/* The sums of each lane of a tile. A row is first decoded, by a short loop for its type, so that
 * the arithmetic is compiled only once. */
#include "axes/cpu_tile.h"
#include "core/slices.h"

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));
typedef float loose_f32 __attribute__((aligned(1), may_alias));
typedef double loose_f64 __attribute__((aligned(1), may_alias));

/* ---- Decoding ------------------------------------------------------------------------------ */

struct decoder {
    _Alignas(CACHE_LINE) float floats[TILE_LANES];
    double doubles[TILE_LANES];
    uint32_t skipped[TILE_LANES];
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
static const loose_f32 *float_row(struct decoder *decoder, const struct query *query,
                                  const void *row, size_t lanes)
{
    const loose_f32 *values = as_floats(query->dtype, decoder->floats, row, lanes);
    if (!query->skip_nan)
        return values;
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++) {
        float value = values[lane];
        decoder->skipped[lane] += value != value;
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
                                   const void *row, size_t lanes)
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
            decoder->skipped[lane] += value != value;
            to[lane] = value == value ? value : 0;
        }
        return to;
    default: break;
    }
    const loose_f32 *values = float_row(decoder, query, row, lanes);
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        to[lane] = values[lane];
    return to;
}

/* ---- Floats, and squares ------------------------------------------------------------------- */

static void clear_estimates(struct estimates *sums, size_t lanes)
{
    memset(sums->heads, 0, lanes * sizeof(double));
    memset(sums->tails, 0, lanes * sizeof(double));
    memset(sums->slacks, 0, lanes * sizeof(double));
}

enum term { VALUES, NARROW_SQUARES, WIDE_SQUARES };

SHARED void add_to_lane(enum term term, struct estimates *sums, size_t lane, double value)
{
    struct estimate sum = lane_estimate(sums, lane);
    if (term == WIDE_SQUARES)
        estimate_add_product(&sum, value, value);
    else
        estimate_add(&sum, term == VALUES ? value : value * value);
    set_lane_estimate(sums, lane, sum);
}

SHARED void add_row(enum term term, struct estimates *sums, const loose_f64 *values, size_t lanes)
{
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_lane(term, sums, lane, values[lane]);
}

static void add_with_errors(const struct query *query, const struct tile *tile,
                            union tally *tallies)
{
    const size_t lanes = tile->lanes;
    const bool squared = query->work == ADD_SQUARES;
    struct decoder decoder;
    struct estimates sums;
    struct estimates squares;
    memset(decoder.skipped, 0, lanes * sizeof *decoder.skipped);
    clear_estimates(&sums, lanes);
    clear_estimates(&squares, squared ? lanes : 0);
    for (size_t row = 0; row < tile->rows; row++) {
        const loose_f64 *values =
            double_row(&decoder, query, fetch_tile_row(tile, row, size_of(query->dtype)), lanes);
        add_row(VALUES, &sums, values, lanes);
        if (squared && has_narrow_values(query->dtype))
            add_row(NARROW_SQUARES, &squares, values, lanes);
        else if (squared)
            add_row(WIDE_SQUARES, &squares, values, lanes);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        tallies[lane].real.sum = lane_estimate(&sums, lane);
        tallies[lane].real.skipped = decoder.skipped[lane];
        if (squared)
            tallies[lane].real.squares = lane_estimate(&squares, lane);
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
    enum { ABREAST = 8 };
    double sums[ABREAST] = {0};
    size_t done = 0;
    for (; done + ABREAST <= count; done += ABREAST)
#pragma omp simd
        for (size_t i = 0; i < ABREAST; i++)
            sums[i] += values[done + i];
    double sum =
        ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
    for (; done < count; done++)
        sum += values[done];
    return sum;
}

/* Floats of up to 32 bits whose magnitudes are close add up exactly in a plain f64. The few lanes
 * around any other are added again. */
static void add_narrow_floats(const struct query *query, const struct tile *tile,
                              union tally *tallies)
{
    enum { REDONE_LANES = 32 };
    const size_t lanes = tile->lanes;
    const size_t size = size_of(query->dtype);
    struct decoder decoder;
    _Alignas(CACHE_LINE) double sums[TILE_LANES];
    _Alignas(CACHE_LINE) uint32_t largest[TILE_LANES];
    _Alignas(CACHE_LINE) uint32_t negated_smallest[TILE_LANES];
    memset(decoder.skipped, 0, lanes * sizeof *decoder.skipped);
    memset(sums, 0, lanes * sizeof *sums);
    memset(largest, 0, lanes * sizeof *largest);
    memset(negated_smallest, 0, lanes * sizeof *negated_smallest);
    for (size_t row = 0; row < tile->rows; row++) {
        const loose_f32 *values =
            float_row(&decoder, query, fetch_tile_row(tile, row, size), lanes);
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            sums[lane] += values[lane];
            note_magnitude(&largest[lane], &negated_smallest[lane], values[lane]);
        }
    }
    int widest = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        int span = span_of(largest[lane], negated_smallest[lane]);
        widest = span > widest ? span : widest;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        tallies[lane].real.sum = (struct estimate){sums[lane], 0, 0};
        tallies[lane].real.skipped = decoder.skipped[lane];
    }
    for (size_t lane = 0; !adds_exactly(widest, tile->rows) && lane < lanes; lane++) {
        if (adds_exactly(span_of(largest[lane], negated_smallest[lane]), tile->rows))
            continue;
        struct tile part = {.data = tile->data + lane * size,
                            .pitch = tile->pitch,
                            .rows = tile->rows,
                            .lanes = min_u64(REDONE_LANES, lanes - lane)};
        add_with_errors(query, &part, tallies + lane);
        lane += part.lanes - 1;
    }
}

/* The same for runs. A sum that is exact is so in any order. */
static void add_narrow_runs(const struct query *query, const struct tile *tile,
                            union tally *tallies)
{
    const size_t length = tile->rows;
    _Alignas(CACHE_LINE) float decoded[TILE_LANES];
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        const loose_f32 *values =
            as_floats(query->dtype, decoded, fetch_run(tile, lane, size_of(query->dtype)), length);
        uint32_t largest = 0;
        uint32_t negated_smallest = 0;
        for (size_t i = 0; i < length; i++)
            note_magnitude(&largest, &negated_smallest, values[i]);
        struct estimate sum = {0, 0, 0};
        if (adds_exactly(span_of(largest, negated_smallest), length)) {
            sum.head = plain_sum(values, length);
        } else {
            for (size_t i = 0; i < length; i++)
                estimate_add(&sum, values[i]);
        }
        tallies[lane].real.sum = sum;
        tallies[lane].real.skipped = 0;
    }
}

/* ---- Integers ------------------------------------------------------------------------------ */

static void add_narrow_integers(const struct query *query, const struct tile *tile,
                                union tally *tallies)
{
    _Static_assert(16 + LOG2_TILE_ROWS <= 24, "an f32 must hold the sum exactly");
    const size_t lanes = tile->lanes;
    _Alignas(CACHE_LINE) float decoded[TILE_LANES];
    _Alignas(CACHE_LINE) float sums[TILE_LANES];
    memset(sums, 0, lanes * sizeof *sums);
    for (size_t row = 0; row < tile->rows; row++) {
        const loose_f32 *values = as_floats(
            query->dtype, decoded, fetch_tile_row(tile, row, size_of(query->dtype)), lanes);
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++)
            sums[lane] += values[lane];
    }
    for (size_t lane = 0; lane < lanes; lane++)
        tallies[lane].integer = halves_of((int32_t)sums[lane]);
}

/* A signed element is made unsigned by a bias, which comes off at the end. */
SHARED void add_wide_integers(size_t size, const struct query *query, const struct tile *tile,
                              union tally *tallies)
{
    const size_t lanes = tile->lanes;
    const uint64_t bias = is_signed_integer(query->dtype) ? sign_bit(query->dtype) : 0;
    _Alignas(CACHE_LINE) uint64_t lows[TILE_LANES];
    _Alignas(CACHE_LINE) uint64_t highs[TILE_LANES];
    memset(lows, 0, lanes * sizeof *lows);
    memset(highs, 0, lanes * sizeof *highs);
    for (size_t row = 0; row < tile->rows; row++) {
        const void *start = fetch_tile_row(tile, row, size);
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t bits = bias ^ (size == 4 ? ((const loose_u32 *)start)[lane]
                                              : ((const loose_u64 *)start)[lane]);
            lows[lane] += bits & UINT32_MAX;
            if (size == 8)
                highs[lane] += bits >> 32;
        }
    }
    for (size_t lane = 0; lane < lanes; lane++)
        tallies[lane].integer =
            halves_of(((int128)highs[lane] << 32) + lows[lane] - (int128)bias * tile->rows);
}

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tally *tallies)
{
    if (tile->runs)
        add_narrow_runs(query, tile, tallies);
    else if (query->work == ADD_SQUARES || query->dtype == ANYN_F64)
        add_with_errors(query, tile, tallies);
    else if (query->work == ADD_FLOATS)
        add_narrow_floats(query, tile, tallies);
    else if (size_of(query->dtype) < 4)
        add_narrow_integers(query, tile, tallies);
    else if (size_of(query->dtype) == 4)
        add_wide_integers(4, query, tile, tallies);
    else
        add_wide_integers(8, query, tile, tallies);
}
