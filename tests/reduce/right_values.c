/* Answers that can be worked out by hand and that ordinary reductions get wrong, on each device. */
#include "places.h"

#include <float.h>
#include <math.h>
#include <string.h>

static anyn_result reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures)
{
    size_t bytes = count * anyn_dtype_size(dtype);
    anyn_result result;
    void *placed = allocate_in(test_place(), bytes);
    assert_ok(anyn_copy(placed, data, bytes));
    assert_ok(anyn_reduce(placed, count, dtype, figures, &result, NULL));
    assert_ok(anyn_free(placed));
    assert_int_equal(result.device, test_device());
    return result;
}

static void max_of_minus_infinity_is_itself(void **state)
{
    const float x[] = {-INFINITY};
    anyn_result result = reduce(x, 1, ANYN_F32, ANYN_MAX | ANYN_ARGMAX);
    assert_true(result.max.f == -INFINITY);
    assert_int_equal(result.argmax, 0);
}

static void zeros_are_ordered_but_their_indices_tie(void **state)
{
    const double x[] = {0.0, -0.0, 0.0};
    anyn_result result = reduce(x + 1, 2, ANYN_F64, ANYN_STATS);
    assert_false(signbit(result.max.f));
    assert_false(signbit(result.sum));
    assert_int_equal(result.argmax, 0);
    result = reduce(x, 2, ANYN_F64, ANYN_STATS);
    assert_true(signbit(result.min.f));
    assert_int_equal(result.argmin, 0);
}

static void a_small_term_survives_cancellation(void **state)
{
    const float x[] = {0x1p60F, 1, -0x1p60F};
    assert_true(reduce(x, 3, ANYN_F32, ANYN_SUM).sum == 1);
}

/* By way of an f64 it would be rounded to a tie, and then down to 1. */
static void an_f32_sum_is_rounded_once(void **state)
{
    const float x[] = {1, 0x1p-24F, 0x1p-60F};
    float sum = reduce(x, 3, ANYN_F32, ANYN_SUM).sum_f32;
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    assert_int_equal(bits, 0x3f800001);
}

/* The rest add up to a tie, whose even side is the wrong one. They are enough to be estimated. */
static void a_far_smaller_term_breaks_a_tie(void **state)
{
    enum { COUNT = 1024, ONES = 32 };
    float x[COUNT] = {1, 0x1p-53F, 0x1p-140F};
    double y[COUNT] = {1, 0x1p-53, 0x1p-1000};
    assert_true(reduce(x, COUNT, ANYN_F32, ANYN_SUM).sum == 1 + 0x1p-52);
    assert_true(reduce(y, COUNT, ANYN_F64, ANYN_MEAN).mean == (1 + 0x1p-52) / COUNT);

    float spread[COUNT] = {0x1p-25F, -0x1p-25F, 0x1p-140F, -0x1p-140F};
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int i = COUNT - ONES; i < COUNT; i++)
            spread[i] = (float)sign;
        assert_true(reduce(spread, COUNT, ANYN_F32, ANYN_VARIANCE).variance ==
                    (ONES - 1 + 0x1p-48) / COUNT);
    }
}

static void the_mean_does_not_overflow(void **state)
{
    const float x[] = {FLT_MAX, FLT_MAX, FLT_MAX};
    anyn_result result = reduce(x, 3, ANYN_F32, ANYN_MEAN | ANYN_VARIANCE);
    assert_true(result.mean == FLT_MAX);
    assert_true(result.variance == 0);
}

static void the_std_exists_where_the_variance_overflows(void **state)
{
    const double x[] = {1e200, -1e200};
    anyn_result result = reduce(x, 2, ANYN_F64, ANYN_VARIANCE);
    assert_true(result.std == 1e200);
    assert_true(result.variance == INFINITY);
}

/* An f32 accumulator stops growing at 2^24. */
static void twenty_million_ones_have_mean_one(void **state)
{
    enum { COUNT = 20000000 };
    static float x[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = 1;
    assert_true(reduce(x, COUNT, ANYN_F32, ANYN_MEAN).mean == 1);
}

static void an_integer_sum_has_128_bits(void **state)
{
    const int64_t x[] = {INT64_MIN, INT64_MIN, INT64_MIN, 1};
    anyn_int128 sum = reduce(x, 4, ANYN_I64, ANYN_SUM).sum_integer;
    assert_int_equal(sum.high, -2);
    assert_int_equal(sum.low, 0x8000000000000001);
}

/* The CPU stops reading at what nothing can beat, while other threads have earlier and later ones.
 */
static void the_first_of_several_unbeatable_values_wins(void **state)
{
    enum { COUNT = 3000017, FIRST = 1234567 };
    static uint8_t mask[COUNT];
    static float x[COUNT];
    for (int i = FIRST; i < COUNT; i += 40009) {
        mask[i] = UINT8_MAX;
        x[i] = NAN;
    }
    for (anyn_dtype dtype = ANYN_BOOL; dtype <= ANYN_U8; dtype++) {
        anyn_result result = reduce(mask, COUNT, dtype, ANYN_ARGMAX);
        assert_true(result.argmax == FIRST && result.count == COUNT);
        result = reduce(mask + FIRST, COUNT - FIRST, dtype, ANYN_ARGMIN | ANYN_ARGMAX);
        assert_true(result.argmax == 0 && result.argmin == 1 && result.count == COUNT - FIRST);
    }
    anyn_result result = reduce(x, COUNT, ANYN_F32, ANYN_ARGMIN);
    assert_true(result.argmin == FIRST && result.count == COUNT);
}

/* A GPU passes over an f64 whose high half is well short of the best so far. These share theirs,
 * and the last NaN shares an infinity's. */
static void the_low_half_of_an_f64_decides(void **state)
{
    enum { COUNT = 4000037, HIGHEST = 3999001, LOWEST = 3888002 };
    static double x[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (i % 2 ? 1 : -1) * (1 + i % 1000 * 0x1p-52);
    x[HIGHEST] = -(x[LOWEST] = -1 - 0x1p-40);
    anyn_result result = reduce(x, COUNT, ANYN_F64, ANYN_STATS);
    assert_true(result.max.f == x[HIGHEST] && result.argmax == HIGHEST);
    assert_true(result.min.f == x[LOWEST] && result.argmin == LOWEST);
    x[0] = INFINITY;
    memcpy(&x[LOWEST], &(uint64_t){0xfff0000000000001}, sizeof *x);
    assert_int_equal(reduce(x, COUNT, ANYN_F64, ANYN_ARGMAX).argmax, LOWEST);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(max_of_minus_infinity_is_itself),
        ON_EACH_DEVICE(zeros_are_ordered_but_their_indices_tie),
        ON_EACH_DEVICE(a_small_term_survives_cancellation),
        ON_EACH_DEVICE(an_f32_sum_is_rounded_once),
        ON_EACH_DEVICE(a_far_smaller_term_breaks_a_tie),
        ON_EACH_DEVICE(the_mean_does_not_overflow),
        ON_EACH_DEVICE(the_std_exists_where_the_variance_overflows),
        ON_EACH_DEVICE(twenty_million_ones_have_mean_one),
        ON_EACH_DEVICE(an_integer_sum_has_128_bits),
        ON_EACH_DEVICE(the_first_of_several_unbeatable_values_wins),
        ON_EACH_DEVICE(the_low_half_of_an_f64_decides),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
