/* A narrow stretch is not sieved at all: a block tests the numbers of a few words. Each step drops
 * most of what reaches it, so the survivors are packed together for the next. */
#include "primes/primality.h"
#include "primes/sieve_kernel.h"

struct survivors {
    uint32_t count;
    uint16_t bits[32 * MOST_TESTED_WORDS];
};

static __shared__ uint32_t tested_words[MOST_TESTED_WORDS];
static __shared__ struct survivors before_base_2, before_lucas;

DEVICE void survive(struct survivors *survivors, uint32_t bit)
{
    survivors->bits[atomicAdd(&survivors->count, 1)] = (uint16_t)bit;
}

DEVICE void set_prime(uint32_t bit)
{
    atomicOr(&tested_words[bit / 32], ~mask_without(bit));
}

DEVICE bool passes(enum hurdle hurdle, uint64_t n, int bits)
{
    limb passed;
    try_hurdle(hurdle, &passed, 1, &n, bits);
    return passed;
}

/* The first and last words may reach past the stretch, and so past 2^64. */
DEVICE void try_division(struct stretch stretch, uint64_t start)
{
    for (uint32_t bit = threadIdx.x; bit < 32 * word_count(stretch); bit += TESTING_THREADS) {
        uint64_t n = start + number_of(bit);
        if (number_of(bit) > stretch.hi - start || n < stretch.lo)
            continue;
        bool is_divided = has_tiny_factor(n);
        if (is_small(n) && is_small_prime((uint32_t)n, is_divided))
            set_prime(bit);
        if (!is_small(n) && !is_divided && !has_later_factor(n))
            survive(&before_base_2, bit);
    }
}

/* Leaves the primes in tested_words. */
DEVICE void test_stretch(struct stretch stretch)
{
    uint64_t start = first_word(stretch) * WORD_NUMBERS;
    int bits = bit_length(stretch.hi);
    if (threadIdx.x < MOST_TESTED_WORDS)
        tested_words[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        before_base_2.count = before_lucas.count = 0;
    __syncthreads();
    try_division(stretch, start);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < before_base_2.count; i += TESTING_THREADS)
        if (passes(BASE_2, start + number_of(before_base_2.bits[i]), bits))
            survive(&before_lucas, before_base_2.bits[i]);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < before_lucas.count; i += TESTING_THREADS)
        if (passes(LUCAS, start + number_of(before_lucas.bits[i]), bits))
            set_prime(before_lucas.bits[i]);
    __syncthreads();
}
