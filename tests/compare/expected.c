#include "expected.h"

#include "layout.h"
#include "reference.h"
#include "testing.h"

#include <math.h>

typedef unsigned __int128 uint128;
enum { DIFFERENCE_PRECISION = 2200 };

struct truth_of_pair {
    uint128 steps;
    anyn_value a, b;
    double size, ratio;
    bool finite, unequal, mismatch, matched_nan, has_ratio;
};

static bool is_integer(anyn_dtype dtype)
{
    return !layout_of(dtype)->fraction_bits;
}

static anyn_dtype coarser(const anyn_comparison *how)
{
    static const anyn_dtype from_coarsest[] = {
        ANYN_BOOL, ANYN_F8_E5M2, ANYN_F8_E4M3, ANYN_I8,  ANYN_BF16, ANYN_U8,  ANYN_F16, ANYN_I16,
        ANYN_U16,  ANYN_F32,     ANYN_I32,     ANYN_U32, ANYN_F64,  ANYN_I64, ANYN_U64};
    const anyn_dtype *dtype = from_coarsest;
    while (*dtype != how->a_dtype && *dtype != how->b_dtype)
        dtype++;
    return *dtype;
}

static void set_tolerance(anyn_report *report, const anyn_comparison *how)
{
    static const double automatic[LAST_DTYPE + 1][2] = {[ANYN_F16] = {1e-3, 1e-5},
                                                        [ANYN_BF16] = {1.6e-2, 1e-5},
                                                        [ANYN_F32] = {1.3e-6, 1e-5},
                                                        [ANYN_F64] = {1e-7, 1e-7}};
    bool is_auto = how->flags & ANYN_AUTO_TOLERANCE;
    report->rtol = is_auto ? automatic[coarser(how)][0] : how->rtol;
    report->atol = is_auto ? automatic[coarser(how)][1] : how->atol;
}

/* How many of the type's steps lie between zero and a value. Integer steps stop at 2^120. */
static void count_steps(mpfr_t steps, anyn_dtype dtype, long double value)
{
    const struct layout *layout = layout_of(dtype);
    if (is_integer(dtype)) {
        mpfr_set_ld(steps, fmaxl(fminl(value, 0x1p120L), -0x1p120L), MPFR_RNDN);
        return;
    }
    int lowest = 1 - layout->bias;
    int binade = value != 0 && ilogbl(value) > lowest ? ilogbl(value) : lowest;
    mpfr_set_ld(steps, ldexpl(fabsl(value), layout->fraction_bits - binade), MPFR_RNDN);
    mpfr_add_ui(steps, steps, (uint64_t)(binade - lowest) << layout->fraction_bits, MPFR_RNDN);
    mpfr_setsign(steps, steps, value < 0, MPFR_RNDN);
}

static uint128 steps_between(anyn_dtype dtype, long double a, long double b)
{
    MPFR_DECL_INIT(from, DIFFERENCE_PRECISION);
    MPFR_DECL_INIT(to, DIFFERENCE_PRECISION);
    count_steps(from, dtype, a);
    count_steps(to, dtype, b);
    mpfr_sub(to, to, from, MPFR_RNDN);
    mpfr_abs(to, to, MPFR_RNDN);
    mpfr_ceil(to, to);
    mpfr_div_2ui(to, to, 64, MPFR_RNDN);
    uint128 high = mpfr_get_ui(to, MPFR_RNDZ);
    mpfr_frac(to, to, MPFR_RNDN);
    mpfr_mul_2ui(to, to, 64, MPFR_RNDN);
    return high << 64 | mpfr_get_ui(to, MPFR_RNDZ);
}

static anyn_value widened(anyn_dtype dtype, long double value)
{
    if (!is_integer(dtype))
        return (anyn_value){.f = isnan(value) ? NAN : (double)value};
    return value < 0 ? (anyn_value){.i = (int64_t)value} : (anyn_value){.u = (uint64_t)value};
}

static struct truth_of_pair truth_of(const struct compare_case *c, int pick,
                                     const anyn_report *applied)
{
    const anyn_comparison *how = &c->comparison;
    long double a = value_of_bits(how->a_dtype, c->a[pick]);
    long double b = value_of_bits(how->b_dtype, c->b[pick]);
    bool by_bits =
        (how->flags & ANYN_BITWISE) && how->a_dtype == how->b_dtype && how->a_dtype != ANYN_BOOL;
    bool nans = isnan(a) && isnan(b);
    struct truth_of_pair truth = {.finite = isfinite(a) && isfinite(b),
                                  .a = widened(how->a_dtype, a),
                                  .b = widened(how->b_dtype, b)};
    truth.unequal = (by_bits ? c->a[pick] != c->b[pick] : a != b && !nans) ||
                    (nans && (how->flags & ANYN_NAN_DIFFERS));
    truth.mismatch = truth.unequal;
    truth.matched_nan = nans && !truth.unequal;
    if (!truth.finite)
        return truth;
    MPFR_DECL_INIT(difference, DIFFERENCE_PRECISION);
    MPFR_DECL_INIT(reference, 64);
    mpfr_set_ld(difference, a, MPFR_RNDN);
    mpfr_set_ld(reference, b, MPFR_RNDN);
    mpfr_sub(difference, difference, reference, MPFR_RNDN);
    mpfr_abs(difference, difference, MPFR_RNDN);
    truth.size = mpfr_get_d(difference, MPFR_RNDN);
    truth.has_ratio = b != 0;
    truth.ratio = truth.size / fabs((double)b);
    truth.steps = steps_between(coarser(how), a, b);
    double allowed = applied->atol + applied->rtol * fabs((double)b);
    bool is_close = is_integer(how->a_dtype) && is_integer(how->b_dtype)
                        ? mpfr_cmp_d(difference, allowed) <= 0
                        : truth.size <= allowed;
    truth.mismatch &= by_bits || !(is_close || truth.steps <= how->ulps);
    return truth;
}

