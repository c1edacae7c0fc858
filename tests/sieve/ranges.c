/* Ranges of every height and width against primesieve, on each device. */
#include "cpu/isa.h"
#include "oracle.h"
#include "places.h"
#include "primes/sieve_window.h"
#include "random.h"
#include "testing.h"

#include <gmp.h>
#include <stdlib.h>

static unsigned threads;
static enum isa best_isa;

static const anyn_options *options(void)
{
    static anyn_options latest = {.count_method = ANYN_SIEVE};
    latest.device = test_device();
    latest.threads = threads;
    return &latest;
}

/* Trials take turns with the instruction sets, and with the number of threads. */
static void vary_the_cpu(void)
{
    static unsigned trial;
    trial++;
    use_isa(trial % ISA_COUNT);
    threads = 1 + trial % 4;
}

static void check_count(uint64_t lo, uint64_t hi, uint64_t count)
{
    anyn_primes found;
    vary_the_cpu();
    assert_ok(anyn_primes_count(lo, hi, &found, options()));
    if (found.count != count)
        fail_msg("[%" PRIu64 ", %" PRIu64 "] holds %" PRIu64 " primes, not %" PRIu64, lo, hi, count,
                 found.count);
    assert_int_equal(found.device, test_device());
}

/* With room to spare, so that the range is not cut short. */
static void check_list_in(enum place place, struct expected expected)
{
    anyn_primes found;
    size_t capacity = 2 * expected.count + 100;
    uint64_t *primes = allocate(capacity * sizeof *primes);
    uint64_t *list = place == IN_HOST ? primes : allocate_in(place, capacity * sizeof *list);
    assert_ok(anyn_primes_list(expected.lo, expected.hi, list, capacity, &found, options()));
    if (list != primes) {
        assert_ok(anyn_copy(primes, list, found.count * sizeof *list));
        assert_ok(anyn_free(list));
    }
    assert_int_equal(follow(primes, found.count, &expected), 0);
    assert_int_equal(found.count, expected.count);
    free(primes);
}

/* A GPU sieves a narrow range only for a list that it holds. */
static void check_list(struct expected expected)
{
    check_list_in(IN_HOST, expected);
    if (on_gpu())
        check_list_in(IN_DEVICE, expected);
}

static void check_range(uint64_t lo, uint64_t hi)
{
    struct expected expected = expect(lo, hi);
    check_count(lo, hi, expected.count);
    check_list(expected);
    primesieve_free(expected.primes);
}

static void known_counts(void **state)
{
    check_count(0, 49, 15);
    check_count(7, 17144, 1972);
    check_count(0, 3628800, 258689);
    check_count(0, 100000000, 5761455);
    check_count(4033, 4033, 0);
    check_count(1194649, 1194649, 0);
    check_count(2007193456621, 2007193456621, 0);
    check_count(UINT64_MAX - 58, UINT64_MAX, 1);
    check_count(UINT64_MAX - 57, UINT64_MAX, 0);
    check_count(UINT64_MAX, UINT64_MAX, 0);
}

static void small_bounds(void **state)
{
    for (uint64_t n = 0; n < 3 * WORD_NUMBERS + 10; n += test_extent.quick ? 7 : 1) {
        check_range(0, n);
        check_range(n, n);
        check_range(n, 1000);
    }
}

/* Enough that a range is sieved to its root, rather than tested. */
static uint64_t sieved_width(uint32_t root)
{
    return root / (on_gpu() ? 3 : 7);
}

/* A prime's square is the first number that only it can clear. These are the first and last primes
 * that are handled in each way, on a CPU and on an H100. */
static void bounds_on_and_beside_prime_squares(void **state)
{
    static const uint32_t primes[] = {7,      37,     41,      251,     257,      1021,    1031,
                                      4817,   4831,   16381,   16411,   65521,    65537,   262139,
                                      262147, 999983, 7405547, 7405571, 67108859, 67108879};
    for (size_t i = 0; i < COUNT_OF(primes) && (!test_extent.quick || primes[i] < 1000000); i++) {
        uint64_t square = (uint64_t)primes[i] * primes[i];
        uint64_t width = sieved_width(primes[i]) + 2;
        uint64_t below = primesieve_count_primes(square - width, square);
        for (uint64_t hi = square - 1; hi <= square + 1; hi++)
            check_count(square - width, hi, below);
        check_range(square, square + width);
    }
}

/* Windows, blocks, segments and tiles start a whole number of words after the first. So moving the
 * bounds a word at a time puts each on, and beside, every kind of edge. */
