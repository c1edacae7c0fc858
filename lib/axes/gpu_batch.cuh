/* A thread's batch of elements, in registers: loading it, and adding it to a tally. It is from one
 * line, or from several short ones with `depth` elements for each. */
#ifndef ANYN_AXES_GPU_BATCH_CUH
#define ANYN_AXES_GPU_BATCH_CUH

#include "axes/gpu_tasks.cuh"
#include "axes/score.h"

#if DTYPE_BYTES == 8
typedef uint64_t word;
#else
typedef uint32_t word;
#endif

struct batch {
    word elements[BATCH];
};

/* Registers have no index, so a loop that is not unrolled works at the front and moves the rest. */
DEVICE void drop_front(struct batch *batch, int count)
{
#pragma unroll
    for (int i = 0; i < BATCH - count; i++)
        batch->elements[i] = batch->elements[i + count];
}

/* ---- Loading ------------------------------------------------------------------------------- */

DEVICE void load_quad(word *to, const char *from)
{
    enum { QUAD_BYTES = QUAD * DTYPE_BYTES };
    element quad[QUAD];
    if (QUAD_BYTES == 4) {
        uint32_t loaded = __ldg((const uint32_t *)from);
        memcpy(quad, &loaded, sizeof loaded);
    } else if (QUAD_BYTES == 8) {
        uint2 loaded = __ldg((const uint2 *)from);
        memcpy(quad, &loaded, sizeof loaded);
    }
#pragma unroll
    for (int i = 0; i < QUAD_BYTES / 16; i++) {
        uint4 loaded = __ldg((const uint4 *)from + i);
        memcpy((char *)quad + 16 * i, &loaded, sizeof loaded);
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        to[i] = quad[i];
}

/* Only the first `present` elements of each line exist. */
DEVICE struct batch load_aligned(const struct axes_launch *launch, const char *const *starts,
                                 int depth, int present)
{
    struct batch batch;
    const char *from = NULL;
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        batch.elements[i] = (word)launch->filler;
    if (launch->loading == BY_QUADS) {
#pragma unroll
        for (int i = 0; i < BATCH; i += QUAD) {
            from = i % depth == 0 ? starts[i / depth] : from + launch->step;
            if (i % depth < present)
                load_quad(batch.elements + i, from);
        }
    } else {
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            from = i % depth == 0 ? starts[i / depth] : from + launch->step;
            if (i % depth < present)
                batch.elements[i] = __ldg((const element *)from);
        }
    }
    return batch;
}

DEVICE struct batch load_misaligned(const struct axes_launch *launch, const char *start,
                                    int present)
{
    struct batch batch = {};
#pragma unroll 1
    for (int i = 0; i < BATCH; i++) {
        drop_front(&batch, 1);
        batch.elements[BATCH - 1] =
            (word)(i < present ? load_by_bytes(start + i * launch->step, DTYPE_BYTES)
                               : launch->filler);
    }
    return batch;
}

/* ---- Adding -------------------------------------------------------------------------------- */

/* The index becomes `first` plus the place in the batch. */
DEVICE void find_best(const struct query *query, union tally *tally, const struct batch *batch,
                      int depth, uint64_t first)
{
    word best = (word)tally->best.score;
    int place = 0;
#pragma unroll
    for (int i = 0; i < depth; i++) {
        word score = score_of(&query->scoring, (element)batch->elements[i]);
        place = score > best ? i : place;
        best = score > best ? score : best;
    }
    if (best != (word)tally->best.score)
        tally->best.index = first + place;
    tally->best.score = best;
}

/* A signed element is made unsigned by a bias, which comes off at the end. */
DEVICE void add_integers(const struct query *query, union tally *tally, const struct batch *batch,
                         int depth)
{
    word bias = is_signed_integer(query->dtype) ? (word)1 << (8 * DTYPE_BYTES - 1) : 0;
    uint64_t lows = 0;
    uint64_t highs = 0;
#pragma unroll
    for (int i = 0; i < depth; i++) {
        word bits = batch->elements[i] ^ bias;
        lows += DTYPE_BYTES == 1 ? min((uint32_t)bits, (uint32_t)query->scoring.highest_bits)
                                 : (uint32_t)bits;
        highs += (uint64_t)bits >> 32;
    }
    int128 sum = ((int128)highs << 32) + lows - (int128)bias * depth;
    tally->integer = halves_of(whole_of(tally->integer) + sum);
}

