/* The sums and squares of each lane of a tile, of types that an f32 does not hold. Those of 8 bytes
 * are taken about the lanes' centres. Their bound cannot prove a tie, but a second look can. */
#include "axes/centre.h"
#include "axes/cpu_blocks.h"
#include "axes/cpu_decode.h"
#include "axes/cpu_tails.h"

enum { STEP = FLOAT_STEP };

/* Of one tile's deviations. Integers of 4 bytes lose nothing, so their largest is left at zero. */
struct moments {
    _Alignas(CACHE_LINE) double sum_heads[LANE_ROOM];
    double sum_tails[LANE_ROOM], square_heads[LANE_ROOM], square_tails[LANE_ROOM];
    double largest[LANE_ROOM];
};

SHARED void clear_moments(struct moments *moments, size_t lanes)
{
    memset(moments->sum_heads, 0, lanes * sizeof(double));
    memset(moments->sum_tails, 0, lanes * sizeof(double));
    memset(moments->square_heads, 0, lanes * sizeof(double));
    memset(moments->square_tails, 0, lanes * sizeof(double));
    memset(moments->largest, 0, lanes * sizeof(double));
}

/* Each has a loop of its own. */
struct kind {
    anyn_dtype dtype;
    bool is_centred, skip_nan;
};

/* Each half is laid in the fraction of a power of two, since AVX2 converts no such integer. The
 * powers cancel in a difference, as does the flipped sign. */
SHARED double raised_high_half(anyn_dtype dtype, uint64_t bits)
{
    return f64_from_bits((bits ^ (dtype == ANYN_I64 ? sign_bit(dtype) : 0)) >> 32 |
                         f64_bits(0x1p84));
}

SHARED double raised_low_half(uint64_t bits)
{
    return f64_from_bits((bits & UINT32_MAX) | f64_bits(0x1p52));
}

SHARED struct split deviation_of(struct kind kind, uint64_t centre, uint64_t bits)
{
    if (kind.dtype == ANYN_I32)
        return (struct split){(int32_t)bits, 0};
    if (kind.dtype == ANYN_U32)
        return (struct split){raised_low_half(bits) - 0x1p52, 0};
    if (!kind.is_centred)
        return (struct split){f64_from_bits(bits), 0};
    if (kind.dtype == ANYN_F64)
        return deviation_from(ANYN_F64, centre,
                              is_skipped(ANYN_F64, kind.skip_nan, bits) ? centre : bits);
    const double high = raised_high_half(kind.dtype, bits) - raised_high_half(kind.dtype, centre);
    const double low = raised_low_half(bits) - raised_low_half(centre);
    /* `high` is zero or the larger, so the rest is exact. */
    return (struct split){high + low, (high - (high + low)) + low};
}

SHARED void add_to_lane(struct kind kind, struct moments *moments, union tallies *tallies,
                        struct block block, size_t lane)
{
    const size_t at = block.lane + lane;
    const uint64_t centre = kind.is_centred ? tallies->real.centres[at] : 0;
    double sum_head = moments->sum_heads[at];
    double sum_tail = moments->sum_tails[at];
    double square_head = moments->square_heads[at];
    double square_tail = moments->square_tails[at];
    double largest = moments->largest[at];
    uint64_t skipped = 0;
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++) {
        const uint64_t bits = size_of(kind.dtype) == 8 ? ((const loose_u64 *)block.rows[i])[lane]
                                                       : ((const loose_u32 *)block.rows[i])[lane];
        const struct split value = deviation_of(kind, centre, bits);
        const double square = value.near * value.near;
        const double square_error =
            add_magnitude(&square_head, square) + fma(value.near, value.near, -square);
        if (kind.is_centred)
            sum_tail += add_with_error(&sum_head, value.near) + value.rest;
        else if (kind.dtype == ANYN_F64)
            sum_tail += add_with_error(&sum_head, value.near);
        else
            sum_head += value.near;
        square_tail +=
            kind.is_centred ? fma(2 * value.near, value.rest, square_error) : square_error;
        largest = fabs(value.near) > largest ? fabs(value.near) : largest;
        skipped += is_skipped(kind.dtype, kind.skip_nan, bits);
    }
    moments->sum_heads[at] = sum_head;
    moments->sum_tails[at] = sum_tail;
    moments->square_heads[at] = square_head;
    moments->square_tails[at] = square_tail;
    if (size_of(kind.dtype) == 8)
        moments->largest[at] = largest;
    if (kind.skip_nan)
        tallies->real.skipped[at] += skipped;
}