static anyn_pair pair_at(const struct truth_of_pair *truth, uint64_t index)
{
    return (anyn_pair){index, truth->a, truth->b};
}

static void keep_if_larger(anyn_error *largest, anyn_pair at, double error, uint128 exact)
{
    uint128 so_far = (uint128)largest->exact.high << 64 | largest->exact.low;
    if (largest->at.index == ANYN_NO_INDEX || error > largest->error || exact > so_far)
        *largest = (anyn_error){at, error, {(uint64_t)exact, (int64_t)(exact >> 64)}};
}

static void note_errors(anyn_report *report, const struct truth_of_pair *truth, uint64_t index,
                        bool are_integers)
{
    anyn_pair at = pair_at(truth, index);
    keep_if_larger(&report->max_abs, at, truth->size, are_integers ? truth->steps : 0);
    keep_if_larger(&report->max_ulps, at, (double)truth->steps, truth->steps);
    if (truth->has_ratio)
        keep_if_larger(&report->max_rel, at, truth->ratio, 0);
}

static void note_mismatch(anyn_report *report, const struct truth_of_pair *truth, uint64_t index,
                          const uint64_t *at, int axes)
{
    bool is_first_finite = report->mismatches == report->nonfinite_mismatches;
    if (report->mismatches++ == 0)
        report->first = pair_at(truth, index);
    if (!truth->finite && report->nonfinite_mismatches++ == 0)
        report->first_nonfinite = pair_at(truth, index);
    for (int axis = 0; truth->finite && axis < axes; axis++) {
        if (is_first_finite || at[axis] < report->region[axis][0])
            report->region[axis][0] = at[axis];
        if (at[axis] > report->region[axis][1])
            report->region[axis][1] = at[axis];
    }
}

static double rmse_of(const struct truth_of_pair *truths, const uint64_t *uses, int square_bits)
{
    MPFR_DECL_INIT(sum, EXACT_PRECISION);
    MPFR_DECL_INIT(term, 200);
    uint64_t finite = 0;
    mpfr_set_zero(sum, 1);
    for (int pick = 0; pick < PALETTE; pick++) {
        if (uses[pick] == 0 || !truths[pick].finite)
            continue;
        mpfr_t square;
        mpfr_init2(square, square_bits);
        mpfr_set_d(square, truths[pick].size, MPFR_RNDN);
        mpfr_sqr(square, square, MPFR_RNDN);
        mpfr_mul_ui(term, square, uses[pick], MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
        mpfr_clear(square);
        finite += uses[pick];
    }
    if (finite == 0)
        return NAN;
    mpfr_div_ui(sum, sum, finite, MPFR_RNDN);
    mpfr_sqrt(sum, sum, MPFR_RNDN);
    return mpfr_get_d(sum, MPFR_RNDN);
}

anyn_report reference_report(const struct compare_case *c, uint64_t *marks)
{
    const anyn_comparison *how = &c->comparison;
    const anyn_pair none = {.index = ANYN_NO_INDEX};
    anyn_report report = {.count = c->count,
                          .first = none,
                          .first_nonfinite = none,
                          .max_abs.at = none,
                          .max_rel.at = none,
                          .max_ulps.at = none};
    struct truth_of_pair truths[PALETTE] = {0};
    uint64_t uses[PALETTE] = {0};
    uint64_t at[CASE_AXES] = {0};
    int axes = how->axes ? how->axes : 1;
    set_tolerance(&report, how);
    for (uint64_t i = 0; i < c->count; i++) {
        struct truth_of_pair *truth = &truths[c->picks[i]];
        if (uses[c->picks[i]]++ == 0) {
            *truth = truth_of(c, c->picks[i], &report);
            if (truth->finite)
                note_errors(&report, truth, i,
                            is_integer(how->a_dtype) && is_integer(how->b_dtype));
        }
        report.unequal += truth->unequal;
        report.matched_nans += truth->matched_nan;
        marks[i / 64] |= truth->mismatch ? (uint64_t)1 << i % 64 : 0;
        if (truth->mismatch)
            note_mismatch(&report, truth, i, at, axes);
        for (int axis = axes - 1; axis >= 0 && ++at[axis] == c->shape[axis]; axis--)
            at[axis] = 0;
    }
    if (how->flags & ANYN_COUNT_ONLY)
        return (anyn_report){.count = report.count, .unequal = report.unequal};
    /* The library rounds each square, and promises that this costs an ulp at most. */
    report.rmse = rmse_of(truths, uses, 53);
    double exact = rmse_of(truths, uses, 106);
    assert_true(isnan(exact) || nextafter(exact, report.rmse) == report.rmse);
    return report;
}