DEVICE void skip_nans(const struct query *query, union tally *tally, struct batch *batch, int depth)
{
    unsigned skipped = 0;
#pragma unroll
    for (int i = 0; i < depth; i++) {
        bool nan = has_nan_bits(&query->scoring, (element)batch->elements[i]);
        skipped += nan;
        batch->elements[i] = nan ? 0 : batch->elements[i];
    }
    tally->real.skipped += skipped;
}

/* Turns elements of 8 and 16 bits into the bits of f32 values. */
DEVICE void widen_batch(enum work work, anyn_dtype dtype, struct batch *batch, int depth)
{
#pragma unroll
    for (int each = work == ADD_FLOATS ? ANYN_F16 : ANYN_BOOL; each < DTYPE_END; each++) {
        if (DTYPE_BYTES >= 4 || size_of((anyn_dtype)each) != DTYPE_BYTES || each != dtype)
            continue;
#pragma unroll
        for (int i = 0; i < depth; i++)
            batch->elements[i] =
                f32_bits(narrow_value((anyn_dtype)each, (uint32_t)batch->elements[i]));
    }
}

DEVICE double float_value(word bits)
{
    return DTYPE_BYTES == 8 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
}

DEVICE void add_with_errors(enum work work, anyn_dtype dtype, union tally *tally,
                            struct batch batch, int depth)
{
    const anyn_dtype signed_type = DTYPE_BYTES == 8 ? ANYN_I64 : ANYN_I32;
    const anyn_dtype unsigned_type = DTYPE_BYTES == 8 ? ANYN_U64 : ANYN_U32;
    bool whole = work == ADD_SQUARES && DTYPE_BYTES >= 4 && !is_float(dtype);
#pragma unroll 1
    for (int done = 0; done < depth; done += QUAD, drop_front(&batch, QUAD)) {
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            word bits = batch.elements[i];
            double value = !whole                 ? float_value(bits)
                           : dtype == signed_type ? wide_integer_value(signed_type, bits)
                                                  : wide_integer_value(unsigned_type, bits);
            estimate_add(&tally->real.sum, value);
            if (work == ADD_SQUARES && (DTYPE_BYTES == 8 || whole))
                estimate_add_product(&tally->real.squares, value, value);
            else if (work == ADD_SQUARES)
                estimate_add(&tally->real.squares, value * value);
        }
    }
}

/* A sum that comes out the same rounded down as rounded up is exact, as nearly all batches of
 * narrow floats are. Says whether this one was. */
DEVICE bool add_plainly(union tally *tally, const struct batch *batch, int depth)
{
    double low = float_value(batch->elements[0]);
    double high = low + 0; /* never -0 */
#pragma unroll
    for (int i = 1; i < depth; i++) {
        low = __dadd_rd(low, float_value(batch->elements[i]));
        high = __dadd_ru(high, float_value(batch->elements[i]));
    }
    if (low == high && depth < BATCH)
        tally->real.sum.head = high; /* it is the whole line */
    else if (low == high)
        estimate_add(&tally->real.sum, high);
    return low == high;
}

/* Adds the first `depth` elements. */
DEVICE void add_batch(enum work work, const struct query *query, union tally *tally,
                      struct batch batch, int depth, uint64_t first)
{
    if (work == FIND_BEST) {
        find_best(query, tally, &batch, depth, first);
    } else if (work == ADD_INTEGERS) {
        add_integers(query, tally, &batch, depth);
    } else {
        if (query->skip_nan)
            skip_nans(query, tally, &batch, depth);
        widen_batch(work, query->dtype, &batch, depth);
        if (work == ADD_SQUARES || DTYPE_BYTES == 8 || !add_plainly(tally, &batch, depth))
            add_with_errors(work, query->dtype, tally, batch, depth);
    }
}

#endif
