/* Adding a thread's batch to a tally. `is_all` says that the batch is the whole line. */
#ifndef ANYN_AXES_GPU_BATCH_CUH
#define ANYN_AXES_GPU_BATCH_CUH

#include "axes/gpu_packed.cuh"
#include "axes/score.h"
#include "core/slices.h"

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

DEVICE void skip_nans(const struct query *query, union tally *tally, struct batch *batch)
{
    unsigned skipped = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        bool nan = has_nan_bits(&query->scoring, (element)batch->words[i]);
        skipped += nan;
        batch->words[i] = nan ? 0 : batch->words[i];
    }
    tally->real.skipped += skipped;
}

/* Turns elements of 8 and 16 bits into the bits of f32 values. */
DEVICE void widen_batch(anyn_dtype dtype, struct batch *batch)
{
    const int first = WORK == ADD_SQUARES && DTYPE_BYTES == 2 ? ANYN_BOOL : ANYN_F16;
#pragma unroll
    for (int each = first; each < DTYPE_END; each++) {
        if (DTYPE_BYTES >= 4 || size_of((anyn_dtype)each) != DTYPE_BYTES || each != dtype)
            continue;
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++)
            batch->words[i] = f32_bits(narrow_value((anyn_dtype)each, (element)batch->words[i]));
    }
}

DEVICE double float_value(word bits)
{
    return DTYPE_BYTES == 8 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
}

DEVICE void add_with_errors(anyn_dtype dtype, union tally *tally, struct batch batch)
{
    enum { UNROLLED = DTYPE_BYTES < 4 ? 2 : QUAD }; /* narrow floats seldom come here */
    const bool is_whole = WORK == ADD_SQUARES && DTYPE_BYTES == 8 && dtype != ANYN_F64;
#pragma unroll 1
    for (int done = 0; done < batch.present; done += UNROLLED, drop_front(&batch, UNROLLED)) {
#pragma unroll
        for (int i = 0; i < UNROLLED; i++) {
            word bits = batch.words[i];
            double value = !is_whole           ? float_value(bits)
                           : dtype == ANYN_I64 ? wide_integer_value(ANYN_I64, bits)
                                               : wide_integer_value(ANYN_U64, bits);
            estimate_add(&tally->real.sum, value);
            if (WORK == ADD_SQUARES && DTYPE_BYTES == 8)
                estimate_add_product(&tally->real.squares, value, value);
            else if (WORK == ADD_SQUARES)
                estimate_add(&tally->real.squares, value * value);
        }
    }
}

/* A sum rounded down, and the same rounded up. If they are equal it is exact. */
struct bracket {
    double low, high;
};

DEVICE void bracket_add(struct bracket *sum, double value, bool is_first)
{
    sum->low = is_first ? value : __dadd_rd(sum->low, value);
    sum->high = is_first ? value : __dadd_ru(sum->high, value);
}

/* estimate_add, for a sum that seldom needs its tail. */
DEVICE void add_to_head(struct estimate *sum, double value)
{
    struct bracket total = {sum->head, sum->head};
    bracket_add(&total, value, false);
    if (total.low == total.high)
        sum->head = total.high; /* never -0 */
    else
        estimate_add(sum, value);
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

/* Most batches of 8 and 16 bits have an exact sum even in an f32. */
DEVICE struct bracket sum_of_narrow(const struct batch *batch)
{
    float low = f32_from_bits((uint32_t)batch->words[0]);
    float high = low;
#pragma unroll
    for (int i = 1; i < BATCH && has_word(batch, i); i++) {
        low = __fadd_rd(low, f32_from_bits((uint32_t)batch->words[i]));
        high = __fadd_ru(high, f32_from_bits((uint32_t)batch->words[i]));
    }
    struct bracket sum = {high, high};
#pragma unroll
    for (int i = 0; i < BATCH && low != high && has_word(batch, i); i++)
        bracket_add(&sum, float_value(batch->words[i]), i == 0);
    return sum;
}

/* Nearly all batches of f32 values have an exact sum in a plain f64; and so do their squares, given
 * a slice if they have all of an f32's bits. Says whether this one did. */
DEVICE bool add_plainly(union tally *tally, const struct batch *batch, bool is_all)
{
    enum { LOG2_BATCH = 4 };
    const bool is_sliced = WORK == ADD_SQUARES && DTYPE_BYTES == 4;
    float largest = 0;
#pragma unroll
    for (int i = 0; i < BATCH && is_sliced && has_word(batch, i); i++)
        largest = fmaxf(largest, fabsf(f32_from_bits((uint32_t)batch->words[i])));
    const double start = slice_start(2 * batch_top(ANYN_F32, f32_bits(largest)), LOG2_BATCH);
    double slice = start;
    struct bracket sum = DTYPE_BYTES < 4 ? sum_of_narrow(batch) : bracket{};
    struct bracket rest = {};
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        double value = float_value(batch->words[i]);
        if (DTYPE_BYTES == 4)
            bracket_add(&sum, value, i == 0);
        if (is_sliced)
            bracket_add(&rest, slice_add_square(&slice, value), i == 0);
        else if (WORK == ADD_SQUARES)
            rest = {__fma_rd(value, value, rest.low), __fma_ru(value, value, rest.high)};
    }
    if (sum.low != sum.high || (!is_sliced && rest.low != rest.high))
        return false;
    struct estimate squares = {rest.low, 0, 0};
    if (is_sliced)
        squares = {slice - start, rest.low, rest.high - rest.low};
    if (is_all) {
        tally->real.sum.head = sum.high + 0; /* never -0 */
        tally->real.squares = squares;
    } else {
        add_to_head(&tally->real.sum, sum.high);
        if (is_sliced)
            estimate_merge(&tally->real.squares, squares);
        else if (WORK == ADD_SQUARES)
            add_to_head(&tally->real.squares, squares.head);
    }
    return true;
}

/* Adds the lowest element of each word. */
DEVICE void add_reals(const struct query *query, union tally *tally, struct batch batch,
                      bool is_all)
{
    if (query->skip_nan)
        skip_nans(query, tally, &batch);
    widen_batch(query->dtype, &batch);
    if (DTYPE_BYTES == 8 || !add_plainly(tally, &batch, is_all))
        add_with_errors(query->dtype, tally, batch);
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
