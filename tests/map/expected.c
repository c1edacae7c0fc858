#include "expected.h"

#include "layout.h"

#include <math.h>
#include <mpfr.h>

/* Enough for any product of two f64s, plus a third, to be exact. */
enum { EXACT_BITS = 4400 };

static double value_of(const struct layout *layout, uint64_t bits)
{
    uint64_t magnitude = bits & ~layout->sign;
    uint64_t hidden = (uint64_t)1 << layout->fraction_bits;
    int binade = magnitude < hidden ? 1 : (int)(magnitude >> layout->fraction_bits);
    uint64_t significand = magnitude < hidden ? magnitude : hidden | (magnitude & (hidden - 1));
    double size = ldexp((double)significand, binade - layout->bias - layout->fraction_bits);
    if (magnitude > layout->largest)
        size = magnitude == layout->infinity ? INFINITY : NAN;
    return bits & layout->sign ? -size : size;
}

/* Counts the type's steps at that size, and rounds the count. `exact` is used up. */
static uint64_t bits_nearest(const struct layout *layout, mpfr_t exact)
{
    uint64_t sign = mpfr_signbit(exact) ? layout->sign : 0;
    if (mpfr_nan_p(exact))
        return layout->infinity | ((uint64_t)1 << layout->fraction_bits) / 2;
    if (!mpfr_regular_p(exact))
        return sign | (mpfr_inf_p(exact) ? layout->infinity : 0);
    long binade = mpfr_get_exp(exact) - 1 + layout->bias;
    binade = binade < 1 ? 1 : binade;
    if (binade > top_binade(layout))
        return sign | layout->infinity;
    mpfr_abs(exact, exact, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, layout->bias + layout->fraction_bits - binade, MPFR_RNDN);
    return sign |
           (((uint64_t)(binade - 1) << layout->fraction_bits) + mpfr_get_ui(exact, MPFR_RNDN));
}

static uint64_t bits_of(const struct layout *layout, double value)
{
    MPFR_DECL_INIT(exact, 53);
    mpfr_set_d(exact, value, MPFR_RNDN);
    return bits_nearest(layout, exact);
}

uint64_t reference_axpy(anyn_dtype dtype, double a, uint64_t x, uint64_t y)
{
    const struct layout *layout = layout_of(dtype);
    const struct layout *working = layout_of(dtype == ANYN_F64 ? ANYN_F64 : ANYN_F32);
    MPFR_DECL_INIT(product, 106);
    MPFR_DECL_INIT(exact, EXACT_BITS);
    mpfr_set_d(product, value_of(working, bits_of(working, a)), MPFR_RNDN);
    mpfr_mul_d(product, product, value_of(layout, x), MPFR_RNDN);
    MPFR_DECL_INIT(addend, 53);
    mpfr_set_d(addend, value_of(layout, y), MPFR_RNDN);
    mpfr_add(exact, product, addend, MPFR_RNDN);
    return bits_of(layout, value_of(working, bits_nearest(working, exact)));
}

uint64_t reference_iota(anyn_dtype dtype, int64_t value)
{
    const struct layout *layout = layout_of(dtype);
    MPFR_DECL_INIT(exact, 64);
    mpfr_set_si(exact, value, MPFR_RNDN);
    return layout->fraction_bits ? bits_nearest(layout, exact) : (uint64_t)value;
}
