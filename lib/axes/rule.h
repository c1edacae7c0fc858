/* The mathematics of one line: its small running result, how two of those merge, and the figure
 * that comes of it. A sum whose rounding the tally cannot prove is left to exact_line.h. */
#ifndef ANYN_AXES_RULE_H
#define ANYN_AXES_RULE_H

#include "axes/estimate.h"
#include "core/narrow_floats.h"
#include "reduce/rule.h"

enum work { FIND_BEST, ADD_INTEGERS, ADD_FLOATS, ADD_SQUARES, WORKS };

/* Turns an element into an unsigned score as wide as itself, for which higher is better, by masks
 * alone: so one loop serves min and max, either NaN policy, and all types of a size. */
struct scoring {
    uint64_t highest_bits;     /* 1 for bool, whose other values count as that */
    uint64_t highest_positive; /* for an index, -0 is positive too, and so ties with +0 */
    uint64_t float_sign;       /* 0 for integers */
    uint64_t flip_positive, flip_negative;
    uint64_t highest_doubled; /* NaNs are above this once the sign is shifted out */
    uint64_t nan_score;       /* the highest or the lowest, which no other float has */
    uint64_t nan;
};

/* What is asked of every line. */
struct query {
    anyn_dtype dtype, out_dtype;
    uint32_t figure, skip_nan, ddof;
    enum work work;
    uint32_t out_bytes;
    bool is_guarded; /* a tally's sum is not finite only if an element is not */
    uint64_t length; /* 1 or more */
    struct scoring scoring;
};

/* All zeros is the tally of nothing. The work decides the member. */
enum { TALLY_WORDS = 7 };
union tally {
    uint64_t words[TALLY_WORDS];
    struct {
        uint64_t score, index;
    } best;
    anyn_int128 integer;
    struct {
        struct estimate sum;
        uint64_t skipped;
        struct estimate squares;
    } real;
};

/* What keeps a line from its answer. Those of many lines are joined with |. */
enum { UNPROVEN = 1 << 0, TOO_FEW = 1 << 1, TOO_LARGE = 1 << 2, TROUBLES = 3 };

struct answer {
    uint64_t bits;
    unsigned trouble;
};

SHARED int tally_words(enum work work)
{
    return work == ADD_SQUARES ? TALLY_WORDS : work == ADD_FLOATS ? 4 : 2;
}

SHARED anyn_int128 halves_of(int128 value)
{
    anyn_int128 halves = {(uint64_t)value, (int64_t)(value >> 64)};
    return halves;
}

SHARED int128 whole_of(anyn_int128 halves)
{
    return (int128)((uint128)halves.high << 64 | halves.low);
}

SHARED void tally_merge(enum work work, union tally *tally, const union tally *other)
{
    if (work == FIND_BEST) {
        if (other->best.score > tally->best.score ||
            (other->best.score == tally->best.score && other->best.index < tally->best.index))
            tally->best = other->best;
    } else if (work == ADD_INTEGERS) {
        tally->integer = halves_of(whole_of(tally->integer) + whole_of(other->integer));
    } else {
        estimate_merge(&tally->real.sum, other->real.sum);
        tally->real.skipped += other->real.skipped;
        if (work == ADD_SQUARES)
            estimate_merge(&tally->real.squares, other->real.squares);
    }
}

/* Whether an f32 holds every element exactly, and so an f64 its square. */
SHARED bool has_narrow_values(anyn_dtype dtype)
{
    return size_of(dtype) < 4 || dtype == ANYN_F32;
}

SHARED float narrow_value(anyn_dtype dtype, uint32_t bits)
{
    uint32_t sign = is_signed_integer(dtype) ? (uint32_t)sign_bit(dtype) : 0;
    if (is_float(dtype))
        return f32_of(dtype, bits);
    return (float)(dtype == ANYN_BOOL ? bits != 0 : (int32_t)((bits ^ sign) - sign));
}

/* An integer of 32 or 64 bits. One that an f64 might not hold becomes a NaN, which proves nothing.
 */
SHARED double wide_integer_value(anyn_dtype dtype, uint64_t bits)
{
    double value = is_signed_integer(dtype) ? (double)sign_extend(dtype, bits) : (double)bits;
    return size_of(dtype) < 8 || fabs(value) < 0x1p53 ? value : NAN;
}

/* ---- Answers ------------------------------------------------------------------------------- */

/* Marks an unproven line in the output. No answer has these bits, which are a NaN's. */
SHARED uint64_t unproven_mark(unsigned out_bytes)
{
    return out_bytes == 8 ? UINT64_MAX : UINT32_MAX;
}

SHARED struct answer answer_of(uint64_t bits, unsigned trouble)
{
    struct answer answer = {bits, trouble};
    return answer;
}

SHARED struct answer best_answer(const struct query *query, uint64_t score, uint64_t index)
{
    const struct scoring *scoring = &query->scoring;
    bool nan = scoring->float_sign && score == scoring->nan_score;
    uint64_t bits = score ^ scoring->flip_positive;
    if (scoring->float_sign)
        bits = bits & scoring->float_sign ? bits ^ scoring->float_sign
                                          : score ^ scoring->flip_negative;
    bool is_missing = nan && query->skip_nan;
    if (query->figure & NEEDS_INDEX)
        bits = is_missing ? ANYN_NO_INDEX : index;
    else if (nan)
        bits = scoring->nan;
    return answer_of(bits, is_missing ? TOO_FEW : 0);
}

