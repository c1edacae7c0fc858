/* Picks the CPU's loop for the test, and shares an array out among threads. */
#include "cpu/threads.h"
#include "cpu/variants.h"
#include "primes/primality.h"
#include "primes/primality_backends.h"

#include <stdatomic.h>

/* Threads meet after this many blocks each, for the caller to hear of progress: within 50 ms even
 * if every number is prime, and seldom enough that waiting for the last block costs under 1%. */
enum { BLOCKS_PER_ROUND = 64 };

ISA_TABLE(kernels_32, test_kernel, primality_32);
ISA_TABLE(kernels_64, test_kernel, primality_64);

static uint64_t test(struct numbers numbers)
{
    bool is_wide = limb_width_for(numbers) == LIMBS_OF_64;
    return (is_wide ? kernels_64 : kernels_32)[current_isa()](numbers);
}

uint64_t test_on_this_thread(const uint64_t *numbers, uint64_t count, uint8_t *flags)
{
    return test((struct numbers){(const char *)numbers, flags, count, UINT64_MAX, sizeof *numbers});
}

struct round {
    struct numbers numbers;
    _Atomic uint64_t primes;
};

static void test_block(void *context, uint64_t block, unsigned worker)
{
    (void)worker;
    struct round *round = context;
    round->primes += test(numbers_part(round->numbers, block * TEST_BLOCK, TEST_BLOCK));
}

anyn_status test_on_cpu(struct test_job *job, struct numbers numbers)
{
    unsigned threads = threads_for(divide_up(numbers.count, TEST_BLOCK), job->placement.threads);
    uint64_t step = (uint64_t)threads * BLOCKS_PER_ROUND * TEST_BLOCK;
    for (uint64_t first = 0; first < numbers.count; first += step) {
        struct round round = {.numbers = numbers_part(numbers, first, step)};
        parallel_for(divide_up(round.numbers.count, TEST_BLOCK), threads, test_block, &round);
        TRY(add_tested(job, round.numbers.count, round.primes));
    }
    return ANYN_OK;
}
