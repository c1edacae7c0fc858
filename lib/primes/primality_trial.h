/* Trial division, which settles four odd numbers in five for a multiplication a prime. It has no
 * branches and only 32-bit words, so it suits a warp and a CPU's vectors alike. Once the loops are
 * unrolled, the inverses and products here are constants. */
#ifndef ANYN_PRIMES_PRIMALITY_TRIAL_H
#define ANYN_PRIMES_PRIMALITY_TRIAL_H

#include "primes/primality_lanes.h"

/* Primes are tried in groups whose product fits 32 bits. Trying p spares one in p of the survivors
 * a base-2 test, which repays it up to about 160 for 32-bit limbs, and 250 for 64-bit ones. */
enum { FIRST_GROUP = 9, LATER_GROUP = 4, LATER_GROUPS = LIMB_BITS == 32 ? 7 : 11 };

SHARED uint32_t trial_prime(int i)
{
    static const uint8_t odd_primes[] = {
        3,   5,   7,   11,  13,  17,  19,  23,  29,  31,  37,  41,  43,  47,  53,  59,  61,  67,
        71,  73,  79,  83,  89,  97,  101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157,
        163, 167, 173, 179, 181, 191, 193, 197, 199, 211, 223, 227, 229, 233, 239, 241, 251};
    return odd_primes[i];
}

/* The loops are as long as the longest group, since nvcc unrolls before it knows `count`. */
SHARED uint32_t group_product(int first, int count)
{
    uint32_t product = 1;
    FULLY_UNROLLED
    for (int i = 0; i < FIRST_GROUP; i++)
        product *= i < count ? trial_prime(first + i) : 1;
    return product;
}

/* Multiplying by the inverse maps the multiples, and so only them, onto their quotients. Vectors
 * compare signed words, and a flipped top bit stays flipped when multiplied by an odd number. */
SHARED bool is_multiple(uint32_t n, uint32_t odd)
{
    const uint32_t top = 1U << 31;
    return (int32_t)((n ^ top) * inverse_mod_2_32(odd)) <= (int32_t)(UINT32_MAX / odd ^ top);
}

/* A word that is +-n / 2^32 modulo `odd`, and so shares the same factors with it as n does. */
SHARED uint32_t fold_to_word(uint64_t n, uint32_t odd)
{
    uint32_t high = (uint32_t)(n >> 32);
    uint32_t taken = high_half_of_product((uint32_t)n * inverse_mod_2_32(odd), odd);
#ifdef __CUDACC__
    return __usad(high, taken, 0);
#else
    return (high > taken ? high : taken) - (high > taken ? taken : high);
#endif
}

SHARED bool has_factor_in_group(limb n, int first, int count)
{
    uint32_t word = LIMB_BITS == 32 ? (uint32_t)n : fold_to_word(n, group_product(first, count));
    bool found = false;
    FULLY_UNROLLED
    for (int i = 0; i < FIRST_GROUP; i++)
        if (i < count)
            found |= is_multiple(word, trial_prime(first + i));
    return found;
}

/* Whether n is a multiple of 2 or of a prime in the first group, itself included. (gcc 12 does
 * not vectorise n % 2 == 0.) */
SHARED bool has_tiny_factor(limb n)
{
    return ((uint32_t)n << 31 == 0) | has_factor_in_group(n, 0, FIRST_GROUP);
}

/* Whether that is all there is to know: 31 is the next prime. */
SHARED bool is_small(limb n)
{
    return n < 31 * 31;
}

SHARED bool is_small_prime(uint32_t n, bool has_a_tiny_factor)
{
    const uint32_t primes_below_32 = 0xa08a28ac;
    return n < 32 ? primes_below_32 >> n & 1 : !has_a_tiny_factor;
}

/* For an n that is not small, and so is not one of these primes. */
SHARED bool has_later_factor(limb n)
{
    bool found = false;
    FULLY_UNROLLED
    for (int group = 0; group < LATER_GROUPS; group++)
        found |= has_factor_in_group(n, FIRST_GROUP + group * LATER_GROUP, LATER_GROUP);
    return found;
}

#endif
