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

/* Most lines use few of their type's limbs. Squares have two for each of these. */
struct limb_range {
    int first, count;
};

SHARED struct limb_range limbs_in_use(const struct query *query, struct exact_line line)
{
    enum { SPARE_LIMBS = 4 }; /* for what the last has not carried, for repeats, and for the sign */
    const int limbs = sum_limbs(query->dtype);
    int first = limbs;
    int last = 0;
    HALF_ROLLED
    for (int i = 0; i < limbs; i++) {
        int64_t bits = line.sum[i];
        if (query->work == ADD_SQUARES)
            bits |= line.squares[2 * i] | line.squares[2 * i + 1];
        first = bits != 0 && i < first ? i : first;
        last = bits != 0 ? i : last;
    }
    first = first > last || !is_float(query->out_dtype) ? 0 : first;
    struct limb_range range = {first, (int)min_u64(last + 1 + SPARE_LIMBS, limbs) - first};
    return range;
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

    struct limb_range range = limbs_in_use(query, line);
    int limbs = range.count;
    int origin = sum_origin(query->dtype) - 32 * range.first;
    line.sum += range.first;
    line.squares += 2 * range.first;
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
        if (figure.digits[0] == 0) /* equal values, the commonest reason to be here */
            return answer_of(0, 0);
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
