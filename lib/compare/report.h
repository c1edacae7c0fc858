/* From a partial comparison to its report. The host runs this for blocking calls, and the kernel's
 * last block for asynchronous ones. Floating-point arithmetic must be in its default mode. */
#ifndef ANYN_COMPARE_REPORT_H
#define ANYN_COMPARE_REPORT_H

#include "compare/partial.h"

SHARED anyn_value value_of_element(anyn_dtype dtype, uint64_t bits)
{
    anyn_value value = widen(dtype, dtype == ANYN_BOOL ? bits != 0 : bits);
    if (is_nan(dtype, bits))
        value.u = canonical_nan(ANYN_F64);
    return value;
}

SHARED anyn_pair pair_of(const struct rule *rule, struct witness witness)
{
    anyn_pair pair = {witness.index, value_of_element(rule->a_dtype, witness.a),
                      value_of_element(rule->b_dtype, witness.b)};
    return pair;
}

SHARED anyn_error error_of(const struct rule *rule, enum error kind, struct witness witness)
{
    anyn_error error = {pair_of(rule, witness), 0, {0, 0}};
    if (witness.index == ANYN_NO_INDEX)
        return error;
    struct gap gap = gap_of_witness(rule, witness);
    error.error = kind == STEPS      ? (double)gap.steps
                  : kind == RELATIVE ? gap.size / gap.reference
                                     : gap.size;
    if (kind == STEPS || (kind == ABSOLUTE && are_integers(rule))) {
        error.exact.low = (uint64_t)gap.steps;
        error.exact.high = (int64_t)(gap.steps >> 64);
    }
    return error;
}

SHARED double rmse_of(struct comparison *comparison, double largest)
{
    uint64_t finite = comparison->count - comparison->tallies[NONFINITE];
    if (finite == 0)
        return f64_from_bits(canonical_nan(ANYN_F64));
    /* A difference that overflows f64 has no place in the sum. */
    if (largest == 0 || largest == INFINITY)
        return largest;
    exact_carry(comparison->squares, SQUARE_LIMBS);
    struct leading sum = leading_of(comparison->squares, SQUARE_LIMBS, SQUARE_ORIGIN);
    return f64_from_bits(
        head_round(head_square_root(head_of(leading_divide(sum, finite))), ANYN_F64));
}

SHARED void report_region(const struct comparison *comparison, anyn_report *report)
{
    const struct layout *layout = &comparison->terms.layout;
    uint64_t left = layout->long_axes;
    ROLLED
    for (int axis = 0; left != 0; axis++, left &= left - 1) {
        uint64_t *ends = report->region[trailing_zeros(left)];
        ends[0] = comparison->region[axis].low / layout->periods[axis + 1];
        ends[1] = comparison->region[axis].high / layout->periods[axis + 1];
    }
}

/* `report` starts as zeros. Uses the comparison's squares as working space. `rule` is the
 * comparison's: a kernel passes one whose types are constants, and so holds only their code. */
SHARED void write_report(const struct rule *rule, struct comparison *comparison,
                         anyn_report *report)
{
    const uint64_t *tallies = comparison->tallies;
    report->count = comparison->count;
    report->unequal = tallies[UNEQUAL];
    if (rule->flags & ANYN_COUNT_ONLY)
        return;
    report->rtol = rule->rtol;
    report->atol = rule->atol;
    report->mismatches = tallies[FINITE_MISMATCHES] + tallies[NONFINITE_MISMATCHES];
    report->nonfinite_mismatches = tallies[NONFINITE_MISMATCHES];
    report->matched_nans = tallies[MATCHED_NANS];
    report->first = pair_of(rule, earlier(comparison->first_finite, comparison->first_nonfinite));
    report->first_nonfinite = pair_of(rule, comparison->first_nonfinite);
    ROLLED
    for (int kind = 0; kind < ERRORS; kind++)
        *(kind == ABSOLUTE   ? &report->max_abs
          : kind == RELATIVE ? &report->max_rel
                             : &report->max_ulps) =
            error_of(rule, (enum error)kind, comparison->worst[kind]);
    report->rmse = rmse_of(comparison, report->max_abs.error);
    if (tallies[FINITE_MISMATCHES] != 0)
        report_region(comparison, report);
}

#endif
