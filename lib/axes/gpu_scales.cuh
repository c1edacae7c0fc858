/* A thread scales its tally as it goes, by the largest element so far. */
#ifndef ANYN_AXES_GPU_SCALES_CUH
#define ANYN_AXES_GPU_SCALES_CUH

#include "axes/gpu_loads.cuh"
#include "axes/scales.h"

enum {
    HAS_SCALES = DTYPE_BYTES == 8 && (WORK == ADD_FLOATS || WORK == ADD_SQUARES),
    /* Levels start at 0, and only rise. Squares alone need one below the usual. */
    USUAL_LEVEL = WORK == ADD_SQUARES,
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
    const int level = USUAL_LEVEL + levels_for(WORK, top);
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

DEVICE struct answer answer_at_level(const struct query *query, const union tally *tally, int level)
{
    return HAS_SCALES ? scaled_answer(WORK, query, tally, level - USUAL_LEVEL)
                      : tally_answer(WORK, query, tally);
}

#endif
