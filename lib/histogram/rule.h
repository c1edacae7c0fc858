/* Which bin an element falls in. The edges are first rounded, exactly, to the element type, so that
 * only integers are compared from then on: an element's rank, which counts the type's values up
 * from the lowest that is in any bin, against the last rank of a bin.
 *
 * With evenly spaced edges, a straight line gives the bin or the one before it, and one comparison
 * tells which. The line never falls, however it is rounded, so trying it at both ends of each bin
 * proves it for all. Other edges are searched. */
#ifndef ANYN_HISTOGRAM_RULE_H
#define ANYN_HISTOGRAM_RULE_H

#include "core/narrow_floats.h"

enum { BYTE_VALUES = 256 };

struct binning {
    /* What the elements are read as: integers have no sign, and ANYN_U8 is any type of one byte. */
    anyn_dtype dtype;
    uint32_t bins;     /* those within the type's range; one more takes all that is outside */
    const void *lasts; /* a rank for each: 64 bits for a type that wide, and else 32 */
    uint64_t lowest;   /* the key of rank 0 */
    uint64_t highest_rank;

    /* The line is (x - origin) * scale + offset. For an integer x - origin is rank >> shift. */
    uint32_t has_line, shift;
    double origin, scale;
    float origin_f32, scale_f32, offset, last_bin;
};

/* Bytes are counted as they are, and sorted into bins afterwards. */
SHARED uint32_t slot_count(const struct binning *binning)
{
    return binning->dtype == ANYN_U8 ? (uint32_t)BYTE_VALUES : binning->bins + 1;
}

SHARED unsigned rank_bytes(anyn_dtype dtype)
{
    return size_of(dtype) == 8 ? 8 : 4;
}

/* Below rank 0 it wraps round, to above the highest. The narrow forms keep vector lanes narrow. */
SHARED uint64_t rank_of(anyn_dtype dtype, const struct binning *binning, uint64_t bits)
{
    if (size_of(dtype) == 8)
        return key_of(dtype, bits) - binning->lowest;
    uint32_t sign = is_float(dtype) ? (uint32_t)sign_bit(dtype) : 0;
    uint32_t key = (uint32_t)bits ^ choose((uint32_t)bits & sign, UINT32_MAX, sign);
    return (key - (uint32_t)binning->lowest) & (uint32_t)all_bits(dtype);
}

SHARED bool is_past(anyn_dtype dtype, const void *lasts, int bin, uint64_t rank)
{
    return size_of(dtype) == 8 ? rank > ((const uint64_t *)lasts)[bin]
                               : (uint32_t)rank > ((const uint32_t *)lasts)[bin];
}

SHARED float place_on_line(anyn_dtype dtype, const struct binning *binning, uint64_t bits)
{
    uint64_t rank = rank_of(dtype, binning, bits);
    uint32_t steps =
        size_of(dtype) == 8 ? (uint32_t)(rank >> binning->shift) : (uint32_t)rank >> binning->shift;
    float distance =
        is_float(dtype) ? f32_of(dtype, (uint32_t)bits) - binning->origin_f32 : (float)(int)steps;
    float bin = dtype == ANYN_F64
                    ? (float)((f64_from_bits(bits) - binning->origin) * binning->scale)
                    : distance * binning->scale_f32;
    bin += binning->offset;
    bin = bin > 0 ? bin : 0;
    return bin < binning->last_bin ? bin : binning->last_bin;
}

SHARED int bin_on_line(anyn_dtype dtype, const struct binning *binning, uint64_t bits)
{
    return (int)place_on_line(dtype, binning, bits);
}

SHARED bool is_outside(anyn_dtype dtype, const struct binning *binning, uint64_t rank)
{
    return size_of(dtype) == 8 ? rank > binning->highest_rank
                               : (uint32_t)rank > (uint32_t)binning->highest_rank;
}

SHARED uint32_t slot_by_line(anyn_dtype dtype, const struct binning *binning, const void *lasts,
                             uint64_t bits)
{
    uint64_t rank = rank_of(dtype, binning, bits);
    int bin = bin_on_line(dtype, binning, bits);
    return choose(is_outside(dtype, binning, rank), binning->bins,
                  bin + is_past(dtype, lasts, bin, rank));
}

/* A search starts at slot 0 with all slots left. Each step takes `half` of those, rounded down. */
SHARED uint32_t search_step(anyn_dtype dtype, const void *lasts, uint32_t slot, uint32_t half,
                            uint64_t rank)
{
    return slot + choose(is_past(dtype, lasts, (int)(slot + half - 1), rank), half, 0);
}

#endif
