/* What the calls on ranges promise besides the right primes: where they put them, when they stop,
 * and what they refuse. */
#include "oracle.h"
#include "places.h"
#include "prime_calls.h"

#include <fenv.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t untouched = 0xa5a5a5a5a5a5a5a5;

static int is_cuda(struct dl_phdr_info *library, size_t size, void *context)
{
    return strstr(library->dlpi_name, "libcuda") != NULL;
}

static int take_a_thousand(const uint64_t *primes, size_t count, void *taken)
{
    return (*(size_t *)taken += count) >= 1000;
}

/* It must come first. */
static void small_jobs_do_not_start_cuda(void **state)
{
    uint64_t primes[10];
    anyn_primes found;
    size_t taken = 0;
    assert_ok(anyn_primes_count(0, 3628800, &found, NULL));
    assert_int_equal(found.device, ANYN_CPU);
    assert_ok(anyn_primes_count(UINT64_MAX - 100000, UINT64_MAX, &found, NULL));
    assert_ok(anyn_primes_list(1000000000000000000, UINT64_MAX, primes, 10, &found, NULL));
    assert_int_equal(primes[0], 1000000000000000003);
    assert_status(anyn_primes_stream(1ULL << 63, UINT64_MAX, take_a_thousand, &taken, &found, NULL),
                  ANYN_CANCELLED);
    assert_in_range(taken, 1000, 100000);
    assert_int_equal(dl_iterate_phdr(is_cuda, NULL), 0);
}

static void bad_arguments_are_refused(void **state)
{
    uint64_t primes[2];
    anyn_primes found = {.count = untouched};
    assert_refusal(anyn_primes_count(8, 7, &found, NULL), ANYN_INVALID, "starts at 8, after");
    assert_refusal(anyn_primes_count(0, 7, NULL, NULL), ANYN_INVALID, "`found`");
    assert_refusal(anyn_primes_list(0, 7, NULL, 1, &found, NULL), ANYN_INVALID, "`primes`");
    assert_refusal(anyn_primes_list(0, 7, primes, UINT64_MAX, &found, NULL), ANYN_INVALID,
                   "more than memory");
    assert_refusal(anyn_primes_stream(0, 7, NULL, NULL, &found, NULL), ANYN_INVALID, "`sink`");
    assert_status(anyn_primes_count(0, 1, &found, &(anyn_options){.device = ANYN_GPU(31)}),
                  ANYN_NO_GPU);
    assert_int_equal(found.count, untouched);
}

static void check_capacity(struct expected expected, uint64_t capacity, enum place place,
                           const anyn_options *options)
{
    anyn_primes found;
    size_t bytes = (capacity + 1) * sizeof(uint64_t);
    uint64_t *copy = memset(allocate(bytes), (uint8_t)untouched, bytes);
    uint64_t *primes = allocate_in(place, bytes);
    assert_ok(anyn_copy(primes, copy, bytes));
    assert_ok(anyn_primes_list(expected.lo, expected.hi, primes, capacity, &found, options));
    assert_ok(anyn_copy(copy, primes, bytes));
    assert_int_equal(found.count, capacity < expected.count ? capacity : expected.count);
    assert_int_equal(follow(copy, found.count, &expected), 0);
    assert_int_equal(copy[found.count], untouched);
    assert_ok(anyn_free(primes));
    free(copy);
}

static void a_list_stops_at_its_capacity_in_any_memory(void **state)
{
    anyn_options options = test_options();
    struct expected expected = expect(0, 20000000);
    const uint64_t capacities[] = {
        0, 1, 2, 3, 4, 1000, 3 + (1 << 19), expected.count, expected.count + 1};
    for (enum place place = IN_HOST; place < (have_gpu() ? PLACES : IN_PINNED); place++)
        for (size_t i = 0; i < COUNT_OF(capacities); i++)
            check_capacity(expected, capacities[i], place, &options);
    primesieve_free(expected.primes);
}

/* The widest gap between primes below 2^64 is wider than the first guess at one prime's stretch. */
static void a_list_reaches_across_a_gap(void **state)
{
    const uint64_t before_gap = 18361375334787046697U;
    anyn_options options = test_options();
    anyn_primes found;
    uint64_t prime;
    assert_ok(anyn_primes_list(before_gap + 1, UINT64_MAX, &prime, 1, &found, &options));
    assert_int_equal(prime, before_gap + 1550);
}

static void a_stream_is_whole_and_in_order(void **state)
{
    anyn_options options = test_options();
    options.threads = 2;
    for (uint64_t lo = 1; lo < 1e13; lo *= 1000000000000) {
        struct expected expected = expect(lo, lo + (lo == 1 ? 150000000 : 20000000));
        anyn_primes found;
        assert_ok(anyn_primes_stream(lo, expected.hi, follow, &expected, &found, &options));
        assert_int_equal(expected.seen, expected.count);
        assert_int_equal(found.count, expected.count);
        primesieve_free(expected.primes);
    }
}

static int take_all(const uint64_t *primes, size_t count, void *context)
{
    return 0;
}

/* These would run for years. */
static void long_jobs_report_and_can_be_cancelled(void **state)
{
    const uint64_t lo = 1000000;
    const uint64_t hi = 100000000000000;
    anyn_options options = test_options();
    anyn_primes found = {.count = untouched};
    options.count_method = ANYN_SIEVE;
    for (int streams = 0; streams <= 1; streams++) {
        struct listener listener;
        listen_to(&options, &listener, 3);
        assert_refusal(streams ? anyn_primes_stream(lo, hi, take_all, NULL, &found, &options)
                               : anyn_primes_count(lo, hi, &found, &options),
                       ANYN_CANCELLED, "cancelled");
        assert_true(listener.is_orderly);
        assert_int_equal(found.count, untouched);
    }
    options.progress = NULL;
    assert_ok(anyn_primes_count(0, 1000000, &found, &options));
    assert_int_equal(found.count, 78498);
}

static void the_rounding_mode_does_not_matter(void **state)
{
    const uint64_t lo = 100000000000000;
    anyn_options options = test_options();
    anyn_primes found;
    uint64_t count = primesieve_count_primes(lo, lo + 1000000);
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    anyn_status status = anyn_primes_count(lo, lo + 1000000, &found, &options);
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(found.count, count);
    assert_true(raised == 0 || options.device != ANYN_CPU); /* the driver uses floats */
}

static void threads_may_call_at_once(void **state)
{
    anyn_options options = test_options();
    options.count_method = ANYN_SIEVE;
    count_in_threads(10000000, 664579, options);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_jobs_do_not_start_cuda),
        cmocka_unit_test(bad_arguments_are_refused),
        ON_EACH_DEVICE(threads_may_call_at_once),
        ON_EACH_DEVICE(a_list_stops_at_its_capacity_in_any_memory),
        ON_EACH_DEVICE(a_list_reaches_across_a_gap),
        ON_EACH_DEVICE(a_stream_is_whole_and_in_order),
        ON_EACH_DEVICE(long_jobs_report_and_can_be_cancelled),
        ON_EACH_DEVICE(the_rounding_mode_does_not_matter),
    };
    setenv("ANYN_THREADS", "4", true);
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
