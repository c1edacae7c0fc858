/* Combinatorial counts and n-th primes, against the sieve, primecount and published values. */
#include "count/backends.h"
#include "cpu/isa.h"
#include "random.h"
#include "testing.h"

#include <inttypes.h>
#include <primecount.h>
#include <stdlib.h>

static unsigned threads;

static const anyn_options *options(void)
{
    static anyn_options latest = {.count_method = ANYN_COMBINATORIAL};
    latest.device = test_device();
    latest.threads = threads;
    return &latest;
}

/* The oracle runs on the CPU, and limits both devices. */
static int most_bits(void)
{
    return test_extent.quick ? 36 : on_gpu() ? 50 : 45;
}

static void check(uint64_t got, uint64_t want, uint64_t x)
{
    static unsigned trial;
    if (got != want)
        fail_msg("for %" PRIu64 ", got %" PRIu64 " and not %" PRIu64, x, got, want);
    /* Trials take turns with the instruction sets, and with the number of threads. */
    use_isa(++trial % ISA_COUNT);
    threads = 1 + trial % 4;
}

static uint64_t count(uint64_t lo, uint64_t hi)
{
    anyn_primes found;
    assert_ok(anyn_primes_count(lo, hi, &found, options()));
    assert_int_equal(found.device, test_device());
    return found.count;
}

static uint64_t nth(uint64_t n)
{
    anyn_primes found;
    uint64_t prime;
    assert_ok(anyn_primes_nth(n, &prime, &found, options()));
    assert_int_equal(found.count, n);
    return prime;
}

static uint64_t random_of_bits(uint64_t *random, int bits)
{
    return (random_bits(random) | 1ULL << 63) >> (64 - bits);
}

static void every_small_x(void **state)
{
    enum { LAST = 100000, PRIMES = 9592 };
    static uint64_t primes[PRIMES + 1];
    anyn_primes found;
    /* Each takes a GPU a dozen launches. */
    uint64_t step = (on_gpu() ? 7 : 1) * (test_extent.quick ? 211 : 1);
    assert_ok(anyn_primes_list(0, LAST, primes, PRIMES, &found, NULL));
    for (uint64_t x = 0, below = 0; x <= LAST; x++) {
        below += primes[below] == x;
        if (x % step == 0)
            check(count(0, x), below, x);
    }
    for (uint64_t n = 1; n <= PRIMES; n += n < 1100 ? step : 37 * step)
        check(nth(n), primes[n - 1], n);
}

/* Each root of x ends some range of primes. */
static void around_powers(void **state)
{
    static const uint64_t bases[] = {5, 13, 17, 19, 30, 31, 120, 121, 127, 211, 1009, 4096, 30011};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        uint64_t power = bases[i] * bases[i];
        for (int degree = 2; degree <= 6 && power >> (most_bits() - 5) == 0; degree++) {
            for (uint64_t x = power - 1; x <= power + 1; x++)
                check(count(0, x), primecount_pi((int64_t)x), x);
            power *= bases[i];
        }
    }
}

static void random_ranges_of_every_magnitude(void **state)
{
    uint64_t random = 9;
    for (int bits = 8; bits <= most_bits(); bits++) {
        uint64_t hi = random_of_bits(&random, bits);
        uint64_t lo = bits % 3 == 0 ? random_bits(&random) % hi >> bits % 7 : 0;
        uint64_t below = lo != 0 ? primecount_pi((int64_t)lo - 1) : 0;
        check(count(lo, hi), primecount_pi((int64_t)hi) - below, hi);
    }
}

/* From y = z = the cube root, to y = z = the root. A GPU's shares are mixed with the CPU's. */
static void any_tuning_and_any_shares_give_one_count(void **state)
{
    uint64_t random = 10;
    for (int trial = 0; trial < (test_extent.quick ? 60 : 400); trial++) {
        uint64_t x = random_of_bits(&random, 9 + trial % (most_bits() - 14));
        struct tuning tuning = {16 + random_bits(&random) % (1 << trial % 14),
                                16 + random_bits(&random) % (1 << trial % 11)};
        uint64_t total = 0;
        for (struct share share = {0, 1 + trial % 5}; share.number < share.count; share.number++) {
            struct plan plan = plan_for(x, tuning, share);
            uint64_t sum;
            assert_ok(on_gpu() && share.number != 1
                          ? count_on_gpu(&sum, &plan, options(), test_device())
                          : count_on_cpu(&sum, &plan, options()));
            total += sum;
        }
        check(total, primecount_pi((int64_t)x), x);
    }
}

static void nth_primes_of_every_magnitude(void **state)
{
    uint64_t random = 11;
    for (int bits = 10; bits <= most_bits() - 8; bits++) {
        uint64_t n = random_of_bits(&random, bits);
        check(nth(n), primecount_nth_prime((int64_t)n), n);
    }
}

static void published_values(void **state)
{
    assert_int_equal(count(0, 1e12), 37607912018);
    if (on_gpu() || !test_extent.quick)
        assert_int_equal(count(0, 1e14), 3204941750802);
    if (!on_gpu() || test_extent.quick)
        return;
    assert_int_equal(count(0, 1e16), 279238341033925);
    assert_int_equal(count(0, 1e17), 2623557157654233);
    assert_int_equal(count(0, 1e18), 24739954287740860);
    assert_int_equal(count(0, 1e19), 234057667276344607);
    assert_int_equal(count(0, UINT64_MAX), 425656284035217743);
    assert_int_equal(nth(1e16), 394906913903735329);
    assert_int_equal(nth(425656284035217743), UINT64_MAX - 58);
}

/* No oracle has the time for these, but the sieve can find the difference between two. */
static void the_highest_counts_differ_by_what_the_sieve_finds(void **state)
{
    uint64_t random = 12;
    anyn_options sieve = {.device = test_device(), .count_method = ANYN_SIEVE};
    for (int bits = most_bits() + 1;
         bits <= (on_gpu() && !test_extent.quick ? 64 : most_bits() + 1); bits++) {
        uint64_t hi = random_of_bits(&random, bits);
        uint64_t lo = hi - (on_gpu() ? hi >> (bits - 31) : 1000000);
        anyn_primes found;
        assert_ok(anyn_primes_count(lo, hi, &found, &sieve));
        /* Shares have the CPU's tuning, and so other leaves. */
        uint64_t total = -count(0, lo - 1);
        for (uint32_t share = 0; share < 2; share++) {
            anyn_primes part;
            assert_ok(anyn_primes_count_share(0, hi, share, 2, &part, options()));
            total += part.count;
        }
        check(total, found.count, hi);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(every_small_x),
        ON_EACH_DEVICE(around_powers),
        ON_EACH_DEVICE(random_ranges_of_every_magnitude),
        ON_EACH_DEVICE(any_tuning_and_any_shares_give_one_count),
        ON_EACH_DEVICE(nth_primes_of_every_magnitude),
        ON_EACH_DEVICE(published_values),
        ON_EACH_DEVICE(the_highest_counts_differ_by_what_the_sieve_finds)};
    setenv("ANYN_THREADS", "4", true);
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
