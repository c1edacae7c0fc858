/* A line of 8-byte elements whose variance would cancel is taken about its first element from the
 * start. A centre of zero stands for none. */
#ifndef ANYN_AXES_GPU_CENTRES_CUH
#define ANYN_AXES_GPU_CENTRES_CUH

#include "axes/centre.h"
#include "axes/gpu_scales.cuh"

enum { HAS_CENTRES = WORK == ADD_SQUARES && DTYPE_BYTES == 8 };

/* From any one other element. Between these bounds, a deviation that rounds is at the usual level
 * or above, and none overflows. */
DEVICE word centre_of(anyn_dtype dtype, word first, word other)
{
    const double size = fabs(f64_from_bits(first));
    const word magnitude = dtype == ANYN_I64 && (int64_t)first < 0 ? -first : first;
    const bool is_near = dtype == ANYN_F64
                             ? fabs(f64_from_bits(other) - f64_from_bits(first)) < size * 0x1p-11 &&
                                   size > 0x1p-200 && size < 0x1p300
                             : min(first - other, other - first) < magnitude >> 11;
    return is_near ? first : 0;
}

/* Every thread of a line finds the same. */
DEVICE word load_centre(const struct axes_launch *launch, const char *line)
{
    const struct line_axis *run = &launch->lines.reduced[0];
    if (launch->loading == BY_BYTES)
        return 0;
    return centre_of(launch->lines.query.dtype, load_word(false, line),
                     load_word(false, line + (int64_t)(run->extent / 2) * run->stride));
}

DEVICE bool is_absent(const struct batch *batch, int i)
{
    return batch->absent >> i & 1;
}

/* Whether all are within a factor of two of the centre, so that no difference rounds. */
DEVICE bool are_close(const struct batch *batch)
{
    enum { HALF_BINADE = 1 << 19 }; /* in an f64's upper half */
    const uint32_t lowest = (uint32_t)((uint64_t)batch->centre >> 32) - HALF_BINADE;
    bool all = true;
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        all &= is_absent(batch, i) ||
               (uint32_t)((uint64_t)batch->words[i] >> 32) - lowest < 2 * HALF_BINADE;
    return all;
}

/* The batch goes once round, and so needs no more registers. */
DEVICE void add_rests(union tally *tally, struct batch *batch)
{
#pragma unroll 1
    for (int i = 0; i < BATCH; i++) {
        const word bits = batch->words[0];
        const struct split deviation = deviation_from(ANYN_F64, batch->centre, bits);
        drop_front(batch, 1);
        batch->words[BATCH - 1] = bits;
        if (is_absent(batch, i) || !isfinite(deviation.near) || deviation.rest == 0)
            continue;
        raise_to_level(tally, USUAL_LEVEL);
        add_rest(&tally->real.sum, &tally->real.squares, deviation);
        if (level_of(tally) != USUAL_LEVEL)
            tally->real.squares.slack = INFINITY;
    }
}

/* One that is too far to fit becomes the lowest, which is too large to convert. */
DEVICE word integer_deviation(anyn_dtype dtype, word centre, word bits)
{
    const bool is_below = dtype == ANYN_I64 ? (int64_t)bits < (int64_t)centre : bits < centre;
    return is_below == ((int64_t)(bits - centre) < 0) ? bits - centre : (word)INT64_MIN;
}

/* Turns elements into deviations, and returns their type. A whole line that is not all close is
 * left as it is. */
DEVICE anyn_dtype centre_batch(anyn_dtype dtype, union tally *tally, struct batch *batch,
                               bool is_all)
{
    const word centre = batch->centre;
    if (dtype != ANYN_F64) {
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++)
            batch->words[i] =
                is_absent(batch, i) ? 0 : integer_deviation(dtype, centre, batch->words[i]);
        return ANYN_I64;
    }
    if (!are_close(batch)) {
        if (is_all)
            return dtype;
        add_rests(tally, batch);
    }
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++)
        batch->words[i] = is_absent(batch, i)
                              ? 0
                              : f64_bits(f64_from_bits(batch->words[i]) - f64_from_bits(centre));
    return dtype;
}

#endif
