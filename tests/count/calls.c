/* What counting promises besides the right number: its shares, its progress and its refusals. */
#include "prime_calls.h"

#include <fenv.h>
#include <stdlib.h>

static void bad_arguments_are_refused(void **state)
{
    anyn_primes found = {.count = 7};
    uint64_t prime = 7;
    const anyn_options unknown = {.count_method = 3};
    assert_refusal(anyn_primes_count(0, 9, &found, &unknown), ANYN_INVALID, "count_method is 3");
    assert_refusal(anyn_primes_nth(9, &prime, &found, &unknown), ANYN_INVALID, "count_method");
    assert_refusal(anyn_primes_count_share(0, 9, 2, 2, &found, NULL), ANYN_INVALID, "share 2 of 2");
    assert_refusal(anyn_primes_count_share(0, 9, 0, 0, &found, NULL), ANYN_INVALID, "share 0 of 0");
    assert_refusal(anyn_primes_nth(0, &prime, &found, NULL), ANYN_INVALID, "is number 1");
    assert_refusal(anyn_primes_nth(425656284035217744, &prime, &found, NULL), ANYN_OVERFLOW,
                   "past 2^64");
    assert_refusal(anyn_primes_nth(1, NULL, &found, NULL), ANYN_INVALID, "`prime`");
    assert_refusal(anyn_primes_nth(1, &prime, NULL, NULL), ANYN_INVALID, "`found`");
    assert_int_equal(found.count, 7);
    assert_int_equal(prime, 7);
}

static uint64_t sum_of_shares(uint64_t lo, uint64_t hi, uint32_t shares, anyn_options options)
{
    int device = options.device;
    uint64_t total = 0;
    for (uint32_t share = 0; share < shares; share++) {
        anyn_primes part;
        options.device = share % 3 == 1 ? ANYN_CPU : device;
        options.threads = share % 3;
        assert_ok(anyn_primes_count_share(lo, hi, share, shares, &part, &options));
        total += part.count;
    }
    return total;
}

static void shares_add_up_whatever_does_each(void **state)
{
    static const uint32_t cuts[] = {1, 2, 3, 40};
    static const uint64_t ranges[][3] = {{0, 0, 0},          {2, 3, 2},     {0, 168, 39},
                                         {169, 1000, 129},   {170, 200, 7}, {0, 3628800, 258689},
                                         {1e6, 1e8, 5682957}};
    anyn_options options = test_options();
    for (size_t cut = 0; cut < COUNT_OF(cuts); cut++) {
        for (options.count_method = 0; options.count_method <= ANYN_COMBINATORIAL;
             options.count_method++)
            for (size_t i = 0; i < COUNT_OF(ranges); i++)
                assert_int_equal(sum_of_shares(ranges[i][0], ranges[i][1], cuts[cut], options),
                                 ranges[i][2]);
        options.count_method = 0;
        assert_int_equal(sum_of_shares(UINT64_MAX - 1000, UINT64_MAX, cuts[cut], options), 21);
        assert_int_equal(sum_of_shares(1e9, 1e11, cuts[cut], options), 4067207279);
    }
}

/* Of a sieve, it has the last number of every other octave, and only the highest here is prime. */
static void the_last_of_the_most_shares_is_valid(void **state)
{
    const uint32_t last = UINT32_MAX - 1;
    anyn_options options = test_options();
    anyn_primes part;
    anyn_primes alone;
    assert_ok(anyn_primes_count_share(0, 1e10, last, last + 1, &part, &options));
    assert_ok(anyn_primes_count_share(0, 1e10, last, last + 1, &alone,
                                      &(anyn_options){.device = ANYN_CPU, .threads = 1}));
    assert_int_equal(part.count, alone.count);
    options.count_method = ANYN_SIEVE;
    assert_ok(anyn_primes_count_share(0, 999999937, last, last + 1, &part, &options));
    assert_int_equal(part.count, 1);
}

