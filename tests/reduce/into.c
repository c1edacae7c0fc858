/* A min or max comes back in the element's own type with every bit as it was. */
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "testing.h"

static void check_element(anyn_dtype dtype, uint64_t bits)
{
    const struct layout *layout = layout_of(dtype);
    uint64_t want = dtype == ANYN_BOOL ? bits != 0 : bits;
    if (reference_reduce(&bits, 1, dtype, ANYN_NONFINITE, &(anyn_options){0}).nan_count)
        want = layout->infinity ? layout->infinity | 1ULL << (layout->fraction_bits - 1)
                                : layout->sign - 1;
    uint64_t min = 0;
    uint64_t max = 0;
    assert_ok(anyn_minmax_into(&bits, 1, dtype, &min, dtype, &max, dtype));
    assert_int_equal(min, want);
    assert_int_equal(max, want);
}

static void every_narrow_element(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++)
        for (uint64_t bits = 0;
             layout_of(dtype)->bytes <= 2 && bits >> 8 * layout_of(dtype)->bytes == 0; bits++)
            check_element(dtype, bits);
}

/* Shifts make small magnitudes, subnormals among them, as likely as large ones. */
static void random_wide_elements(void **state)
{
    uint64_t random = 1;
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        const struct layout *layout = layout_of(dtype);
        for (int i = 0; layout->bytes > 2 && i < 5000; i++) {
            uint64_t bits = random_bits(&random) >> (64 - 8 * layout->bytes);
            check_element(dtype, bits);
            check_element(dtype, (bits & layout->sign) | bits >> i % (8 * layout->bytes));
        }
        check_element(dtype, layout->sign | layout->infinity);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_narrow_element),
                                       cmocka_unit_test(random_wide_elements)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
