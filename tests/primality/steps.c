/* The test is certain only if its steps are the very ones that were checked against the list of
 * pseudoprimes. So each is compared here with its definition, and with the composites that are
 * known to pass it. This is built for each width of limb. */
#include "cases.h"
#include "primes/primality.h"
#include "random.h"
#include "testing.h"

#include <gmp.h>
#include <stdlib.h>

static bool passes(enum hurdle hurdle, limb n)
{
    limb passed;
    try_hurdle(hurdle, &passed, 1, &n, bit_length(n));
    return passed;
}

static void assert_fooled_only_by(enum hurdle hurdle, const uint32_t *composites, size_t count)
{
    size_t met = 0;
    for (limb n = 31 * 31; met < count; n += 2) {
        if (has_tiny_factor(n))
            continue;
        assert_int_equal(passes(hurdle, n), gmp_says_prime(n) || n == composites[met]);
        met += n == composites[met];
    }
}

/* OEIS A001262 and A217719, less those with a factor below 31. */
static void each_step_has_its_published_pseudoprimes(void **state)
{
    static const uint32_t strong[] = {4033, 4681, 8321, 42799, 49141, 65281, 80581, 85489, 88357};
    static const uint32_t lucas[] = {3239,  5777,  10877, 27971,  29681,  30739,  31631,  39059,
                                     72389, 73919, 75077, 100127, 113573, 125249, 137549, 137801};
    assert_fooled_only_by(BASE_2, strong, COUNT_OF(strong));
    assert_fooled_only_by(LUCAS, lucas, COUNT_OF(lucas));
}

static uint64_t times(uint64_t a, uint64_t b, uint64_t n)
{
    return (uint64_t)((uint128)a * b % n);
}

static bool is_strong_probable_prime(uint64_t n)
{
    uint64_t power = 1;
    int twos = __builtin_ctzll(n - 1);
    for (int bit = 63; bit > 0; bit--) {
        power = times(times(power, power, n), 1 + (n >> bit & 1), n);
        if ((bit == twos && power == 1) || (bit <= twos && power == n - 1))
            return true;
    }
    return false;
}

/* 0 if a factor comes first, or n is a square. */
static uint32_t baillies_p(uint64_t n)
{
    mp_limb_t only_limb = n;
    mpz_t number;
    if (mpz_perfect_square_p(mpz_roinit_n(number, &only_limb, 1)))
        return 0;
    for (unsigned long p = 3;; p++) {
        int symbol = mpz_ui_kronecker(p * p - 4, number);
        if (symbol != 1)
            return symbol == 0 ? 0 : p;
    }
}

/* a + b * x, where x^2 = P * x - 1. Then x^k = U(k) * x - U(k - 1), and V(k) = 2a + P * b. */
struct quadratic {
    uint64_t a, b;
};

static struct quadratic product_of(struct quadratic s, struct quadratic t, uint64_t p, uint64_t n)
{
    uint64_t squared = times(s.b, t.b, n);
    uint128 a = (uint128)times(s.a, t.a, n) + (n - squared);
    uint128 b = (uint128)times(s.a, t.b, n) + times(s.b, t.a, n) + times(squared, p, n);
    return (struct quadratic){(uint64_t)(a % n), (uint64_t)(b % n)};
}

static bool is_extra_strong_lucas_probable_prime(uint64_t n, uint64_t p)
{
    struct quadratic power = {1, 0};
    int twos = __builtin_ctzll(n + 1);
    for (int bit = 63; bit > 0; bit--) {
        power = product_of(power, power, p, n);
        if ((n + 1) >> bit & 1)
            power = product_of(power, (struct quadratic){0, 1}, p, n);
        uint64_t v = (uint64_t)((2 * (uint128)power.a + times(p, power.b, n)) % n);
        if (bit == twos && power.b == 0 && (v == 2 || v == n - 2))
            return true;
        if (bit <= twos && bit > 1 && v == 0)
            return true;
    }
    return false;
}

static void each_step_follows_its_definition(void **state)
{
    uint64_t random = LIMB_BITS;
    struct cases cases = {0};
    add_impostors(&cases, &random);
    add_rare_turns(&cases);
    add_random(&cases, 20000, &random);
    int fooled[HURDLES] = {0};
    for (size_t i = 0; i < cases.count; i++) {
        limb n = (limb)cases.numbers[i];
        bool prime = gmp_says_prime(n);
        assert_int_equal(is_prime(n), prime);
        if (is_small(n) || has_tiny_factor(n))
            continue;
        assert_int_equal(passes(BASE_2, n), is_strong_probable_prime(n));
        fooled[BASE_2] += !prime && passes(BASE_2, n);
        uint32_t p = baillies_p(n);
        if (p == 0 || n % 1093 == 0 || n % 3511 == 0)
            continue;
        assert_int_equal(choose_p(n, quickly_found_ps(n)), p);
        assert_int_equal(passes(LUCAS, n), is_extra_strong_lucas_probable_prime(n, p));
        fooled[LUCAS] += !prime && passes(LUCAS, n);
    }
    /* The cases are as hard as they are meant to be. */
    assert_true(fooled[BASE_2] > 100 && fooled[LUCAS] > 20);
    free(cases.numbers);
}

static void trial_division_finds_each_of_its_primes_and_no_other(void **state)
{
    enum { TRIED = FIRST_GROUP + LATER_GROUPS * LATER_GROUP };
    uint64_t random = 1;
    for (int trial = 0; trial < 100000; trial++) {
        limb n = (limb)random_bits(&random);
        limb least = 2;
        while (least <= trial_prime(TRIED - 1) && n % least != 0)
            least++;
        assert_int_equal(has_tiny_factor(n), least < 31);
        assert_true(least < 31 || has_later_factor(n) == (least <= trial_prime(TRIED - 1)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_has_its_published_pseudoprimes),
        cmocka_unit_test(each_step_follows_its_definition),
        cmocka_unit_test(trial_division_finds_each_of_its_primes_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
