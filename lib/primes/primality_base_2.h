/* The strong test to base 2. With n - 1 = d * 2^s and d odd, a prime has 2^d = 1, or
 * 2^(d * 2^r) = -1 for some r below s. */
#ifndef ANYN_PRIMES_PRIMALITY_BASE_2_H
#define ANYN_PRIMES_PRIMALITY_BASE_2_H

#include "primes/primality_lanes.h"

/* The powers of 1/2 are 1 or -1 just when those of 2 are, and one reduction halves any number of
 * times below LIMB_BITS. So an exponent goes in a digit at a time, and its first is almost free. */
enum { DIGIT_BITS = LIMB_BITS == 32 ? 5 : 6 };

SHARED void powers_of_a_half(limb *powers, int lanes, const struct moduli *m, const limb *exponents,
                             int bits)
{
    int left = bits > DIGIT_BITS ? bits - DIGIT_BITS : 0;
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        powers[i] = mod_halve(modulus_in(m, i), m->one[i], exponents[i] >> left);
    ROLLED
    while (left > 0) {
        int step = left < DIGIT_BITS ? left : DIGIT_BITS;
        left -= step;
        ROLLED
        for (int squarings = 0; squarings < step; squarings++) {
            ACROSS_LANES
            for (int i = 0; i < lanes; i++)
                powers[i] = mod_square(modulus_in(m, i), powers[i]);
        }
        ACROSS_LANES
        for (int i = 0; i < lanes; i++)
            powers[i] =
                mod_halve(modulus_in(m, i), powers[i], exponents[i] >> left & ((1U << step) - 1));
    }
}

/* Sets `passed` to 0 or 1 for each n, which is odd, above 1, and at most `bits` long. */
SHARED void test_base_2(limb *passed, int lanes, const limb *n, int bits)
{
    struct moduli m;
    struct splits splits;
    limb powers[MAX_LANES];
    moduli_start(&m, lanes, n);
    split_off_twos(&splits, lanes, n, -1);
    powers_of_a_half(powers, lanes, &m, splits.odd_parts, bits - 1);
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        passed[i] = (powers[i] == m.one[i]) | (powers[i] == m.n[i] - m.one[i]);
    ROLLED
    for (int r = 1; r < splits.most_twos; r++) {
        ACROSS_LANES
        for (int i = 0; i < lanes; i++) {
            powers[i] = mod_square(modulus_in(&m, i), powers[i]);
            passed[i] |= (r < splits.twos[i]) & (powers[i] == m.n[i] - m.one[i]);
        }
    }
}

#endif
