/* What a partial comparison holds, and how two of them merge. Threads, launches and chunks all
 * combine through these functions. */
#ifndef ANYN_COMPARE_PARTIAL_H
#define ANYN_COMPARE_PARTIAL_H

#include "compare/region.h"
#include "compare/rule.h"
#include "core/exact.h"

/* The position of 2^0 in the sum of squares. It leaves room for all 53 bits of the smallest. */
enum { SQUARE_ORIGIN = 2227 };

/* Partials merge only if these are equal. It has no padding. */
struct terms {
    struct rule rule;
    struct layout layout;
};

enum tally { UNEQUAL, FINITE_MISMATCHES, NONFINITE_MISMATCHES, MATCHED_NANS, NONFINITE, TALLIES };

/* A pair, as the bits of its elements. */
struct witness {
    uint64_t index; /* ANYN_NO_INDEX if there is none */
    uint64_t a, b;
};

/* With ANYN_COUNT_ONLY, only `count` and the UNEQUAL tally mean anything. */
struct comparison {
    struct terms terms;
    uint64_t count, tallies[TALLIES];
    struct witness first_finite, first_nonfinite; /* mismatches */
    struct witness worst[ERRORS];
    struct range region[LONG_AXES];
    int64_t squares[SQUARE_LIMBS];
};

SHARED struct witness no_witness(void)
{
    struct witness none = {ANYN_NO_INDEX, 0, 0};
    return none;
}

SHARED struct witness earlier(struct witness one, struct witness other)
{
    return other.index < one.index ? other : one;
}

SHARED struct gap gap_of_witness(const struct rule *rule, struct witness witness)
{
    return gap_of(rule, rule->a_dtype, witness.a, rule->b_dtype, witness.b);
}

SHARED_COLD uint128 score_of_witness(const struct rule *rule, enum error error,
                                     struct witness witness)
{
    return witness.index == ANYN_NO_INDEX
               ? 0
               : score_of(error, gap_of_witness(rule, witness), are_integers(rule));
}

SHARED struct witness worse(const struct rule *rule, enum error error, struct witness one,
                            struct witness other)
{
    uint128 ours = score_of_witness(rule, error, one);
    uint128 theirs = score_of_witness(rule, error, other);
    return ours == theirs ? earlier(one, other) : theirs > ours ? other : one;
}

SHARED_COLD void comparison_start(struct comparison *comparison, const struct terms *terms)
{
    memset(comparison, 0, sizeof *comparison);
    comparison->terms = *terms;
    comparison->first_finite = comparison->first_nonfinite = no_witness();
    for (int error = 0; error < ERRORS; error++)
        comparison->worst[error] = no_witness();
    for (uint64_t axis = 0; axis < terms->layout.axes; axis++)
        comparison->region[axis] = empty_range();
}

/* Starts a comparison for pairs from index `first`, that will be merged into `whole`. The largest
 * errors before there spare it the work of finding smaller ones. */
SHARED_COLD void comparison_start_after(struct comparison *part, const struct comparison *whole,
                                        uint64_t first)
{
    comparison_start(part, &whole->terms);
    for (int error = 0; error < ERRORS; error++)
        if (whole->worst[error].index < first)
            part->worst[error] = whole->worst[error];
}

SHARED_COLD void comparison_merge(struct comparison *comparison, const struct comparison *other)
{
    comparison->count += other->count;
    for (int tally = 0; tally < TALLIES; tally++)
        comparison->tallies[tally] += other->tallies[tally];
    comparison->first_finite = earlier(comparison->first_finite, other->first_finite);
    comparison->first_nonfinite = earlier(comparison->first_nonfinite, other->first_nonfinite);
    for (int error = 0; error < ERRORS; error++)
        comparison->worst[error] = worse(&comparison->terms.rule, (enum error)error,
                                         comparison->worst[error], other->worst[error]);
    for (uint64_t axis = 0; axis < comparison->terms.layout.axes; axis++)
        range_add(&comparison->region[axis], other->region[axis].low, other->region[axis].high);
    exact_merge(comparison->squares, other->squares, SQUARE_LIMBS);
}

#endif
