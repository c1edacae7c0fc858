/* Adding a batch to a tally's estimates. `is_all` says that the batch is the whole line. */
#ifndef ANYN_AXES_GPU_REALS_CUH
#define ANYN_AXES_GPU_REALS_CUH

#include "axes/gpu_centres.cuh"
#include "axes/score.h"
#include "cuda/halves.cuh"

enum { LOG2_BATCH = DTYPE_BYTES == 8 ? 3 : 4 };
static_assert(1 << LOG2_BATCH == BATCH, "the slices' bounds depend on this");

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

/* narrow_value, by an instruction where the card has one. */
DEVICE float widened(anyn_dtype dtype, word bits)
{
    uint32_t halves;
    return dtype == ANYN_F8_E4M3 && as_halves(&halves, dtype, (uint32_t)bits, 0)
               ? f16_value(halves)
               : narrow_value(dtype, (element)bits);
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
            batch->words[i] = f32_bits(widened((anyn_dtype)each, batch->words[i]));
    }
}

/* Turns integers of 64 bits into the bits of f64 values. */
DEVICE void convert_batch(anyn_dtype dtype, struct batch *batch)
{
#pragma unroll
    for (int i = 0; i < BATCH && dtype != ANYN_F64 && has_word(batch, i); i++)
        batch->words[i] =
            f64_bits(dtype == ANYN_I64 ? wide_integer_value(ANYN_I64, batch->words[i])
                                       : wide_integer_value(ANYN_U64, batch->words[i]));
}

DEVICE double float_value(word bits)
{
    return DTYPE_BYTES == 8 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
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
DEVICE void add_to_head(struct estimate *sum, double value, bool is_first)
{
    struct bracket total = {sum->head, sum->head};
    bracket_add(&total, value, false);
    if (is_first)
        sum->head = value + 0; /* never -0 */
    else if (total.low == total.high)
        sum->head = total.high; /* nor this */
    else
        estimate_add(sum, value);
}

/* A slice for the leading bits of a batch's terms, and a bracket for the rest. */
struct sliced_sum {
    double start, slice;
    struct bracket rest;
};

/* A top that is too high costs only precision, and the slice must be a normal f64. */
DEVICE struct sliced_sum sliced_start(int top)
{
    double start = slice_start(DTYPE_BYTES == 8 ? max(top, -960) : top, LOG2_BATCH);
    return {start, start, {0, 0}};
}

/* Even the rest of an f64's square may have more bits than an f64. */
DEVICE void sliced_add_square(struct sliced_sum *sum, double value, bool is_first)
{
    const double before = sum->slice;
    const double rest = slice_add_square(&sum->slice, value);
    if (DTYPE_BYTES < 8) {
        bracket_add(&sum->rest, rest, is_first);
    } else {
        sum->rest.low = __dadd_rd(sum->rest.low, __fma_rd(value, value, before - sum->slice));
        sum->rest.high = __dadd_ru(sum->rest.high, __fma_ru(value, value, before - sum->slice));
    }
}

DEVICE struct estimate sliced_total(struct sliced_sum sum)
{
    return {sum.slice - sum.start, sum.rest.low, sum.rest.high - sum.rest.low};
}

/* Of f32 values. */
DEVICE int narrow_top(const struct batch *batch)
{
    float largest = 0;
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++)
        largest = fmaxf(largest, fabsf(f32_from_bits((uint32_t)batch->words[i])));
    return batch_top(ANYN_F32, f32_bits(largest));
}

/* For f32 and f64, and a batch that has only filler past what is present. */
DEVICE void add_by_slices(union tally *tally, const struct batch *batch, int top)
{
    const bool has_f64_squares = WORK == ADD_SQUARES && DTYPE_BYTES == 8;
    struct sliced_sum sum = sliced_start(top);
    struct sliced_sum squares = sliced_start(2 * top);
    struct batch rest = *batch;
#pragma unroll 1
    for (int done = 0; done < BATCH; done += 2 * QUAD, drop_front(&rest, 2 * QUAD)) {
#pragma unroll
        for (int i = 0; i < 2 * QUAD; i++) {
            double value = float_value(rest.words[i]);
            bracket_add(&sum.rest, slice_add(&sum.slice, value), false);
            if (has_f64_squares)
                sliced_add_square(&squares, value, false);
        }
        if (batch->present <= 2 * QUAD)
            break;
    }
    estimate_merge(&tally->real.sum, sliced_total(sum));
    if (has_f64_squares)
        estimate_merge(&tally->real.squares, sliced_total(squares));
}

