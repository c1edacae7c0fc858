/* The strong test to base 2. With n - 1 = d * 2^s and d odd, a prime has 2^d = 1, or
 * 2^(d * 2^r) = -1 for some r below s. */
#ifndef ANYN_PRIMES_PRIMALITY_BASE_2_H
#define ANYN_PRIMES_PRIMALITY_BASE_2_H

#include "primes/montgomery.h"

enum { MAX_LANES = 8 };

SHARED int bit_length(uint64_t nonzero)
{
    return 64 - leading_zeros(nonzero);
}

SHARED int twos_in(enum width width, uint64_t nonzero)
{
    return bit_length(to_word(width, nonzero & -nonzero)) - 1;
}

/* The powers of 1/2 are 1 or -1 just when those of 2 are, and one reduction halves any number of
 * times below the width. So the exponent goes in a digit at a time, and its first is almost free.
 */
SHARED void powers_of_a_half(enum width width, int lanes, const struct modulus *m,
                             const uint64_t *exponents, int bits, uint64_t *powers)
{
    int digit_bits = width == NARROW ? 5 : 6;
    int left = bits > digit_bits ? bits - digit_bits : 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++)
        powers[i] = mod_halve(width, m[i], m[i].one, exponents[i] >> left);
    while (left > 0) {
        int step = left < digit_bits ? left : digit_bits;
        left -= step;
        ROLLED
        for (int squarings = 0; squarings < step; squarings++) {
            FULLY_UNROLLED
            for (int i = 0; i < lanes; i++)
                powers[i] = mod_square(width, m[i], powers[i]);
        }
        FULLY_UNROLLED
        for (int i = 0; i < lanes; i++)
            powers[i] = mod_halve(width, m[i], powers[i], exponents[i] >> left & ((1 << step) - 1));
    }
}

/* Sets bit i if n[i] passes. The numbers are odd, and above 1. */
SHARED unsigned pass_base_2(enum width width, int lanes, const uint64_t *n, int bits)
{
    struct modulus m[MAX_LANES];
    uint64_t odd_parts[MAX_LANES];
    uint64_t powers[MAX_LANES];
    int twos[MAX_LANES];
    int most_twos = 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++) {
        m[i] = modulus_of(width, n[i]);
        twos[i] = twos_in(width, n[i] - 1);
        odd_parts[i] = m[i].n >> twos[i];
        most_twos = twos[i] > most_twos ? twos[i] : most_twos;
    }
    powers_of_a_half(width, lanes, m, odd_parts, bits - 1, powers);

    unsigned passed = 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++)
        passed |= ((powers[i] == m[i].one) | (powers[i] == m[i].n - m[i].one)) << i;
    ROLLED
    for (int r = 1; r < most_twos; r++) {
        FULLY_UNROLLED
        for (int i = 0; i < lanes; i++) {
            powers[i] = mod_square(width, m[i], powers[i]);
            passed |= ((r < twos[i]) & (powers[i] == m[i].n - m[i].one)) << i;
        }
    }
    return passed;
}

#endif
