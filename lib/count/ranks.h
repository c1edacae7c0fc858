/* Counting the set bits of a sieve up to a number, in constant time. */
#ifndef ANYN_COUNT_RANKS_H
#define ANYN_COUNT_RANKS_H

#include "primes/wheel.h"

SHARED uint32_t bits_in(uint32_t word)
{
#ifdef __CUDACC__
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
}

/* `word` must not be zero. */
SHARED uint32_t top_bit(uint32_t word)
{
#ifdef __CUDACC__
    return 31 - __clz((int)word);
#else
    return 31 - __builtin_clz(word);
#endif
}

/* The set bits of its word that come before a bit. */
SHARED uint32_t bits_before(uint32_t word, uint32_t bit)
{
    return bits_in(word & ((1U << bit % 32) - 1));
}

/* How many numbers up to n the wheel holds: the first bit that stands for more. The constant has
 * bit s - 1 set for each spoke s. */
SHARED uint32_t bit_after(uint32_t n)
{
    return n / TURN * SPOKES + SPOKES - bits_in(0x10451441 >> n % TURN);
}

/* The same below 2^28, in steps that vectors have. The constant has a bit set for each number of a
 * turn that is not below the spoke in its own eighth. */
SHARED uint32_t near_bit_after(uint32_t n)
{
    uint32_t bit = near_bit_of(n);
    return bit + (0x27fe688e >> (n - bit / SPOKES * TURN) & 1);
}

/* A word of a sieve, and the set bits of all earlier ones. One load fetches both. */
struct __attribute__((aligned(8))) rank {
    uint32_t bits, before;
};

/* A table that is asked about numbers up to n has this many. */
SHARED uint32_t ranks_to(uint32_t n)
{
    return n / WORD_NUMBERS + 2;
}

SHARED uint32_t rank_at(const struct rank *ranks, uint32_t n)
{
    uint32_t bit = bit_after(n);
    struct rank rank = ranks[bit / 32];
    return rank.before + bits_before(rank.bits, bit);
}

#endif