/* Slower than slices. But it needs no more registers, which narrower floats cannot spare; and it
 * keeps enough of a short line to prove a zero. Like them, it leaves out the squares of f32. */
DEVICE void add_with_errors(union tally *tally, struct batch batch)
{
    enum { UNROLLED = DTYPE_BYTES < 4 ? 2 : QUAD }; /* narrow floats seldom come here */
#pragma unroll 1
    for (int done = 0; done < batch.present; done += UNROLLED, drop_front(&batch, UNROLLED)) {
#pragma unroll
        for (int i = 0; i < UNROLLED; i++) {
            double value = float_value(batch.words[i]);
            estimate_add(&tally->real.sum, value);
            if (WORK == ADD_SQUARES && DTYPE_BYTES == 8)
                estimate_add_product(&tally->real.squares, value, value);
            else if (WORK == ADD_SQUARES && DTYPE_BYTES < 4)
                estimate_add(&tally->real.squares, value * value);
        }
    }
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

/* Nearly all batches of f32 values have an exact sum in a plain f64; and so do their squares,
 * unless they have all of an f32's bits. */
DEVICE void add_narrow(union tally *tally, const struct batch *batch, bool is_all)
{
    const bool is_sliced = WORK == ADD_SQUARES && DTYPE_BYTES == 4;
    const bool has_plain_squares = WORK == ADD_SQUARES && !is_sliced;
    struct sliced_sum sliced = sliced_start(2 * narrow_top(batch));
    struct bracket sum = DTYPE_BYTES < 4 ? sum_of_narrow(batch) : bracket{};
    struct bracket squares = {};
#pragma unroll
    for (int i = 0; i < BATCH && has_word(batch, i); i++) {
        double value = float_value(batch->words[i]);
        if (DTYPE_BYTES == 4)
            bracket_add(&sum, value, i == 0);
        if (is_sliced)
            sliced_add_square(&sliced, value, i == 0);
        else if (has_plain_squares)
            squares = {__fma_rd(value, value, squares.low), __fma_ru(value, value, squares.high)};
    }
    if (is_sliced && is_all)
        tally->real.squares = sliced_total(sliced);
    else if (is_sliced)
        estimate_merge(&tally->real.squares, sliced_total(sliced));
    if (sum.low != sum.high || squares.low != squares.high) {
        if (DTYPE_BYTES == 4 && !is_all)
            add_by_slices(tally, batch, narrow_top(batch));
        else
            add_with_errors(tally, *batch);
        return;
    }
    add_to_head(&tally->real.sum, sum.high, is_all);
    if (has_plain_squares)
        add_to_head(&tally->real.squares, squares.high, is_all);
}

/* Adds the lowest element of each word. */
DEVICE void add_reals(const struct query *query, union tally *tally, struct batch batch,
                      bool is_all)
{
    anyn_dtype dtype = query->dtype;
    if (HAS_CENTRES && batch.centre != 0)
        dtype = centre_batch(dtype, tally, &batch, is_all);
    if (query->skip_nan)
        skip_nans(query, tally, &batch);
    if (DTYPE_BYTES < 8) {
        widen_batch(query->dtype, &batch);
        add_narrow(tally, &batch, is_all);
        return;
    }
    if (WORK == ADD_SQUARES)
        convert_batch(dtype, &batch);
    const int top = fit_batch(tally, &batch, is_all);
    if (is_all)
        add_with_errors(tally, batch);
    else
        add_by_slices(tally, &batch, top);
}

#endif