SHARED struct answer integer_answer(anyn_dtype out_dtype, anyn_int128 sum)
{
    int64_t high_if_it_fits = out_dtype == ANYN_I64 ? (int64_t)sum.low >> 63 : 0;
    return answer_of(sum.low, sum.high == high_if_it_fits ? 0 : TOO_LARGE);
}

/* The output's type, in a form that lets the compiler see that it is one of two. */
SHARED anyn_dtype real_type(const struct query *query)
{
    return query->out_dtype == ANYN_F64 ? ANYN_F64 : ANYN_F32;
}

SHARED bool is_too_few(uint32_t figure, uint32_t ddof, uint64_t values)
{
    return figure != ANYN_SUM && values <= (figure == ANYN_MEAN ? 0 : ddof);
}

/* The figure of a line whose sum is an infinity or a NaN. */
SHARED uint64_t nonfinite_figure(uint32_t figure, anyn_dtype as, double sum)
{
    bool nan = sum != sum || (figure != ANYN_SUM && figure != ANYN_MEAN);
    return nan ? canonical_nan(as) : bits_as(as, sum);
}

/* What a sum is divided by for a mean, or a spread for a variance. The second is 1 unless an f64
 * might not hold their product. With too few values there is a 0, which spoils the proof. */
struct divisors {
    double first, second;
};

SHARED struct divisors divisors_for(enum work work, uint32_t ddof, uint64_t values)
{
    double n = (double)values;
    struct divisors apart = {n, work != ADD_SQUARES ? 1 : values > ddof ? n - ddof : 0};
    struct divisors together = {n * apart.second, 1};
    return values >> 26 == 0 ? together : apart;
}

/* Whether an f64 holds the number of elements, as it does unless they repeat. */
SHARED bool is_countable(const struct query *query)
{
    return query->length >> 53 == 0;
}

/* From a line's sum, or for squares its spread. */
SHARED struct estimate figure_of(enum work work, const struct query *query, struct estimate total,
                                 struct divisors left)
{
    if (work != ADD_SQUARES && query->figure == ANYN_SUM)
        return estimate_tidied(total);
    ROLLED
    do {
        total = estimate_divide(total, left.first);
        left.first = left.second;
        left.second = 1;
    } while (work == ADD_SQUARES && left.first != 1);
    return work == ADD_SQUARES && query->figure == ANYN_STD ? estimate_square_root(total) : total;
}

/* A sum that is just its head needs no proof. */
SHARED bool is_plain(struct estimate sum)
{
    return (fabs(sum.tail) + sum.slack == 0) & (fabs(sum.head) < INFINITY);
}

SHARED struct answer answer_without_proof(const struct query *query, double sum, uint64_t values)
{
    const anyn_dtype as = real_type(query);
    if (is_too_few(query->figure, query->ddof, values))
        return answer_of(canonical_nan(as), TOO_FEW);
    if (!isfinite(sum) && query->is_guarded)
        return answer_of(nonfinite_figure(query->figure, as, sum), 0);
    return answer_of(unproven_mark(size_of(as)), UNPROVEN);
}

SHARED struct answer real_answer(enum work work, const struct query *query, struct estimate sum,
                                 struct estimate squares, uint64_t values)
{
    const anyn_dtype as = real_type(query);
    if (work != ADD_SQUARES && query->figure == ANYN_SUM && is_plain(sum))
        return answer_of(bits_as(as, sum.head), 0);
    struct estimate total =
        work == ADD_SQUARES ? estimate_spread(sum, squares, (double)values) : sum;
    struct divisors divisors = divisors_for(work, query->ddof, values);
    /* A few narrow elements mostly have a plain spread, and one division rounds that rightly. */
    if (work == ADD_SQUARES && query->figure == ANYN_VARIANCE && as == ANYN_F64 &&
        is_plain(total) && divisors.first != 0 && divisors.second == 1)
        return answer_of(f64_bits(total.head / divisors.first), 0);
    struct estimate figure = figure_of(work, query, total, divisors);
    uint64_t bits;
    if (as == ANYN_F64
            ? estimate_round(figure, ANYN_F64, &bits)
            : estimate_round_roughly(figure, &bits) || estimate_round(figure, ANYN_F32, &bits))
        return answer_of(bits, 0);
    return answer_without_proof(query, sum.head, values);
}

SHARED struct answer tally_answer(enum work work, const struct query *query,
                                  const union tally *tally)
{
    if (work == FIND_BEST)
        return best_answer(query, tally->best.score, tally->best.index);
    if (work == ADD_INTEGERS && !is_float(query->out_dtype))
        return integer_answer(query->out_dtype, tally->integer);
    struct estimate sum =
        work == ADD_INTEGERS ? estimate_of_integer(tally->integer) : tally->real.sum;
    if (work == ADD_INTEGERS && !is_countable(query))
        sum.slack = INFINITY;
    return real_answer(work, query, sum, tally->real.squares,
                       query->length - (work == ADD_INTEGERS ? 0 : tally->real.skipped));
}

SHARED void put_answer(void *out, unsigned bytes, uint64_t slot, uint64_t bits)
{
    if (bytes == 4)
        ((uint32_t *)out)[slot] = (uint32_t)bits;
    else if (bytes == 8)
        ((uint64_t *)out)[slot] = bits;
    else if (bytes == 2)
        ((uint16_t *)out)[slot] = (uint16_t)bits;
    else
        ((uint8_t *)out)[slot] = (uint8_t)bits;
}

#endif