SHARED void add_tile(struct kind kind, struct moments *moments, union tallies *tallies,
                     struct tile tile)
{
    const size_t size = size_of(kind.dtype);
    struct walk walk = {size, STEP, BLOCK_BYTES / size, true, 0, 0};
    struct padded_steps padded;
    for (struct block block; next_block(&block, &walk, &tile, &padded);) {
        for (size_t i = 0; kind.is_centred && i < BLOCK_ROWS; i++)
            if (block.row + i >= tile.rows) /* so that a missing row adds zeros */
                block.rows[i] = tallies->real.centres + block.lane;
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_ahead(&block, at * size);
            if (size == 8)
                fetch_ahead(&block, at * size + CACHE_LINE);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                add_to_lane(kind, moments, tallies, block, at + i);
        }
    }
}

SHARED void end_lane(bool is_first, union tallies *tallies, const struct moments *moments,
                     size_t lane, double rows)
{
    const double largest = moments->largest[lane];
    const double squares = moments->square_heads[lane];
    const double underflow = underflow_slack(largest != 0);
    const double loss = largest != 0 ? tail_loss(rows) : 0;
    add_to_tally(is_first, &tallies->real.sums, lane,
                 (struct estimate){moments->sum_heads[lane], moments->sum_tails[lane],
                                   fma(loss * rows, largest, underflow)});
    add_to_tally(
        is_first, &tallies->real.squares, lane,
        (struct estimate){squares, moments->square_tails[lane], fma(loss, squares, underflow)});
}

/* The lanes that pad a step are left out, since they may be a wider tile's. */
SHARED void end_tile(bool is_first, union tallies *tallies, const struct moments *moments,
                     struct tile tile)
{
#pragma omp simd
    for (size_t lane = 0; lane < tile.lanes; lane++)
        end_lane(is_first, tallies, moments, lane, (double)tile.rows);
}

SHARED bool has_centres(const union tallies *tallies, size_t lanes)
{
    uint64_t any = 0;
    for (size_t lane = 0; lane < lanes; lane++)
        any |= tallies->real.centres[lane];
    return any != 0;
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    (void)answers;
    struct moments moments;
    clear_moments(&moments, padded_lanes(tile->lanes, STEP));
    if (query->dtype == ANYN_I32)
        add_tile((struct kind){ANYN_I32, false, false}, &moments, tallies, *tile);
    else if (query->dtype == ANYN_U32)
        add_tile((struct kind){ANYN_U32, false, false}, &moments, tallies, *tile);
    else if (query->dtype == ANYN_I64)
        add_tile((struct kind){ANYN_I64, true, false}, &moments, tallies, *tile);
    else if (query->dtype == ANYN_U64)
        add_tile((struct kind){ANYN_U64, true, false}, &moments, tallies, *tile);
    else if (query->skip_nan)
        add_tile((struct kind){ANYN_F64, true, true}, &moments, tallies, *tile);
    else if (has_centres(tallies, tile->lanes))
        add_tile((struct kind){ANYN_F64, true, false}, &moments, tallies, *tile);
    else
        add_tile((struct kind){ANYN_F64, false, false}, &moments, tallies, *tile);
    if (tile->first == 0)
        end_tile(true, tallies, &moments, *tile);
    else
        end_tile(false, tallies, &moments, *tile);
    return tile->lanes;
}
