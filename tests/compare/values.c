/* Comparisons whose answers are known, and the arguments that are refused, on each device. */
#include "testing.h"

#include <float.h>
#include <math.h>

static anyn_report compare(const void *a, const void *b, uint64_t count, anyn_comparison how)
{
    anyn_report report;
    anyn_options options = test_options();
    how.b_dtype = how.b_dtype ? how.b_dtype : how.a_dtype;
    assert_ok(anyn_compare(a, b, count, &how, &report, &options));
    return report;
}

static void integer_differences_are_exact(void **state)
{
    anyn_report r = compare(&(uint8_t){3}, &(uint8_t){5}, 1, (anyn_comparison){.a_dtype = ANYN_U8});
    assert_true(r.max_abs.error == 2 && r.max_abs.exact.low == 2 && r.max_rel.error == 0.4);
    r = compare(&(int8_t){127}, &(int8_t){-128}, 1, (anyn_comparison){.a_dtype = ANYN_I8});
    assert_true(r.max_abs.error == 255 && r.max_abs.at.b.i == -128 && r.rmse == 255);
    r = compare(&(int64_t){1LL << 53}, &(int64_t){(1LL << 53) + 1}, 1,
                (anyn_comparison){.a_dtype = ANYN_I64});
    assert_true(r.mismatches == 1 && r.max_abs.error == 1);
    r = compare(&(int64_t){(1LL << 53) + 1}, &(int64_t){0}, 1,
                (anyn_comparison){.a_dtype = ANYN_I64, .atol = 0x1p53});
    assert_int_equal(r.mismatches, 1);
    r = compare(&(uint64_t){UINT64_MAX}, &(int64_t){-2}, 1,
                (anyn_comparison){.a_dtype = ANYN_U64, .b_dtype = ANYN_I64});
    assert_true(r.max_abs.exact.high == 1 && r.max_abs.exact.low == 1);
}

static void types_meet_by_exact_value(void **state)
{
    anyn_comparison how = {.a_dtype = ANYN_I64, .b_dtype = ANYN_F64};
    anyn_report r = compare(&(int64_t){(1LL << 53) + 1}, &(double){0x1p53}, 1, how);
    assert_true(r.unequal == 1 && r.max_abs.error == 1 && r.max_ulps.error == 1);
    how.flags = ANYN_COUNT_ONLY;
    assert_int_equal(compare(&(int64_t){(1LL << 53) + 1}, &(double){0x1p53}, 1, how).unequal, 1);
    how = (anyn_comparison){.a_dtype = ANYN_F32, .b_dtype = ANYN_F64};
    assert_int_equal(compare(&(float){0.1F}, &(double){0.1}, 1, how).mismatches, 1);
    how.ulps = 1;
    assert_int_equal(compare(&(float){0.1F}, &(double){0.1}, 1, how).mismatches, 0);
    how = (anyn_comparison){.a_dtype = ANYN_F32, .b_dtype = ANYN_F64, .flags = ANYN_BITWISE};
    assert_int_equal(compare(&(float){-0.0F}, &(double){0}, 1, how).mismatches, 0);
}

static void floats_far_from_integers_are_exact(void **state)
{
    /* Both differences round to 2^100. */
    anyn_comparison how = {.a_dtype = ANYN_U8, .b_dtype = ANYN_F32};
    anyn_report r = compare((uint8_t[]){3, 2}, (float[]){0x1p100F, 0x1p100F}, 2, how);
    assert_true(r.max_abs.at.index == 0 && r.max_abs.error == 0x1p100 && r.max_ulps.at.index == 1);
    assert_true(r.max_ulps.exact.high == (1LL << 36) - 1 && r.max_ulps.exact.low == UINT64_MAX - 1);
    how.ulps = (1ULL << 60) - 3;
    r = compare((uint8_t[]){3, 2}, (float[]){0x1p60F, 0x1p60F}, 2, how);
    assert_true(r.mismatches == 1 && r.first.index == 1);
    /* Without the integer's last bit, this would be half way, and round down. */
    how = (anyn_comparison){.a_dtype = ANYN_U64, .b_dtype = ANYN_F64};
    r = compare(&(uint64_t){(1ULL << 63) + 1}, &(double){-0x1p116}, 1, how);
    assert_true(r.max_abs.error == 0x1p116 + 0x1p64);
}

static void a_nan_hides_nothing(void **state)
{
    float a[] = {NAN, 1, NAN, INFINITY, 2, 7};
    float b[] = {NAN, 1, 0, INFINITY, 4, 7};
    anyn_comparison how = {.a_dtype = ANYN_F32, .axes = 2, .shape = (uint64_t[]){2, 3}};
    anyn_report r = compare(a, b, 6, how);
    assert_true(r.mismatches == 2 && r.nonfinite_mismatches == 1 && r.matched_nans == 1);
    assert_true(r.first.index == 2 && r.max_abs.at.index == 4 && r.max_rel.error == 0.5);
    assert_true(r.region[0][0] == 1 && r.region[0][1] == 1 && r.region[1][0] == 1);
    assert_true(r.rmse == sqrt(4.0 / 3));
    how.flags = ANYN_NAN_DIFFERS;
    assert_int_equal(compare(a, b, 6, how).first.index, 0);
}

