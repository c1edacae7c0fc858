/* A line's sum, mean, variance or std from exact accumulators. */
#ifndef ANYN_AXES_EXACT_LINE_H
#define ANYN_AXES_EXACT_LINE_H

#include "axes/rule.h"
#include "reduce/finish.h"

/* As in a partial. The limbs are used up as working space. */
struct exact_line {
    uint64_t nan_count;
    const uint64_t *inf_counts;
    int64_t *sum, *squares;
};

SHARED_COLD void exact_multiply(int64_t *limbs, int count, uint64_t factor)
{
    int128 carry = 0;
    exact_carry(limbs, count);
    for (int i = 0; i < count - 1; i++) {
        carry += (int128)limbs[i] * factor;
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    limbs[count - 1] = (int64_t)(carry + (int128)limbs[count - 1] * factor);
}

/* Each element that was added stands for `repeats`. */
SHARED struct answer exact_answer(const struct query *query, struct exact_line line,
                                  uint64_t repeats)
{
    line.nan_count *= repeats;
    anyn_dtype as = real_type(query);
    uint64_t values = query->length - (query->skip_nan ? line.nan_count : 0);
    if (is_too_few(query->figure, query->ddof, values))
        return answer_of(canonical_nan(as), TOO_FEW);
    bool nan = values + line.nan_count != query->length;
    if (nan || line.inf_counts[LOW] || line.inf_counts[HIGH]) {
        nan |= line.inf_counts[LOW] && line.inf_counts[HIGH];
        double infinity = line.inf_counts[LOW] ? -INFINITY : INFINITY;
        return answer_of(nonfinite_figure(query->figure, as, nan ? NAN : infinity), 0);
    }

    int limbs = sum_limbs(query->dtype);
    int origin = sum_origin(query->dtype);
    if (repeats > 1)
        exact_multiply(line.sum, limbs, repeats);
    if (repeats > 1 && query->work == ADD_SQUARES)
        exact_multiply(line.squares, 2 * limbs, repeats);
    bool negative = exact_take_sign(line.sum, limbs);
    if (!is_float(query->out_dtype))
        return integer_answer(query->out_dtype, integer_sum(line.sum, negative));
    struct leading figure;
    if (query->work == ADD_SQUARES) {
        subtract_squared_sum(line.squares, line.sum, limbs, values);
        figure = leading_of(line.squares, 2 * limbs, 2 * origin);
        figure = leading_divide(figure, values - query->ddof);
        negative = false;
    } else {
        figure = leading_of(line.sum, limbs, origin);
    }
    struct head head = head_of(query->figure == ANYN_SUM ? figure : leading_divide(figure, values));
    if (query->figure == ANYN_STD)
        head = head_square_root(head);
    return answer_of(head_round(head, as) | (negative ? sign_bit(as) : 0), 0);
}

#endif
