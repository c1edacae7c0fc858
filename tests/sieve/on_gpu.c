/* Sieves that only a GPU has the time for. */
#include "places.h"

static const anyn_options sieving = {.device = ANYN_GPU(0), .count_method = ANYN_SIEVE};

static uint64_t count_on_gpu(uint64_t lo, uint64_t hi)
{
    anyn_primes found;
    assert_ok(anyn_primes_count(lo, hi, &found, &sieving));
    return found.count;
}

/* The counts are primesieve's. */
static void large_counts(void **state)
{
    assert_int_equal(count_on_gpu(0, 1000000000000), 37607912018);
    assert_int_equal(count_on_gpu(UINT64_MAX - 10000000000, UINT64_MAX), 225402976);
}

static void a_hundred_repeats_give_one_answer(void **state)
{
    for (int repeat = 0; repeat < 100; repeat++) {
        assert_int_equal(count_on_gpu(0, 10000000000), 455052511);
        assert_int_equal(count_on_gpu(1000000000000000000, 1000000010000000000), 241272176);
    }
}

/* The list rises, and all of it passes the test; and no more numbers than that pass. */
static void every_u32_agrees_with_the_test(void **state)
{
    enum { PRIMES = 203280221, CHUNK = 1 << 26 };
    uint64_t *primes = allocate_in(IN_DEVICE, CHUNK * sizeof *primes);
    uint64_t *copy = allocate_in(IN_PINNED, CHUNK / 8 * sizeof *copy);
    uint32_t *numbers = allocate_in(IN_DEVICE, CHUNK * sizeof *numbers);
    uint64_t total = 0;
    for (uint64_t lo = 0; lo < UINT32_MAX; lo += CHUNK) {
        anyn_primes listed;
        anyn_primes passed;
        assert_ok(anyn_primes_list(lo, lo + CHUNK - 1, primes, CHUNK / 8, &listed, NULL));
        assert_int_equal(listed.device, ANYN_GPU(0));
        assert_ok(anyn_primes_test(primes, listed.count, ANYN_U64, NULL, &passed, NULL));
        assert_int_equal(passed.count, listed.count);
        assert_ok(anyn_iota(numbers, (int64_t)lo, CHUNK, ANYN_U32, NULL));
        assert_ok(anyn_primes_test(numbers, CHUNK, ANYN_U32, NULL, &passed, NULL));
        assert_int_equal(passed.count, listed.count);

        assert_ok(anyn_copy(copy, primes, listed.count * sizeof *copy));
        bool rises = copy[0] >= lo && copy[listed.count - 1] < lo + CHUNK;
        for (uint64_t i = 1; i < listed.count; i++)
            rises &= copy[i - 1] < copy[i];
        assert_true(rises);
        total += listed.count;
    }
    assert_int_equal(total, PRIMES);
    assert_ok(anyn_free(primes));
    assert_ok(anyn_free(copy));
    assert_ok(anyn_free(numbers));
}

/* Across several windows, with large primes. */
static void a_long_list_is_the_cpus(void **state)
{
    enum { ROOM = 60000000 };
    const uint64_t lo = 1000000000000000;
    const uint64_t hi = lo + 2000000000;
    uint64_t *of_gpu = allocate_in(IN_DEVICE, ROOM * sizeof *of_gpu);
    uint64_t *of_cpu = allocate_in(IN_HOST, ROOM * sizeof *of_cpu);
    anyn_primes on_one;
    anyn_primes on_other;
    anyn_result sums[2];
    assert_ok(anyn_primes_list(lo, hi, of_gpu, ROOM, &on_one, NULL));
    assert_ok(
        anyn_primes_list(lo, hi, of_cpu, ROOM, &on_other, &(anyn_options){.device = ANYN_CPU}));
    assert_int_equal(on_one.count, on_other.count);
    for (uint64_t count = on_one.count; count != 0; count /= 2) {
        assert_ok(anyn_reduce(of_gpu, count, ANYN_U64, ANYN_SUM, &sums[0], NULL));
        assert_ok(anyn_reduce(of_cpu, count, ANYN_U64, ANYN_SUM, &sums[1], NULL));
        assert_memory_equal(&sums[0].sum_integer, &sums[1].sum_integer, sizeof(anyn_int128));
    }
    assert_ok(anyn_free(of_gpu));
    assert_ok(anyn_free(of_cpu));
}

static void a_large_job_goes_to_the_gpu(void **state)
{
    anyn_primes found;
    assert_ok(
        anyn_primes_count(0, 100000000000, &found, &(anyn_options){.count_method = ANYN_SIEVE}));
    assert_int_equal(found.count, 4118054813);
    assert_int_equal(found.device, ANYN_GPU(0));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON_GPU(a_large_job_goes_to_the_gpu), ON_GPU(large_counts),
                                       ON_GPU(a_hundred_repeats_give_one_answer),
                                       ON_GPU(a_long_list_is_the_cpus),
                                       ON_GPU(every_u32_agrees_with_the_test)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