static void the_rmse_neither_overflows_nor_underflows(void **state)
{
    anyn_comparison how = {.a_dtype = ANYN_F64};
    double zeros[2] = {0, 0};
    assert_true(compare((double[]){1e300, -1e300}, zeros, 2, how).rmse == 1e300);
    assert_true(compare((double[]){DBL_TRUE_MIN, DBL_TRUE_MIN}, zeros, 2, how).rmse ==
                DBL_TRUE_MIN);
    assert_true(isinf(compare(&(double){DBL_MAX}, &(double){-DBL_MAX}, 1, how).rmse));
    anyn_report none = compare(NULL, NULL, 0, how);
    assert_true(isnan(none.rmse) && none.max_abs.at.index == ANYN_NO_INDEX);
}

static void a_bare_count_takes_types_from_pointers(void **state)
{
    float a[] = {1, 2, NAN, -0.0F};
    double b[] = {1, 3, NAN, 0};
    uint64_t unequal;
    assert_ok(anyn_count_unequal(a, b, 4, &unequal));
    assert_int_equal(unequal, 1);
}

static void indices_pass_32_bits(void **state)
{
    const uint64_t shape[] = {5, 1, (uint64_t)1 << 40, 3};
    anyn_comparison how = {ANYN_U8, ANYN_U8, .axes = 4, .shape = shape};
    anyn_compare_partial partial;
    anyn_report r;
    uint64_t first = 4 * shape[2] * 3 - 1;
    assert_ok(anyn_compare_start(&partial, &how));
    assert_ok(anyn_compare_add(&partial, "xax", "bac", 3, first, NULL));
    assert_ok(anyn_compare_finish(&partial, &r));
    const uint64_t region[4][2] = {{3, 4}, {0, 0}, {0, shape[2] - 1}, {1, 2}};
    assert_memory_equal(r.region, region, sizeof region);
    assert_int_equal(r.first.index, first);
}

static void refuse(anyn_comparison how, anyn_status status, const char *cause)
{
    anyn_report report;
    how.a_dtype = how.b_dtype = ANYN_U8;
    assert_refusal(anyn_compare("ab", "ab", 2, &how, &report, NULL), status, cause);
}

static void bad_arguments_are_refused(void **state)
{
    uint64_t twos[33];
    for (size_t i = 0; i < COUNT_OF(twos); i++)
        twos[i] = 2;
    refuse((anyn_comparison){.rtol = -1}, ANYN_INVALID, "rtol");
    refuse((anyn_comparison){.atol = NAN}, ANYN_INVALID, "atol");
    refuse((anyn_comparison){.ulps = 1, .flags = ANYN_BITWISE}, ANYN_INVALID, "bitwise");
    refuse((anyn_comparison){.atol = 1, .flags = ANYN_COUNT_ONLY}, ANYN_INVALID, "count");
    refuse((anyn_comparison){.atol = 1, .flags = ANYN_AUTO_TOLERANCE}, ANYN_INVALID, "automatic");
    refuse((anyn_comparison){.flags = 1 << 20}, ANYN_INVALID, "does not know");
    refuse((anyn_comparison){.axes = 1}, ANYN_INVALID, "shape");
    refuse((anyn_comparison){.axes = 2, .shape = twos}, ANYN_INVALID, "4 elements");
    refuse((anyn_comparison){.axes = 33, .shape = twos}, ANYN_INVALID, "32 axes");
    refuse((anyn_comparison){.axes = 2, .shape = (uint64_t[]){1ULL << 32, 1ULL << 31}},
           ANYN_OVERFLOW, "2^63");

    anyn_comparison how = {ANYN_U8, ANYN_U8, .axes = 1, .shape = twos};
    anyn_compare_partial one;
    anyn_compare_partial other = {{0}};
    anyn_report report;
    assert_refusal(anyn_compare("ab", NULL, 2, &how, &report, NULL), ANYN_INVALID, "`b`");
    assert_refusal(anyn_compare("ab", "ab", 2, NULL, &report, NULL), ANYN_INVALID, "comparison");
    assert_ok(anyn_compare_start(&one, &how));
    assert_refusal(anyn_compare_add(&one, "ab", "ab", 2, 1, NULL), ANYN_INVALID, "past");
    assert_refusal(anyn_compare_merge(&one, &other), ANYN_INVALID, "anyn_compare_start");
    how.ulps = 1;
    assert_ok(anyn_compare_start(&other, &how));
    assert_refusal(anyn_compare_merge(&one, &other), ANYN_INVALID, "differ");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(integer_differences_are_exact),
        ON_EACH_DEVICE(types_meet_by_exact_value),
        ON_EACH_DEVICE(floats_far_from_integers_are_exact),
        ON_EACH_DEVICE(a_nan_hides_nothing),
        ON_EACH_DEVICE(the_rmse_neither_overflows_nor_underflows),
        cmocka_unit_test(a_bare_count_takes_types_from_pointers),
        cmocka_unit_test(indices_pass_32_bits),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
