/* From a partial to the figures that were asked for. The host runs this for blocking calls, and
 * the kernel's last block for asynchronous ones. */
#ifndef ANYN_REDUCE_FINISH_H
#define ANYN_REDUCE_FINISH_H

#include "core/rounding.h"
#include "reduce/rule.h"

SHARED bool nan_propagates(const struct partial *partial)
{
    return !partial->question.skip_nan && partial->first_nan != ANYN_NO_INDEX;
}

SHARED uint64_t value_count(const struct partial *partial)
{
    return partial->count - (partial->question.skip_nan ? partial->nan_count : 0);
}

SHARED void finish_extreme(anyn_dtype dtype, const struct partial *partial, enum side side,
                           anyn_result *result)
{
    uint32_t asked = partial->question.figures & (side == LOW ? NEEDS_LOW : NEEDS_HIGH);
    struct extreme best = partial->extremes[side];
    anyn_value value = widen(dtype, bits_of_key(dtype, side_key(dtype, side, best.key)));
    if (nan_propagates(partial)) {
        value.u = canonical_nan(ANYN_F64);
        best.index = partial->first_nan;
    }
    if (best.index == ANYN_NO_INDEX) {
        result->missing |= asked;
        return;
    }
    if (asked & ~NEEDS_INDEX)
        *(side == LOW ? &result->min : &result->max) = value;
    if (asked & NEEDS_INDEX)
        *(side == LOW ? &result->argmin : &result->argmax) = best.index;
}

/* The sum's bits in an IEEE type if a NaN or an infinity decides it, else 0. */
SHARED uint64_t nonfinite_sum(const struct partial *partial, anyn_dtype as)
{
    bool below = partial->inf_counts[LOW] != 0;
    bool above = partial->inf_counts[HIGH] != 0;
    if (nan_propagates(partial) || (below && above))
        return canonical_nan(as);
    return below || above ? lowest_nonfinite(as) | (below ? sign_bit(as) : 0) : 0;
}

SHARED uint64_t rounded_sum(const struct partial *partial, struct head magnitude, bool negative,
                            anyn_dtype as)
{
    uint64_t nonfinite = nonfinite_sum(partial, as);
    return nonfinite ? nonfinite : head_round(magnitude, as) | (negative ? sign_bit(as) : 0);
}

SHARED anyn_int128 integer_sum(const int64_t *magnitude, bool negative)
{
    uint128 sum = 0;
    for (int i = 3; i >= 0; i--)
        sum = sum << 32 | (uint64_t)magnitude[i];
    sum = negative ? -sum : sum;
    anyn_int128 halves = {(uint64_t)sum, (int64_t)(sum >> 64)};
    return halves;
}

/* Turns `squares` into n * squares - sum^2, which is n^2 times the population variance. Being
 * exact, the subtraction loses nothing however large the mean is. */
SHARED_COLD void subtract_squared_sum(int64_t *squares, const int64_t *sum, int limbs, uint64_t n)
{
    exact_carry(squares, 2 * limbs);
    ROLLED
    for (int i = 2 * limbs - 1; i >= 0; i--) {
        uint64_t digit = (uint64_t)squares[i];
        if (digit == 0)
            continue;
        squares[i] = 0;
        add_to_columns(squares + i, digit * (uint32_t)n);
        add_to_columns(squares + i + 1, digit * (n >> 32));
    }
    int lowest = 0;
    ROLLED
    while (lowest < limbs && sum[lowest] == 0)
        lowest++;
    ROLLED
    for (int i = lowest; i < limbs; i++) {
        ROLLED
        for (int j = lowest; sum[i] != 0 && j <= i; j++) {
            uint64_t product = (uint64_t)sum[i] * (uint64_t)sum[j];
            int64_t times = i == j ? 1 : 2;
            squares[i + j] -= times * (uint32_t)product;
            squares[i + j + 1] -= times * (int64_t)(product >> 32);
        }
    }
    exact_carry(squares, 2 * limbs);
}

/* partial->sum holds the sum's magnitude. */
SHARED void finish_variance(anyn_dtype dtype, struct partial *partial, anyn_result *result)
{
    uint64_t n = value_count(partial);
    if (n <= partial->question.ddof) {
        result->missing |= ANYN_VARIANCE;
        return;
    }
    if (nonfinite_sum(partial, ANYN_F64)) {
        result->variance = result->std = f64_from_bits(canonical_nan(ANYN_F64));
        return;
    }
    subtract_squared_sum(partial->squares, partial->sum, sum_limbs(dtype), n);
    struct leading spread =
        leading_of(partial->squares, 2 * sum_limbs(dtype), 2 * sum_origin(dtype));
    struct head variance =
        head_of(leading_divide(leading_divide(spread, n), n - partial->question.ddof));
    result->variance = f64_from_bits(head_round(variance, ANYN_F64));
    result->std = f64_from_bits(head_round(head_square_root(variance), ANYN_F64));
}

SHARED void finish_sum(anyn_dtype dtype, struct partial *partial, anyn_result *result)
{
    uint32_t figures = partial->question.figures;
    bool negative = exact_take_sign(partial->sum, sum_limbs(dtype));
    struct leading sum = leading_of(partial->sum, sum_limbs(dtype), sum_origin(dtype));
    if (figures & ANYN_SUM) {
        struct head head = head_of(sum);
        result->sum = f64_from_bits(rounded_sum(partial, head, negative, ANYN_F64));
        result->sum_f32 = f32_from_bits((uint32_t)rounded_sum(partial, head, negative, ANYN_F32));
        if (!is_float(dtype))
            result->sum_integer = integer_sum(partial->sum, negative);
    }
    if ((figures & ANYN_MEAN) && value_count(partial) == 0) {
        result->missing |= ANYN_MEAN;
    } else if (figures & ANYN_MEAN) {
        struct head mean = head_of(leading_divide(sum, value_count(partial)));
        result->mean = f64_from_bits(rounded_sum(partial, mean, negative, ANYN_F64));
    }
    if (figures & ANYN_NONFINITE) {
        result->nan_count = partial->nan_count;
        result->inf_count = partial->inf_counts[LOW] + partial->inf_counts[HIGH];
        result->first_nan = partial->first_nan;
    }
}

/* Uses the partial's sums as working space. `dtype` is the question's, and `possible` includes its
 * figures: a kernel passes constants, and so holds only the code that it can reach. */
SHARED void finish(anyn_dtype dtype, uint32_t possible, struct partial *partial,
                   anyn_result *result)
{
    uint32_t figures = partial->question.figures & possible;
    memset(result, 0, sizeof *result);
    result->count = partial->count;
    if (figures & NEEDS_LOW)
        finish_extreme(dtype, partial, LOW, result);
    if (figures & NEEDS_HIGH)
        finish_extreme(dtype, partial, HIGH, result);
    if (figures & NEEDS_SUM)
        finish_sum(dtype, partial, result);
    if (figures & NEEDS_SQUARES)
        finish_variance(dtype, partial, result);
}

#endif