static void bounds_on_and_beside_edges(void **state)
{
    static const uint64_t edges[] = {1, 64, 256, 1024, 6144, 8192, 132 * 256, 49152};
    const uint64_t lo = ((uint64_t)1 << 32) / WORD_NUMBERS * WORD_NUMBERS - 100 * WORD_NUMBERS;
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        for (uint64_t words = edges[i]; words <= edges[i] + 1; words++) {
            check_range(lo, lo + words * WORD_NUMBERS - 1);
            check_range(lo - 1, lo + words * WORD_NUMBERS + 1);
        }
    }
    for (uint64_t n = UINT32_MAX - 6; n < (uint64_t)UINT32_MAX + 18; n++) {
        check_range(n - 5000, n);
        check_range(n, n + 5000);
    }
}

/* Wide enough to be sieved to the root. */
static void random_wide_ranges(void **state)
{
    uint64_t seed = 3;
    for (int bits = 4; bits <= (test_extent.quick ? 53 : 57); bits++) {
        for (int trial = 0; trial < (bits < 44 && !test_extent.quick ? 4 : 1); trial++) {
            uint64_t lo = random_of_length(&seed, bits);
            uint64_t width =
                sieved_width(square_root(lo)) + random_below(&seed, 1 << (4 + bits % 20));
            assert_false(bits > 10 && cpu_depth_for((struct stretch){lo, lo + width}, 0).tests);
            check_range(lo, lo + width);
        }
    }
}

/* primesieve would take seconds over each of the highest, so GMP tests every number. */
static void random_narrow_ranges(void **state)
{
    enum { WIDEST = 1 << 14 };
    static uint64_t primes[WIDEST];
    uint64_t seed = 4;
    mpz_t n;
    mpz_init(n);
    for (int bits = 20; bits <= 65; bits++) {
        uint64_t width = random_below(&seed, WIDEST >> bits % 5 * 3);
        uint64_t hi = bits > 64 ? UINT64_MAX : random_of_length(&seed, bits);
        struct expected expected = {.lo = hi - width, .hi = hi, .primes = primes};
        for (uint64_t i = 0; i <= width; i++) {
            mpz_set_ui(n, expected.lo + i);
            if (mpz_probab_prime_p(n, 25))
                primes[expected.count++] = expected.lo + i;
        }
        check_count(expected.lo, hi, expected.count);
        check_list(expected);
    }
    mpz_clear(n);
}

/* Too wide for a GPU to send their bits by mail, and too narrow to be sieved to the root. */
static void tested_ranges_of_many_blocks(void **state)
{
    const uint64_t lo = 1ULL << 53;
    for (uint64_t width = 130001; width < square_root(lo) / 32;
         width *= test_extent.quick ? 100 : 4)
        check_range(lo + width, lo + 2 * width);
}

static void ranges_of_many_windows(void **state)
{
    const uint64_t width = test_extent.quick ? 150000000 : on_gpu() ? 3000000000 : 500000000;
    check_count(0, width, primesieve_count_primes(0, width));
    for (uint64_t lo = 1000000000000; lo < (test_extent.quick ? 1e13 : 1e16); lo *= 1000)
        check_count(lo, lo + width, primesieve_count_primes(lo, lo + width));
    check_range(1000000000000000, 1000000000000000 + (test_extent.quick ? 1 : 150) * 900000);
}

static void the_top_of_u64(void **state)
{
    const uint64_t lo = UINT64_MAX - 140000000;
    if (test_extent.quick)
        skip();
    struct expected expected = expect(lo, UINT64_MAX);
    assert_false(cpu_depth_for((struct stretch){lo, UINT64_MAX}, 1).tests);
    use_isa(best_isa);
    threads = 1;
    check_list(expected);
    primesieve_free(expected.primes);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON_EACH_DEVICE(known_counts),
                                       ON_EACH_DEVICE(small_bounds),
                                       ON_EACH_DEVICE(bounds_on_and_beside_prime_squares),
                                       ON_EACH_DEVICE(bounds_on_and_beside_edges),
                                       ON_EACH_DEVICE(random_wide_ranges),
                                       ON_EACH_DEVICE(random_narrow_ranges),
                                       ON_EACH_DEVICE(tested_ranges_of_many_blocks),
                                       ON_EACH_DEVICE(ranges_of_many_windows),
                                       ON_EACH_DEVICE(the_top_of_u64)};
    setenv("ANYN_THREADS", "4", true);
    best_isa = current_isa();
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
