#include "reference.h"

#include "layout.h"

#include <math.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;

/* An element that is not a NaN: +-significand * 2^(binade - bias - fraction_bits). */
struct number {
    bool negative, infinite;
    uint64_t significand;
    int binade;
    int128 order; /* rises with the value, and is 0 for both zeros */
};

/* Numbers of one binade add as integers, which keeps MPFR out of the loop over elements. */
struct bin {
    int128 sum;
    uint128 squares_low, squares_high;
};

static bool is_nan(const struct layout *layout, uint64_t bits)
{
    uint64_t magnitude = bits & ~layout->sign;
    return layout->fraction_bits && magnitude > layout->largest && magnitude != layout->infinity;
}

static inline struct number decode(anyn_dtype dtype, uint64_t bits)
{
    const struct layout *layout = layout_of(dtype);
    struct number number = {.negative = bits & layout->sign};
    uint64_t magnitude = dtype == ANYN_BOOL ? bits != 0 : bits & ~layout->sign;
    if (layout->fraction_bits) {
        uint64_t hidden = (uint64_t)1 << layout->fraction_bits;
        number.infinite = magnitude > layout->largest;
        number.binade = magnitude < hidden ? 1 : (int)(magnitude >> layout->fraction_bits);
        number.significand = magnitude < hidden ? magnitude : hidden | (magnitude & (hidden - 1));
    } else {
        magnitude = number.negative ? layout->sign - magnitude : magnitude;
        number.significand = magnitude;
    }
    number.order = (int128)magnitude * (1 - 2 * number.negative);
    return number;
}

static anyn_value value_of(const struct layout *layout, struct number number)
{
    if (!layout->fraction_bits)
        return (anyn_value){.u = (uint64_t)number.order};
    double magnitude = number.infinite
                           ? INFINITY
                           : ldexp((double)number.significand,
                                   number.binade - layout->bias - layout->fraction_bits);
    return (anyn_value){.f = number.negative ? -magnitude : magnitude};
}

/* Adds value * 2^exponent. */
static void add_scaled(mpfr_t total, int128 value, long exponent)
{
    MPFR_DECL_INIT(term, 64);
    mpfr_set_si_2exp(term, (int64_t)(value >> 64), exponent + 64, MPFR_RNDN);
    mpfr_add(total, total, term, MPFR_RNDN);
    mpfr_set_ui_2exp(term, (uint64_t)value, exponent, MPFR_RNDN);
    mpfr_add(total, total, term, MPFR_RNDN);
}

static void add_bins(struct truth *truth, const struct bin *bins, int count)
{
    const struct layout *layout = layout_of(truth->dtype);
    mpfr_inits2(EXACT_PRECISION, truth->sum, truth->squares, (mpfr_ptr)NULL);
    mpfr_set_zero(truth->sum, 1);
    mpfr_set_zero(truth->squares, 1);
    for (int binade = 0; binade < count; binade++) {
        long exponent = binade - layout->bias - layout->fraction_bits;
        if (bins[binade].squares_low == 0 && bins[binade].squares_high == 0)
            continue;
        add_scaled(truth->sum, bins[binade].sum, exponent);
        add_scaled(truth->squares, (int128)bins[binade].squares_low, 2 * exponent);
        add_scaled(truth->squares, (int128)bins[binade].squares_high, 2 * exponent + 64);
    }
}

void find_truth(struct truth *truth, const void *data, uint64_t count, anyn_dtype dtype)
{
    const struct layout *layout = layout_of(dtype);
    int bin_count = layout->fraction_bits ? top_binade(layout) + 1 : 1;
    struct bin bins[2048];
    memset(bins, 0, bin_count * sizeof *bins);
    struct number min = {.order = (int128)1 << 65};
    struct number max = {.order = -min.order};
    *truth = (struct truth){.dtype = dtype, .count = count, .first_nan = ANYN_NO_INDEX};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = get_element(layout, data, i);
        if (is_nan(layout, bits)) {
            if (truth->nan_count++ == 0)
                truth->first_nan = i;
            continue;
        }
        struct number number = decode(dtype, bits);
        if (number.order < min.order) {
            min = number;
            truth->argmin = i;
        }
        if (number.order > max.order) {
            max = number;
            truth->argmax = i;
        }
        /* -0 is below +0, though their indices tie. */
        min.negative |= number.negative;
        max.negative &= number.negative;
        if (number.infinite) {
            ++*(number.negative ? &truth->negative_infinities : &truth->positive_infinities);
            continue;
        }
        uint128 square = (uint128)number.significand * number.significand;
        bins[number.binade].sum += (int128)number.significand * (1 - 2 * number.negative);
        bins[number.binade].squares_low += (uint64_t)square;
        bins[number.binade].squares_high += square >> 64;
    }
    truth->min = value_of(layout, min);
    truth->max = value_of(layout, max);
    add_bins(truth, bins, bin_count);
}

void release_truth(struct truth *truth)
{
    mpfr_clears(truth->sum, truth->squares, (mpfr_ptr)NULL);
}

