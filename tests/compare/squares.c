/* The CPU's sum of squares is exact to its last limb, which is far below what an RMSE shows. */
#include "compare/backends.h"
#include "compare/terms.h"
#include "cpu/isa.h"
#include "random.h"
#include "samples.h"
#include "testing.h"

enum { LONGEST = 1500 };

/* Against zeros, each size is an element's magnitude. */
static void check_sizes(const double *a, uint64_t count)
{
    static const double zeros[LONGEST];
    int64_t want[SQUARE_LIMBS] = {0};
    for (uint64_t i = 0; i < count; i++) {
        struct square square = square_of(fabs(a[i]));
        exact_add_f64(want, square.value, SQUARE_ORIGIN + square.exponent);
    }
    exact_carry(want, SQUARE_LIMBS);
    struct terms terms;
    assert_ok(terms_of(&terms, &(anyn_comparison){.a_dtype = ANYN_F64, .b_dtype = ANYN_F64}));
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++) {
        struct comparison got;
        comparison_start(&got, &terms);
        compare_on_cpu(&got, (struct pairs){(const char *)a, (const char *)zeros, count, 0}, 1);
        assert_memory_equal(got.squares, want, sizeof want);
    }
}

static void squares_of_any_spread_are_summed_exactly(void **state)
{
    static const enum kind kinds[] = {SPREAD, SPREAD, CANCELLING, SUBNORMALS, NEAR_OVERFLOW};
    double a[LONGEST];
    uint64_t random = 1;
    for (size_t round = 0; round < 1000; round++) {
        struct sample sample = random_sample(ANYN_F64, 1 + random_below(&random, LONGEST), &random);
        sample.kind = kinds[round % COUNT_OF(kinds)];
        fill_sample(a, &sample);
        check_sizes(a, sample.length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(squares_of_any_spread_are_summed_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
