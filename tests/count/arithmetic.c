/* The arithmetic that both devices share, against plain division, out to the largest values that
 * only a GPU has the time to reach. */
#include "count/hard.h"
#include "random.h"
#include "testing.h"

enum { TRIALS = 1000000 };

static uint64_t random_below_bits(uint64_t *random, int most_bits)
{
    int bits = 1 + (int)(random_bits(random) % most_bits);
    return random_bits(random) >> (64 - bits);
}

static void bits_follow_the_wheel(void **state)
{
    static const uint32_t starts[] = {0, (1 << 28) - 1000, 3000000000, UINT32_MAX - 999};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (uint64_t n = starts[i]; n < starts[i] + 1000ULL; n++) {
            uint64_t bits = n - n / 2 - n / 3 - n / 5 + n / 6 + n / 10 + n / 15 - n / 30;
            assert_int_equal(bit_after(n), bits);
            assert_true(n >= 1 << 28 || near_bit_after(n) == bits);
        }
    }
}

/* A quotient goes wrong first just before a multiple, or at one. */
static void divisors_are_exact(void **state)
{
    uint64_t random = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t p = random_below_bits(&random, 30) | 7;
        uint64_t quotient = min_u64(random_bits(&random) >> 32, (1ULL << 56) / p - 1) | 1;
        assert_int_equal(divide(quotient * p, divisor_for(p)), quotient);
        assert_int_equal(divide(quotient * p - 1, divisor_for(p)), quotient - 1);
    }
}

static void offsets_are_exact(void **state)
{
    uint64_t random = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t m = random_below_bits(&random, 30) | 17;
        uint64_t word = random_below_bits(&random, 36) % ((1ULL << 53) / m);
        uint64_t offset = MOST_SEGMENT_WORDS * WORD_NUMBERS - 1 - random_below_bits(&random, 19);
        uint64_t remainders[] = {0, m / 2, m - 1};
        uint64_t numerator = (word * WORD_NUMBERS + offset) * m + remainders[trial % 3];
        uint32_t top = min_u64(numerator / max_u64(word * WORD_NUMBERS, 1), 1 << 30);
        uint64_t rest = numerator - word * WORD_NUMBERS * top;
        struct leaves leaves = {.top = top, .rest = {(uint32_t)rest, (float)rest}};
        assert_int_equal(offset_of(&leaves, start_of(word), m), offset);
    }
}

static void the_bound_on_primes_holds(void **state)
{
    enum { PRIMES = 300000 };
    static uint64_t primes[PRIMES];
    anyn_primes found;
    assert_ok(anyn_primes_list(0, UINT64_MAX, primes, PRIMES, &found, NULL));
    for (uint32_t i = 0; i < PRIMES; i++)
        assert_in_range(most_primes_to(primes[i]), i + 1, i + i / 8 + 9);
}

static void the_largest_tables_fit_a_small_card(void **state)
{
    for (int on_gpu = 0; on_gpu <= 1; on_gpu++) {
        struct tuning tuning = tuning_for(UINT64_MAX, on_gpu);
        struct tables tables = {.plan = plan_for(UINT64_MAX, tuning, (struct share){0, 1})};
        assert_int_equal(tables.plan.root, UINT32_MAX);
        assert_int_equal(tables.plan.cube_root, 2642245);
        assert_int_equal(tables.plan.fourth_root, 65535);
        struct arena arena = {0};
        place_tables(&tables, &arena);
        assert_in_range(arena.used, UINT32_MAX / 15, 700000000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_follow_the_wheel), cmocka_unit_test(divisors_are_exact),
        cmocka_unit_test(offsets_are_exact), cmocka_unit_test(the_bound_on_primes_holds),
        cmocka_unit_test(the_largest_tables_fit_a_small_card)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