/* Steps before the last truncate, and then mark an inexact value by setting one more bit. Rounding
 * that to a double is the same as rounding the true value, subnormal or not. */
static void mark_inexact(mpfr_t value, int inexact)
{
    if (!inexact)
        return;
    mpfr_prec_round(value, mpfr_get_prec(value) + 1, MPFR_RNDZ);
    (mpfr_sgn(value) > 0 ? mpfr_nextabove : mpfr_nextbelow)(value);
}

static double mean_of(const struct truth *truth, uint64_t n)
{
    mpfr_t mean;
    mpfr_init2(mean, 100);
    mark_inexact(mean, mpfr_div_ui(mean, truth->sum, n, MPFR_RNDZ));
    double rounded = mpfr_get_d(mean, MPFR_RNDN);
    mpfr_clear(mean);
    return rounded;
}

static void expect_spread(anyn_result *result, const struct truth *truth, uint64_t n, uint32_t ddof)
{
    MPFR_DECL_INIT(scaled, EXACT_PRECISION);
    MPFR_DECL_INIT(divisor, 128);
    mpfr_t variance;
    mpfr_t std;
    mpfr_init2(variance, 300);
    mpfr_init2(std, 100);
    mpfr_set_ui(divisor, n, MPFR_RNDN);
    mpfr_fmms(scaled, divisor, truth->squares, truth->sum, truth->sum, MPFR_RNDN);
    mpfr_mul_ui(divisor, divisor, n - ddof, MPFR_RNDN);
    mark_inexact(variance, mpfr_div(variance, scaled, divisor, MPFR_RNDZ));
    mark_inexact(std, mpfr_sqrt(std, variance, MPFR_RNDZ));
    result->variance = mpfr_get_d(variance, MPFR_RNDN);
    result->std = mpfr_get_d(std, MPFR_RNDN);
    mpfr_clears(variance, std, (mpfr_ptr)NULL);
}

static anyn_int128 integer_sum(const struct truth *truth)
{
    mpz_t sum;
    mpz_init(sum);
    mpfr_get_z(sum, truth->sum, MPFR_RNDN);
    mpz_fdiv_r_2exp(sum, sum, 128);
    anyn_int128 halves = {mpz_getlimbn(sum, 0), (int64_t)mpz_getlimbn(sum, 1)};
    mpz_clear(sum);
    return halves;
}

/* What NaNs and infinities make of the sum, or 0 if they leave it alone. */
static double nonfinite_sum(const struct truth *truth, bool nan_propagates)
{
    if (nan_propagates || (truth->negative_infinities && truth->positive_infinities))
        return NAN;
    if (truth->negative_infinities)
        return -INFINITY;
    return truth->positive_infinities ? INFINITY : 0;
}

anyn_result expected_result(const struct truth *truth, unsigned figures,
                            const anyn_options *options)
{
    bool nan = truth->nan_count != 0 && !options->skip_nan;
    uint64_t n = truth->count - (options->skip_nan ? truth->nan_count : 0);
    double nonfinite = nonfinite_sum(truth, nan);
    unsigned missing =
        n == 0 ? ~(unsigned)(ANYN_SUM | ANYN_NONFINITE) : (n <= options->ddof) * ANYN_VARIANCE;
    anyn_result result = {.count = truth->count, .missing = figures & missing};
    figures &= ~missing;
    if (figures & ANYN_MIN)
        result.min = nan ? (anyn_value){.f = NAN} : truth->min;
    if (figures & ANYN_MAX)
        result.max = nan ? (anyn_value){.f = NAN} : truth->max;
    if (figures & ANYN_ARGMIN)
        result.argmin = nan ? truth->first_nan : truth->argmin;
    if (figures & ANYN_ARGMAX)
        result.argmax = nan ? truth->first_nan : truth->argmax;
    if (figures & ANYN_SUM) {
        result.sum = nonfinite != 0 ? nonfinite : mpfr_get_d(truth->sum, MPFR_RNDN);
        result.sum_f32 = nonfinite != 0 ? (float)nonfinite : mpfr_get_flt(truth->sum, MPFR_RNDN);
        if (!layout_of(truth->dtype)->fraction_bits)
            result.sum_integer = integer_sum(truth);
    }
    if (figures & ANYN_MEAN)
        result.mean = nonfinite != 0 ? nonfinite : mean_of(truth, n);
    if ((figures & ANYN_VARIANCE) && nonfinite != 0)
        result.variance = result.std = NAN;
    else if (figures & ANYN_VARIANCE)
        expect_spread(&result, truth, n, options->ddof);
    if (figures & ANYN_NONFINITE) {
        result.nan_count = truth->nan_count;
        result.inf_count = truth->negative_infinities + truth->positive_infinities;
        result.first_nan = truth->first_nan;
    }
    return result;
}

anyn_result reference_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                             const anyn_options *options)
{
    struct truth truth;
    find_truth(&truth, data, count, dtype);
    anyn_result result = expected_result(&truth, figures, options);
    release_truth(&truth);
    return result;
}
