/* Keeps the tallies of f64 within range. A tally holds its line times a power of two, which the
 * largest element so far chooses, and which for usual data is 1. So no sum overflows, no square
 * that matters underflows, and a sum that is not finite comes of an element that is not. */
#ifndef ANYN_AXES_GPU_SCALES_CUH
#define ANYN_AXES_GPU_SCALES_CUH

#include "axes/gpu_loads.cuh"
#include "core/slices.h"

enum {
    HAS_SCALES = DTYPE_BYTES == 8 && (WORK == ADD_FLOATS || WORK == ADD_SQUARES),
    /* Levels start at 0, and only rise. Squares alone need one below the usual. */
    USUAL_LEVEL = WORK == ADD_SQUARES,
    LEVEL_BINADES = 700,
    /* The usual level's tops, which leave room for 2^63 elements and for their slack. */
    LOWEST_USUAL_TOP = -300,
    HIGHEST_USUAL_TOP = WORK == ADD_SQUARES ? 400 : 950,
    /* To spare a register, the level is kept above the count of NaNs. */
    LEVEL_SHIFT = 62
};

DEVICE int level_of(const union tally *tally)
{
    return (int)(tally->real.skipped >> LEVEL_SHIFT);
}

DEVICE int take_level(union tally *tally)
{
    if (!HAS_SCALES)
        return USUAL_LEVEL;
    int level = level_of(tally);
    tally->real.skipped -= (uint64_t)level << LEVEL_SHIFT;
    return level;
}

/* What a value is multiplied by to go up so many levels: -1, 0 or 1. */
DEVICE double scale_for(int levels)
{
    return __hiloint2double((exponent_bias(ANYN_F64) - levels * LEVEL_BINADES) << 20, 0);
}

DEVICE struct estimate raised(struct estimate value, bool may_lose)
{
    return {value.head * scale_for(1), value.tail * scale_for(1),
            fma(value.slack, scale_for(1), underflow_slack(may_lose))};
}

DEVICE void raise_to_level(union tally *tally, int level)
{
#pragma unroll 1
    while (level_of(tally) < level) {
        bool may_lose = WORK != ADD_SQUARES || tally->real.squares.head != 0;
        tally->real.sum = raised(tally->real.sum, may_lose);
        if (WORK == ADD_SQUARES)
            tally->real.squares = raised(raised(tally->real.squares, false), may_lose);
        tally->real.skipped += (uint64_t)1 << LEVEL_SHIFT;
    }
}

/* Brings a tally and a batch to one level. Returns the batch's top there. */
DEVICE int fit_batch(union tally *tally, struct batch *batch, bool is_all)
{
    uint32_t largest = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++)
        largest = max(largest, (uint32_t)((uint64_t)batch->words[i] >> 32) & INT32_MAX);
    const int top = batch_top(ANYN_F64, (uint64_t)largest << 32);
    const int level =
        USUAL_LEVEL + (top > HIGHEST_USUAL_TOP) - (WORK == ADD_SQUARES && top < LOWEST_USUAL_TOP);
    if (is_all) /* and a line of zeros is spared the scaling */
        tally->real.skipped |= (uint64_t)(largest == 0 ? USUAL_LEVEL : level) << LEVEL_SHIFT;
    else
        raise_to_level(tally, level);
    const int levels = level_of(tally) - USUAL_LEVEL;
    if (levels != 0) {
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++)
            batch->words[i] = f64_bits(f64_from_bits(batch->words[i]) * scale_for(levels));
        tally->real.sum.slack += underflow_slack(levels > 0);
        tally->real.squares.slack += underflow_slack(levels > 0);
    }
    return top - levels * LEVEL_BINADES;
}

DEVICE void merge_scaled(union tally *tally, union tally other)
{
    if (HAS_SCALES && level_of(tally) != level_of(&other)) {
        raise_to_level(tally, level_of(&other));
        raise_to_level(&other, level_of(tally));
    }
    take_level(&other);
    tally_merge(WORK, tally, &other);
}

DEVICE double unscaled(const struct query *query, int level, double figure)
{
    const double scale = scale_for(USUAL_LEVEL - level);
    return figure * scale * (WORK == ADD_SQUARES && query->figure == ANYN_VARIANCE ? scale : 1);
}

/* A scaled figure is proved as an f64. Where the answer has fewer bits than that, the f64's
 * neighbours must round alike. */
DEVICE struct answer scaled_answer(const struct query *query, const union tally *tally, int level)
{
    if (!HAS_SCALES)
        return tally_answer(WORK, query, tally);
    const anyn_dtype as = real_type(query);
    struct query scaled = *query;
    scaled.out_dtype = level == USUAL_LEVEL ? as : ANYN_F64;
    struct answer answer = tally_answer(WORK, &scaled, tally);
    if (level == USUAL_LEVEL)
        return answer;
    if (answer.trouble == TOO_FEW)
        return answer_of(canonical_nan(as), TOO_FEW);
    if (!isfinite(tally->real.sum.head) && query->dtype == ANYN_F64)
        return answer_of(nonfinite_figure(query->figure, as, tally->real.sum.head), 0);
    const double figure = f64_from_bits(answer.bits);
    const bool has_all_bits = as == ANYN_F64 && fabs(unscaled(query, level, figure)) > 0x1p-1022;
    const double step = has_all_bits ? 0 : figure * 0x1p-52;
    const uint64_t bits = bits_as(as, unscaled(query, level, figure - step));
    if (answer.trouble == 0 && bits == bits_as(as, unscaled(query, level, figure + step)))
        return answer_of(bits, 0);
    return answer_of(unproven_mark(size_of(as)), UNPROVEN);
}

#endif
