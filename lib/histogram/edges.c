#include "histogram/edges.h"

#include "core/placement.h"
#include "core/rounding.h"
#include "core/status.h"

#include <inttypes.h>
#include <math.h>

/* By the edges' bits, which no floating-point mode can misread. */
anyn_status check_edges(const double *edges, uint64_t bins)
{
    if (bins == 0 || bins >= INT32_MAX)
        return FAIL(ANYN_INVALID, "a histogram has 1 to 2^31 - 2 bins, not %" PRIu64, bins);
    TRY(check_on_host(edges, "edges"));
    uint64_t previous = 0;
    for (uint64_t i = 0; i <= bins; i++) {
        uint64_t key = tie_key(ANYN_F64, key_of(ANYN_F64, f64_bits(edges[i])));
        if (is_nan(ANYN_F64, f64_bits(edges[i])))
            return FAIL(ANYN_INVALID, "edge %" PRIu64 " is NaN", i);
        if (key < previous)
            return FAIL(ANYN_INVALID, "the edges must never fall, but %.17g follows %.17g",
                        edges[i], edges[i - 1]);
        previous = key;
    }
    return ANYN_OK;
}

/* How many of the type's positive values are at most an f64's magnitude, or below it. An integer
 * type is taken to go on for ever. */
static int128 values_up_to(anyn_dtype dtype, uint64_t bits, bool inclusive)
{
    uint64_t significand = significand_of(ANYN_F64, bits);
    int field = exponent_of(ANYN_F64, bits) - exponent_bias(ANYN_F64) + exponent_bias(dtype);
    int binade = is_float(dtype) && field > 1 ? field : 1;
    int last_place = is_float(dtype) ? binade - exponent_offset(dtype) : 0;
    int dropped = last_place + exponent_offset(ANYN_F64) - exponent_of(ANYN_F64, bits);
    if (dropped < 0)
        return ((int128)significand << (dropped < -64 ? 64 : -dropped)) - !inclusive;
    dropped = dropped < 63 ? dropped : 63;
    int128 values = ((int128)(binade - 1) << fraction_bits(dtype)) + (significand >> dropped);
    bool is_exact = significand >> dropped << dropped == significand;
    if (is_float(dtype) && values >= lowest_nonfinite(dtype)) {
        is_exact = dtype != ANYN_F8_E4M3 && magnitude_of(ANYN_F64, bits) == f64_bits(INFINITY);
        values = lowest_nonfinite(dtype) - !is_exact;
    }
    return values - (is_exact && !inclusive);
}

/* The lowest key of a value that is at least `edge`, or above it. It may be just past the last. */
static int128 first_key(anyn_dtype dtype, double edge, bool above)
{
    uint64_t bits = f64_bits(edge);
    int128 zero = key_of(dtype, 0);
    bool is_negative = magnitude_of(ANYN_F64, bits) == 0 ? !above : bits >> 63;
    int128 key = is_negative ? zero - is_float(dtype) - values_up_to(dtype, bits, !above)
                             : zero + 1 + values_up_to(dtype, bits, above);
    int128 end = (int128)(dtype == ANYN_BOOL ? 1 : all_bits(dtype)) + 1;
    return key < 0 ? 0 : key < end ? key : end;
}

static anyn_dtype read_as(anyn_dtype dtype)
{
    if (size_of(dtype) == 1)
        return ANYN_U8;
    return is_signed_integer(dtype) ? dtype - ANYN_I8 + ANYN_U8 : dtype;
}

uint32_t round_edges(struct binning *binning, void *lasts, anyn_dtype dtype, const double *edges,
                     uint32_t bins)
{
    int128 lowest = first_key(dtype, edges[0], false);
    int128 end = first_key(dtype, edges[bins], true);
    uint32_t first = 0;
    *binning = (struct binning){.dtype = read_as(dtype), .lasts = lasts};
    for (int128 reached = lowest; reached < end;) {
        uint32_t edge = first + binning->bins + 1;
        reached = edge == bins ? end : first_key(dtype, edges[edge], false);
        if (reached == lowest) {
            first++;
            continue;
        }
        binning->highest_rank = (uint64_t)(reached - 1 - lowest);
        put_element(rank_bytes(dtype) == 8 ? ANYN_U64 : ANYN_U32, lasts, binning->bins++,
                    binning->highest_rank);
    }
    /* An integer's key differs from its bits by a constant, which so cancels in its rank. */
    binning->lowest = (uint64_t)lowest ^ (is_signed_integer(dtype) ? sign_bit(dtype) : 0);
    return first;
}

static bool line_finds(const struct binning *binning, uint64_t rank, uint32_t bin)
{
    anyn_dtype dtype = binning->dtype;
    uint64_t bits = bits_of_key(dtype, (binning->lowest + rank) & all_bits(dtype));
    return bin - (uint32_t)bin_on_line(dtype, binning, bits) <= 1;
}

static bool line_fits(const struct binning *binning)
{
    anyn_dtype rank_type = rank_bytes(binning->dtype) == 8 ? ANYN_U64 : ANYN_U32;
    uint64_t first = 0;
    for (uint32_t bin = 0; bin < binning->bins; bin++) {
        uint64_t last = element_at(rank_type, binning->lasts, bin);
        if (first <= last && !(line_finds(binning, first, bin) && line_finds(binning, last, bin)))
            return false;
        first = last + 1;
    }
    return true;
}

void fit_line(struct binning *binning, anyn_dtype dtype, const double *edges)
{
    /* An f32 holds each bin's number up to here. */
    enum { MOST_BINS = 1 << 24 };
    if (size_of(dtype) == 1 || binning->bins > MOST_BINS)
        return;
    anyn_value lowest = widen(dtype, bits_of_key(binning->dtype, binning->lowest));
    double per_unit = binning->bins / (edges[binning->bins] - edges[0]);
    if (!is_float(dtype) && binning->highest_rank > INT32_MAX)
        binning->shift = highest_bit(binning->highest_rank) - 30;
    binning->origin = is_float(dtype)            ? lowest.f
                      : is_signed_integer(dtype) ? (double)lowest.i
                                                 : (double)lowest.u;
    binning->scale = ldexp(per_unit, (int)binning->shift);
    binning->origin_f32 = (float)binning->origin;
    binning->scale_f32 = (float)binning->scale;
    binning->offset = (float)((binning->origin - edges[0]) * per_unit - 0.5);
    binning->last_bin = (float)(binning->bins - 1);
    double scale = dtype == ANYN_F64 ? binning->scale : binning->scale_f32;
    binning->has_line =
        scale > 0 && isfinite(scale) && isfinite(binning->offset) && line_fits(binning);
}

static uint32_t search(const struct binning *binning, uint64_t bits)
{
    uint64_t rank = rank_of(binning->dtype, binning, bits);
    uint32_t slot = 0;
    for (uint32_t left = binning->bins + 1; left > 1; left -= left / 2)
        slot = search_step(binning->dtype, binning->lasts, slot, left / 2, rank);
    return slot;
}

uint32_t slot_of_byte(const struct binning *binning, anyn_dtype dtype, unsigned byte)
{
    return search(binning, is_signed_integer(dtype) ? byte : key_of(dtype, byte));
}

uint32_t slot_of_zero(const struct binning *binning)
{
    return binning->dtype == ANYN_U8 ? 0 : search(binning, 0);
}
