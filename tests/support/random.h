/* SplitMix64: the same numbers from the same seed on every machine. */
#ifndef ANYN_TESTS_RANDOM_H
#define ANYN_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Gives 0 for a limit of 0. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)random_bits(state) * limit >> 64);
}

/* Its highest bit is bit `bits` - 1. */
static inline uint64_t random_of_length(uint64_t *state, int bits)
{
    return (random_bits(state) | 1ULL << 63) >> (64 - bits);
}

static inline bool one_in(uint64_t *state, uint64_t chances)
{
    return random_below(state, chances) == 0;
}

#endif
