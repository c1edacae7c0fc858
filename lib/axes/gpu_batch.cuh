/* Adding a thread's batch to a tally. `is_all` says that the batch is the whole line. */
#ifndef ANYN_AXES_GPU_BATCH_CUH
#define ANYN_AXES_GPU_BATCH_CUH

#include "axes/gpu_packed.cuh"
#include "axes/gpu_reals.cuh"

/* ---- Searches. The index becomes `first` plus the place in the batch ----------------------- */

DEVICE void find_best(const struct query *query, union tally *tally, const struct batch *batch,
                      uint64_t first)
{
    word best = (word)tally->best.score;
    int place = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        word score = score_of(&query->scoring, (element)batch->words[i]);
        place = score > best ? i : place;
        best = score > best ? score : best;
    }
    if (best != (word)tally->best.score)
        tally->best.index = first + place;
    tally->best.score = best;
}

/* The GPU's own max puts -0 below +0 and passes over NaNs, so only the winner needs a score. Says
 * whether that served, as it does unless a NaN should have won. */
DEVICE bool find_best_f32(const struct query *query, union tally *tally, const struct batch *batch,
                          uint64_t first)
{
    const float side = query->figure & NEEDS_LOW ? -1 : 1;
    float best = NAN;
    bool has_nan = false;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        float value = f32_from_bits((uint32_t)batch->words[i]) * side;
        best = fmaxf(best, value);
        has_nan |= value != value;
    }
    if (has_nan && !query->skip_nan)
        return false;
    best *= side;
    word score = score_of(&query->scoring, (element)f32_bits(best));
    if (score > (word)tally->best.score) {
        int place = 0;
#pragma unroll
        for (int i = BATCH - 1; i >= 0; i--)
            place = f32_from_bits((uint32_t)batch->words[i]) == best ? i : place;
        tally->best.score = score;
        tally->best.index = first + place;
    }
    return true;
}

/* ---- Sums ---------------------------------------------------------------------------------- */

/* A signed element is made unsigned by a bias, which comes off at the end. */
DEVICE void add_integers(const struct query *query, union tally *tally, const struct batch *batch)
{
    word bias = (word)query->scoring.flip_positive;
    uint64_t lows = 0;
    uint64_t highs = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        word bits = batch->words[i] ^ bias;
        lows += (uint32_t)bits;
        highs += (uint64_t)bits >> 32;
    }
    int128 sum = ((int128)highs << 32) + lows - (int128)bias * batch->present;
    tally->integer = halves_of(whole_of(tally->integer) + sum);
}

/* For a variance of 32-bit integers. */
DEVICE void add_integer_squares(const struct query *query, union tally *tally,
                                const struct batch *batch)
{
    const uint32_t bias = (uint32_t)query->scoring.flip_positive;
    int64_t sum = -(int64_t)bias * batch->present;
    uint64_t lows = 0;
    uint64_t highs = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        uint32_t bits = (uint32_t)batch->words[i];
        uint32_t magnitude = bits & bias ? -bits : bits;
        sum += bits ^ bias;
        lows += magnitude * magnitude;
        highs += __umulhi(magnitude, magnitude);
    }
    estimate_add(&tally->real.sum, (double)sum);
    estimate_merge(&tally->real.squares, estimate_tidied({highs * 0x1p32, (double)lows, 0}));
}

DEVICE void drop_lowest(struct batch *batch)
{
#pragma unroll
    for (int i = 0; PACK > 1 && i < BATCH; i++)
        batch->words[i] >>= NARROW_BITS;
}

/* The elements of a word belong to one line, or each to its own. */
DEVICE void add_batch(const struct query *query, union tally *tallies, int lines,
                      struct batch batch, uint64_t first, bool is_all)
{
    const bool has_integers = WORK == ADD_SQUARES && !is_float(query->dtype);
    if (WORK == FIND_BEST && PACK > 1) {
        find_best_packs(query, tallies, lines, batch, first);
    } else if (WORK == FIND_BEST) {
        if (is_all || DTYPE_BYTES != 4 || query->dtype != ANYN_F32 ||
            !find_best_f32(query, tallies, &batch, first))
            find_best(query, tallies, &batch, first);
    } else if (WORK == ADD_INTEGERS && PACK > 1) {
        add_integer_packs(query, tallies, lines, batch);
    } else if (WORK == ADD_INTEGERS) {
        add_integers(query, tallies, &batch);
    } else if (DTYPE_BYTES == 1 && (has_integers || lines > 1)) {
        add_byte_squares(query, tallies, lines, batch);
    } else if (DTYPE_BYTES == 4 && has_integers) {
        add_integer_squares(query, tallies, &batch);
    } else if (lines > 1) {
#pragma unroll
        for (int j = 0; j < lines; j++, drop_lowest(&batch))
            add_reals(query, &tallies[j], batch, false);
    } else {
#pragma unroll 1
        for (int j = 0; j < (batch.is_packed ? PACK : 1); j++, drop_lowest(&batch))
            add_reals(query, tallies, batch, is_all);
    }
}

#endif
