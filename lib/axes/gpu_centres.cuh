/* A line of 8-byte elements whose variance would cancel is taken about its first element from the
 * start. A centre of zero stands for none. */
#ifndef ANYN_AXES_GPU_CENTRES_CUH
#define ANYN_AXES_GPU_CENTRES_CUH

#include "axes/centre.h"
#include "axes/gpu_scales.cuh"

enum { HAS_CENTRES = WORK == ADD_SQUARES && DTYPE_BYTES == 8 };

/* A first tally proves a variance until the mean is some 2^20 stds. Between these sizes, a
 * deviation that rounds is at the usual level or above, and none overflows. */
DEVICE bool suggests_centre(anyn_dtype dtype, word first, word other)
{
    enum { CLOSE_BITS = 16 };
    const double size = fabs(f64_from_bits(first));
    const word magnitude = dtype == ANYN_I64 && (int64_t)first < 0 ? -first : first;
    if (dtype != ANYN_F64)
        return min(first - other, other - first) < magnitude >> CLOSE_BITS;
    return fabs(f64_from_bits(other) - f64_from_bits(first)) < size * (1.0 / (1 << CLOSE_BITS)) &&
           size > 0x1p-200 && size < 0x1p300;
}

/* Of the short line at the front of a batch. */
DEVICE word centre_in(anyn_dtype dtype, const struct batch *batch)
{
    return suggests_centre(dtype, batch->words[0], batch->words[1]) ? batch->words[0] : 0;
}

/* Every thread of a line finds the same. It takes two samples, since one long line that is centred
 * by chance would hold up the whole grid. */
DEVICE word load_centre(const struct axes_launch *launch, const char *line)
{
    const anyn_dtype dtype = launch->lines.query.dtype;
    const struct line_axis *run = &launch->lines.reduced[0];
    if (launch->loading == BY_BYTES)
        return 0;
    const word first = load_word(false, line);
    const word quarter = load_word(false, line + (int64_t)(run->extent / 4) * run->stride);
    const word middle = load_word(false, line + (int64_t)(run->extent / 2) * run->stride);
    return suggests_centre(dtype, first, quarter) & suggests_centre(dtype, first, middle) ? first
                                                                                          : 0;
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

/* Adds what the deviations lose as they round, as add_deviation does, but with one bound. A NaN may
 * yet be skipped. */
DEVICE void add_rests(union tally *tally, const struct batch *batch)
{
    double rests = 0, crosses = 0;
    double rest_sizes = 0, cross_sizes = 0;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        const bool counts = !is_absent(batch, i) && !is_skipped(ANYN_F64, true, batch->words[i]);
        const struct split deviation =
            deviation_from(ANYN_F64, batch->centre, counts ? batch->words[i] : batch->centre);
        rests += deviation.rest;
        rest_sizes += fabs(deviation.rest);
        crosses = fma(deviation.near, deviation.rest, crosses);
        cross_sizes = fma(fabs(deviation.near), fabs(deviation.rest), cross_sizes);
    }
    if (rest_sizes == 0)
        return;
    raise_to_level(tally, USUAL_LEVEL);
    estimate_add_small(&tally->real.sum, rests);
    estimate_add_small(&tally->real.squares, 2 * crosses);
    tally->real.sum.slack += rest_sizes * 0x1p-50;
    tally->real.squares.slack += level_of(tally) == USUAL_LEVEL
                                     ? fma(cross_sizes, 0x1p-48, underflow_slack(true))
                                     : INFINITY;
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
