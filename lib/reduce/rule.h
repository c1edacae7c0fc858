/* The mathematics of the reductions: what a partial result holds, and how two of them merge.
 * Threads, thread blocks and chunks all combine through these functions. */
#ifndef ANYN_REDUCE_RULE_H
#define ANYN_REDUCE_RULE_H

#include "core/exact.h"

enum side { LOW, HIGH, SIDES };

/* The figures that need each kind of work. */
enum {
    NEEDS_LOW = ANYN_MIN | ANYN_ARGMIN,
    NEEDS_HIGH = ANYN_MAX | ANYN_ARGMAX,
    NEEDS_INDEX = ANYN_ARGMIN | ANYN_ARGMAX,
    NEEDS_SUM = ANYN_SUM | ANYN_MEAN | ANYN_VARIANCE | ANYN_NONFINITE,
    NEEDS_SQUARES = ANYN_VARIANCE
};

/* The best element on one side that is not a NaN. */
struct extreme {
    uint64_t key;   /* a side_key */
    uint64_t index; /* ANYN_NO_INDEX if there is none; any other value if no index was asked for */
};

/* What is asked. Partials merge only if these are equal. */
struct question {
    anyn_dtype dtype;
    uint32_t figures;
    uint32_t skip_nan;
    uint32_t ddof;
};

/* Fields that the question does not need may hold anything. So a pass for extremes alone leaves
 * the counts at zero, and sets first_nan only if a NaN propagates; with no index asked for, any
 * value but ANYN_NO_INDEX then does. */
struct partial {
    struct question question;
    uint64_t count;
    uint64_t first_nan;
    struct extreme extremes[SIDES];
    uint64_t nan_count;
    uint64_t inf_counts[SIDES];
    int64_t sum[SUM_LIMBS];        /* of the finite elements */
    int64_t squares[SQUARE_LIMBS]; /* likewise */
};

SHARED bool needs_side(uint32_t figures, enum side side)
{
    return figures & (side == LOW ? NEEDS_LOW : NEEDS_HIGH);
}

/* Turns an order key into one for which larger is better on this side, and back. */
SHARED uint64_t side_key(anyn_dtype dtype, enum side side, uint64_t key)
{
    return side == LOW ? key ^ all_bits(dtype) : key;
}

SHARED void extreme_merge(anyn_dtype dtype, struct extreme *best, struct extreme other)
{
    if (other.index == ANYN_NO_INDEX)
        return;
    uint64_t ours = tie_key(dtype, best->key);
    uint64_t theirs = tie_key(dtype, other.key);
    if (theirs > ours || (theirs == ours && other.index < best->index))
        best->index = other.index;
    best->key = max_u64(best->key, other.key);
}

/* Everything but the sums, which a GPU block clears with all its threads. */
SHARED void partial_start_scalars(struct partial *partial, struct question question)
{
    partial->question = question;
    partial->count = 0;
    partial->first_nan = ANYN_NO_INDEX;
    partial->nan_count = 0;
    for (int side = LOW; side < SIDES; side++) {
        partial->extremes[side].key = 0;
        partial->extremes[side].index = ANYN_NO_INDEX;
        partial->inf_counts[side] = 0;
    }
}

/* Clears only the limbs that the question uses, since a small call would notice the rest. */
SHARED_COLD void partial_start(struct partial *partial, struct question question)
{
    size_t sum_bytes = sum_limbs(question.dtype) * sizeof(int64_t);
    partial_start_scalars(partial, question);
    if (question.figures & NEEDS_SUM)
        memset(partial->sum, 0, sum_bytes);
    if (question.figures & NEEDS_SQUARES)
        memset(partial->squares, 0, 2 * sum_bytes);
}

SHARED_COLD void partial_merge(struct partial *partial, const struct partial *other)
{
    anyn_dtype dtype = partial->question.dtype;
    partial->count += other->count;
    partial->first_nan = min_u64(partial->first_nan, other->first_nan);
    partial->nan_count += other->nan_count;
    for (int side = LOW; side < SIDES; side++) {
        extreme_merge(dtype, &partial->extremes[side], other->extremes[side]);
        partial->inf_counts[side] += other->inf_counts[side];
    }
    if (partial->question.figures & NEEDS_SUM)
        exact_merge(partial->sum, other->sum, sum_limbs(dtype));
    if (partial->question.figures & NEEDS_SQUARES)
        exact_merge(partial->squares, other->squares, 2 * sum_limbs(dtype));
}

/* Sums of up to 2^30 integers, and of their squares, as 32-bit columns that need no carrying. */
struct integer_sums {
    int64_t sum[2];
    int64_t squares[4];
};

SHARED void add_to_columns(int64_t *columns, uint64_t value)
{
    columns[0] += (uint32_t)value;
    columns[1] += (int64_t)(value >> 32);
}

/* For elements of 32 and 64 bits. Narrower ones are best summed by each device's own dot products.
 */
SHARED void integer_add(anyn_dtype dtype, struct integer_sums *sums, uint64_t bits)
{
    int64_t value = is_signed_integer(dtype) ? sign_extend(dtype, bits) : (int64_t)bits;
    if (size_of(dtype) < 8) {
        sums->sum[0] += value;
    } else {
        sums->sum[0] += (uint32_t)bits;
        sums->sum[1] += is_signed_integer(dtype) ? value >> 32 : (int64_t)(bits >> 32);
    }
}

SHARED void integer_add_square(anyn_dtype dtype, struct integer_sums *sums, uint64_t bits)
{
    bool negative = is_signed_integer(dtype) && (bits & sign_bit(dtype));
    uint64_t magnitude = negative ? -bits : bits;
    uint64_t low = (uint32_t)magnitude;
    uint64_t high = size_of(dtype) < 8 ? 0 : magnitude >> 32;
    add_to_columns(sums->squares, low * low);
    add_to_columns(sums->squares + 1, low * high);
    add_to_columns(sums->squares + 1, low * high);
    add_to_columns(sums->squares + 2, high * high);
}

#endif