static void long_jobs_report_and_can_be_cancelled(void **state)
{
    anyn_options options = test_options();
    uint64_t x = options.device == ANYN_CPU ? 100000000000000000 : UINT64_MAX;
    anyn_primes found = {.count = 7};
    uint64_t prime;
    for (int nth = 0; nth <= 1; nth++) {
        struct listener listener;
        listen_to(&options, &listener, 1);
        assert_refusal(nth ? anyn_primes_nth(x / 50, &prime, &found, &options)
                           : anyn_primes_count(x / 2, x, &found, &options),
                       ANYN_CANCELLED, "cancelled");
        assert_true(listener.is_orderly);
        assert_int_equal(found.count, 7);
    }
}

/* The range grows until it takes long enough to report. */
static void progress_never_falls(void **state)
{
    anyn_options options = test_options();
    anyn_primes found;
    int reports = 0;
    for (uint64_t x = 1e12; reports < 2 && x < UINT64_MAX / 2; x *= 2) {
        struct listener listener;
        listen_to(&options, &listener, INT32_MAX);
        assert_ok(anyn_primes_count(x, 2 * x, &found, &options));
        assert_true(listener.is_orderly);
        reports = INT32_MAX - listener.reports_left;
    }
    assert_true(reports >= 2);
}

static void the_rounding_mode_does_not_matter(void **state)
{
    anyn_options options = test_options();
    anyn_primes found;
    uint64_t prime = 0;
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    anyn_status status = anyn_primes_nth(10000000000, &prime, &found, &options);
    int raised = fetestexcept(FE_ALL_EXCEPT);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(prime, 252097800623);
    assert_int_equal(mode, FE_UPWARD);
    assert_true(raised == 0 || options.device != ANYN_CPU); /* the driver uses floats */
}

static void threads_may_call_at_once(void **state)
{
    count_in_threads(1e11, 4118054813, test_options());
}

static void only_a_large_count_starts_the_gpu(void **state)
{
    anyn_primes found;
    assert_ok(anyn_primes_count(0, 1e12, &found, NULL));
    assert_int_equal(found.device, ANYN_CPU);
    need_gpu();
    assert_ok(anyn_primes_count(0, 1e17, &found, NULL));
    assert_int_equal(found.device, ANYN_GPU(0));
}

/* Even a thin share needs all the tables, which are more than an earlier call can have left. */
static void a_full_card_is_refused_or_passed_over(void **state)
{
    enum { MOST_BLOCKS = 64, SHARES = 1024 };
    void *blocks[MOST_BLOCKS];
    int taken = 0;
    anyn_options options = {.device = ANYN_GPU(0)};
    anyn_primes found;
    anyn_primes with_room;
    assert_ok(anyn_warm_up(options.device));
    assert_ok(anyn_primes_count_share(0, UINT64_MAX, 1, SHARES, &with_room, NULL));
    assert_int_equal(with_room.device, options.device);
    for (size_t bytes = 1ULL << 38; bytes >= 1 << 24 && taken < MOST_BLOCKS; bytes /= 2)
        taken += anyn_alloc(&blocks[taken], bytes, options.device) == ANYN_OK;
    anyn_status asked = anyn_primes_count(0, UINT64_MAX, &found, &options);
    anyn_status automatic = anyn_primes_count_share(0, UINT64_MAX, 1, SHARES, &found, NULL);
    while (taken != 0)
        assert_ok(anyn_free(blocks[--taken]));
    assert_status(asked, ANYN_NO_MEMORY);
    assert_ok(automatic);
    assert_int_equal(found.count, with_room.count);
    assert_int_equal(found.device, ANYN_CPU);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_large_count_starts_the_gpu),
        cmocka_unit_test(bad_arguments_are_refused),
        ON_GPU(a_full_card_is_refused_or_passed_over),
        ON_EACH_DEVICE(threads_may_call_at_once),
        ON_EACH_DEVICE(shares_add_up_whatever_does_each),
        ON_EACH_DEVICE(the_last_of_the_most_shares_is_valid),
        ON_EACH_DEVICE(long_jobs_report_and_can_be_cancelled),
        ON_EACH_DEVICE(progress_never_falls),
        ON_EACH_DEVICE(the_rounding_mode_does_not_matter),
    };
    setenv("ANYN_THREADS", "4", true);
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
