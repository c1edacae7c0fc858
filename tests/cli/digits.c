/* Floats are printed in the fewest digits that identify them, with MPFR as the judge. */
#include "jobs/shared/digits.h"

#include "core/rounding.h"
#include "random.h"
#include "testing.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>

/* The value of a float type that is nearest to a decimal. Past the largest, it is no element. */
static double read_as(anyn_dtype dtype, const char *text)
{
    mpfr_t number;
    mpfr_init2(number, fraction_bits(dtype) + 1);
    mpfr_exp_t usual = mpfr_get_emin();
    mpfr_set_emin(2 - exponent_offset(dtype));
    mpfr_subnormalize(number, mpfr_strtofr(number, text, NULL, 10, MPFR_RNDN), MPFR_RNDN);
    mpfr_set_emin(usual);
    double value = mpfr_get_d(number, MPFR_RNDN);
    mpfr_clear(number);
    return value;
}

static bool some_decimal_identifies(anyn_dtype dtype, double value, int length)
{
    mpfr_t number;
    mpfr_init2(number, DBL_MANT_DIG);
    mpfr_set_d(number, value, MPFR_RNDN);
    char below[64];
    char above[64];
    mpfr_snprintf(below, sizeof below, "%.*RDe", length - 1, number);
    mpfr_snprintf(above, sizeof above, "%.*RUe", length - 1, number);
    mpfr_clear(number);
    return read_as(dtype, below) == value || read_as(dtype, above) == value;
}

static int significant_digits(const char *text)
{
    int count = 0;
    for (text += strspn(text, "0."); *text && *text != 'e'; text++)
        count += isdigit((unsigned char)*text) != 0;
    return count;
}

static void check(anyn_dtype dtype, uint64_t bits)
{
    double value = widen(dtype, bits).f;
    struct digits digits = float_digits(value, dtype);
    const char *text = digits.text;
    bool whole = !strpbrk(text, ".e");
    if (read_as(whole ? ANYN_F64 : dtype, text) != value)
        fail_msg("%s is not the %s %a", text, anyn_dtype_name(dtype), value);
    int length = significant_digits(text);
    if (!whole && length > 1 && some_decimal_identifies(dtype, value, length - 1))
        fail_msg("the %s %a has a shorter form than %s", anyn_dtype_name(dtype), value, text);
}

static void every_narrow_float(void **state)
{
    static const anyn_dtype dtypes[] = {ANYN_F8_E4M3, ANYN_F8_E5M2, ANYN_F16, ANYN_BF16};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        for (uint64_t bits = 0; bits < lowest_nonfinite(dtypes[i]); bits++)
            check(dtypes[i], bits);
}

static void wide_floats_in_every_binade(void **state)
{
    for (anyn_dtype dtype = ANYN_F32; dtype <= ANYN_F64; dtype++) {
        uint64_t binade = (uint64_t)1 << fraction_bits(dtype);
        for (uint64_t start = 0; start < lowest_nonfinite(dtype); start += binade) {
            check(dtype, start);
            check(dtype, start + 1);
            check(dtype, start + (start / binade * 0x9e3779b97f4a7c15) % binade);
            check(dtype, start + binade - 1);
        }
    }
    /* Read through a double, 7.038531e-26 rounds twice and lands on the wrong one of these. */
    check(ANYN_F32, 0x15ae43fd);
    check(ANYN_F32, 0x15ae43fe);
}

/* Among the shortest, the nearest: which is what %e gives, unless that is another value's. */
static void wide_floats_of_everyday_size(void **state)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 40000; trial++) {
        anyn_dtype dtype = trial % 2 ? ANYN_F32 : ANYN_F64;
        uint64_t digits = 1 + (random_bits(&seed) >> (1 + random_below(&seed, 63)));
        double base = one_in(&seed, 2) ? 2 : 10;
        uint64_t bits = nearest(dtype, (double)digits / pow(base, random_below(&seed, 24)));
        check(dtype, bits);
        double value = widen(dtype, bits).f;
        struct digits got = float_digits(value, dtype);
        char want[48];
        snprintf(want, sizeof want, "%.*e", significant_digits(got.text) - 1, value);
        if (read_as(dtype, want) == value && strtold(want, NULL) != strtold(got.text, NULL))
            fail_msg("%s is nearer to %a than %s is", want, value, got.text);
    }
}

static void layout(void **state)
{
    static const struct {
        anyn_dtype dtype;
        double value;
        const char *text;
    } cases[] = {
        {ANYN_F64, 0.0, "0"},
        {ANYN_F64, -0.0, "-0"},
        {ANYN_F64, -INFINITY, "-inf"},
        {ANYN_F64, NAN, "nan"},
        {ANYN_F64, 0.0001, "0.0001"},
        {ANYN_F64, 0.00001, "1e-05"},
        {ANYN_F64, -123456.78901, "-123,456.78901"},
        {ANYN_F64, 1e6, "1,000,000"},
        {ANYN_F64, 1e16, "1e+16"},
        {ANYN_F64, 1.5e300, "1.5e+300"},
        {ANYN_F32, 0.1F, "0.1"},
        {ANYN_F32, 1e20F, "1e+20"},
        {ANYN_F16, 65504, "65,504"},
        {ANYN_F8_E4M3, 448, "448"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(grouped(float_digits(cases[i].value, cases[i].dtype)).text,
                            cases[i].text);
}

static void integers(void **state)
{
    assert_string_equal(count_text(0).text, "0");
    assert_string_equal(count_text(999).text, "999");
    assert_string_equal(count_text(1000).text, "1,000");
    assert_string_equal(grouped(integer_digits((int128)((uint128)1 << 127))).text,
                        "-170,141,183,460,469,231,731,687,303,715,884,105,728");
}

static void percentages(void **state)
{
    assert_string_equal(percent_digits(0, 7).text, "0");
    assert_string_equal(percent_digits(7, 7).text, "100");
    assert_string_equal(percent_digits(1, 2).text, "50");
    assert_string_equal(percent_digits(2, 3).text, "66.67");
    assert_string_equal(percent_digits(101, 10000).text, "1.01");
    assert_string_equal(percent_digits(65, 100000000).text, "0.000065");
    assert_string_equal(percent_digits(99999935, 100000000).text, "99.999935");
    assert_string_equal(percent_digits(1, INT64_MAX).text, "0.000000000000000011");
    assert_string_equal(percent_digits(INT64_MAX - 1, INT64_MAX).text, "99.999999999999999989");
}

static void rounded(void **state)
{
    assert_string_equal(rounded_digits(2.0 / 3, 3).text, "0.667");
    assert_string_equal(rounded_digits(1.19209e-7, 3).text, "1.19e-07");
    assert_string_equal(rounded_digits(DBL_MAX, 3).text, "1.7976931348623157e+308");
    assert_string_equal(rounded_digits(INFINITY, 3).text, "inf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_narrow_float),
        cmocka_unit_test(wide_floats_in_every_binade),
        cmocka_unit_test(wide_floats_of_everyday_size),
        cmocka_unit_test(layout),
        cmocka_unit_test(integers),
        cmocka_unit_test(percentages),
        cmocka_unit_test(rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
