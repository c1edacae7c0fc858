#include "expected.h"

#include "core/rounding.h"

#include <math.h>
#include <mpfr.h>

/* Enough for the square of any sum of f64 values, exactly. */
enum { PRECISION = 4400 };

static bool read_element(mpfr_t value, anyn_dtype dtype, uint64_t bits)
{
    anyn_value wide = widen(dtype, dtype == ANYN_BOOL ? bits != 0 : bits);
    if (is_float(dtype))
        mpfr_set_d(value, wide.f, MPFR_RNDN);
    else if (is_signed_integer(dtype))
        mpfr_set_si(value, wide.i, MPFR_RNDN);
    else
        mpfr_set_ui(value, wide.u, MPFR_RNDN);
    return !is_nan(dtype, bits);
}

/* anyn_reduce has no mean, variance or std in f32. Its f64 serves, unless that is halfway between
 * two f32 values, where rounding again could go the wrong way. */
static float rounded_once(const struct asked *asked, const void *line, uint64_t length, double wide)
{
    if (!isfinite(wide) ||
        f32_bits((float)nextafter(wide, -INFINITY)) == f32_bits((float)nextafter(wide, INFINITY)))
        return (float)wide;
    mpfr_t value;
    mpfr_t sum;
    mpfr_t figure;
    mpfr_init2(value, 64);
    mpfr_inits2(PRECISION, sum, figure, NULL);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(figure, 1);
    uint64_t n = 0;
    for (uint64_t i = 0; i < length; i++) {
        if (!read_element(value, asked->dtype, element_at(asked->dtype, line, i)))
            continue;
        mpfr_add(sum, sum, value, MPFR_RNDN);
        mpfr_fma(figure, value, value, figure, MPFR_RNDN);
        n++;
    }
    if (asked->figure == ANYN_MEAN) {
        mpfr_div_ui(figure, sum, n, MPFR_RNDN);
    } else {
        mpfr_mul_ui(figure, figure, n, MPFR_RNDN);
        mpfr_sqr(sum, sum, MPFR_RNDN);
        mpfr_sub(figure, figure, sum, MPFR_RNDN);
        mpfr_div_ui(figure, figure, n * (n - asked->options.ddof), MPFR_RNDN);
    }
    if (asked->figure == ANYN_STD)
        mpfr_sqrt(figure, figure, MPFR_RNDN);
    float narrow = mpfr_get_flt(figure, MPFR_RNDN);
    mpfr_clears(value, sum, figure, NULL);
    return narrow;
}

static uint64_t element_bits(anyn_dtype dtype, anyn_value value)
{
    return is_float(dtype) ? nearest(dtype, value.f) : value.u & all_bits(dtype);
}

anyn_status expected_figure(const struct asked *asked, const void *line, uint64_t length,
                            uint64_t *bits)
{
    anyn_result result;
    unsigned figure = asked->figure;
    anyn_options options = {.skip_nan = asked->options.skip_nan, .ddof = asked->options.ddof};
    anyn_status status = anyn_reduce(
        line, length, asked->dtype, figure == ANYN_STD ? ANYN_VARIANCE : figure, &result, &options);
    if (status != ANYN_OK)
        return status;
    double real = result.sum;
    switch (figure) {
    case ANYN_MIN: *bits = element_bits(asked->dtype, result.min); return ANYN_OK;
    case ANYN_MAX: *bits = element_bits(asked->dtype, result.max); return ANYN_OK;
    case ANYN_ARGMIN: *bits = result.argmin; return ANYN_OK;
    case ANYN_ARGMAX: *bits = result.argmax; return ANYN_OK;
    case ANYN_MEAN: real = result.mean; break;
    case ANYN_VARIANCE: real = result.variance; break;
    case ANYN_STD: real = result.std; break;
    default: break;
    }
    if (!is_float(asked->out_dtype)) {
        *bits = result.sum_integer.low;
        int128 sum = result.sum_integer.high * ((int128)1 << 64) + result.sum_integer.low;
        return holds_integer(asked->out_dtype, sum) ? ANYN_OK : ANYN_OVERFLOW;
    }
    if (asked->out_dtype == ANYN_F64)
        *bits = f64_bits(real);
    else
        *bits =
            f32_bits(figure == ANYN_SUM ? result.sum_f32 : rounded_once(asked, line, length, real));
    return ANYN_OK;
}
