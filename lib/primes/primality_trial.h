/* Trial division, which settles three odd numbers in four for the price of a few multiplications.
 * It has no branches and only 32-bit words, so it suits a warp and a CPU's vectors alike. */
#ifndef ANYN_PRIMES_PRIMALITY_TRIAL_H
#define ANYN_PRIMES_PRIMALITY_TRIAL_H

#include "primes/montgomery.h"

/* The first two are also the flags. */
enum verdict { NOT_PRIME, PRIME, UNDECIDED };

/* Trying p spares one in p of the survivors a base-2 test. That repays its cost up to about 50 for
 * narrow numbers, and 130 for wide ones, whose test is six times the work. */
enum { GROUP_PRIMES = 9, NARROW_GROUPS = 2, WIDE_GROUPS = 6 };

/* The odd primes in groups, each of whose products fits 32 bits. Ones fill the rows. */
SHARED uint32_t trial_prime(int group, int i)
{
    const uint8_t primes[WIDE_GROUPS + 1][GROUP_PRIMES] = {
        {3, 5, 7, 11, 13, 17, 19, 23, 29},   {31, 37, 41, 43, 47, 1, 1, 1, 1},
        {53, 59, 61, 67, 71, 1, 1, 1, 1},    {73, 79, 83, 89, 97, 1, 1, 1, 1},
        {101, 103, 107, 109, 1, 1, 1, 1, 1}, {113, 127, 1, 1, 1, 1, 1, 1, 1},
        {131, 1, 1, 1, 1, 1, 1, 1, 1}};
    return primes[group][i];
}

SHARED uint32_t group_product(int group)
{
    uint32_t product = 1;
    FULLY_UNROLLED
    for (int i = 0; i < GROUP_PRIMES; i++)
        product *= trial_prime(group, i);
    return product;
}

/* Multiplying by the inverse maps the multiples, and so only them, onto their quotients. */
SHARED bool is_multiple(uint32_t n, uint32_t odd)
{
    return n * inverse_mod_2_32(odd) <= UINT32_MAX / odd;
}

/* A word that is +-n / 2^32 modulo `odd`, and so shares the same factors with it as n does. */
SHARED uint32_t fold_to_word(uint64_t n, uint32_t odd)
{
    uint32_t high = (uint32_t)(n >> 32);
    uint32_t taken = (uint32_t)full_product(NARROW, (uint32_t)n * inverse_mod_2_32(odd), odd).high;
    return (high > taken ? high : taken) - (high > taken ? taken : high);
}

SHARED enum verdict try_small_factors(enum width width, uint64_t n)
{
    const uint64_t odd_primes_below_128 = 0x816d129a64b4cb6e; /* bit i is for 2i + 1 */
    int groups = width == NARROW ? NARROW_GROUPS : WIDE_GROUPS;
    bool has_factor = n % 2 == 0;
    FULLY_UNROLLED
    for (int group = 0; group < groups; group++) {
        uint32_t word = width == NARROW ? (uint32_t)n : fold_to_word(n, group_product(group));
        FULLY_UNROLLED
        for (int i = 0; i < GROUP_PRIMES; i++)
            has_factor |= trial_prime(group, i) != 1 && is_multiple(word, trial_prime(group, i));
    }
    if (n < 128)
        return n == 2 || (n & odd_primes_below_128 >> n / 2 & 1) ? PRIME : NOT_PRIME;
    if (has_factor)
        return NOT_PRIME;
    return n < trial_prime(groups, 0) * trial_prime(groups, 0) ? PRIME : UNDECIDED;
}

#endif
