/* The extra strong Lucas test, with Baillie's parameters: Q = 1, and the least P from 3 up for
 * which the Jacobi symbol (P^2 - 4 | n) is -1. With n + 1 = d * 2^s and d odd, a prime has
 * U(d) = 0 and V(d) = +-2, or V(d * 2^r) = 0 for some r below s - 1. */
#ifndef ANYN_PRIMES_PRIMALITY_LUCAS_H
#define ANYN_PRIMES_PRIMALITY_LUCAS_H

#include "primes/primality_trial.h"

/* ---- The choice of P ----------------------------------------------------------------------- */

SHARED uint32_t two_is_nonresidue(uint32_t odd)
{
    return (odd >> 1 ^ odd >> 2) & 1;
}

/* Whether (a | b) and (b | a) differ, by quadratic reciprocity. */
SHARED uint32_t swap_changes_sign(uint32_t a, uint32_t b)
{
    return (a & b) >> 1 & 1;
}

/* (a | n), for odd a and n. */
SHARED int jacobi_symbol(uint32_t a, limb n)
{
    uint32_t negative = swap_changes_sign(a, (uint32_t)n);
    uint32_t top = (uint32_t)(n % a);
    uint32_t bottom = a;
    while (top != 0) {
        int twos = twos_in(top);
        uint32_t odd = top >> twos;
        negative ^= (twos & two_is_nonresidue(bottom)) ^ swap_changes_sign(odd, bottom);
        top = bottom % odd;
        bottom = odd;
    }
    return bottom != 1 ? 0 : 1 - 2 * (int)negative;
}

/* Bit i is set if i is a square modulo q, which is below 32. */
SHARED uint32_t squares_modulo(uint32_t q)
{
    uint32_t squares = 0;
    FULLY_UNROLLED
    for (uint32_t root = 1; root < 16; root++)
        squares |= 1U << root * root % q;
    return squares;
}

/* P^2 - 4 is 5, 12, 21 and 32 for P = 3 to 6, whose symbols are those of 5, 3, 7 and 2 if the ones
 * before were 1. After that its only new prime factor can be P + 2. */
SHARED uint32_t p_that_brings_in(uint32_t prime)
{
    return prime == 3 ? 4 : prime - 2;
}

/* Sets bit P for 2 and each prime of the first group that is no residue. Only one number in 1,024
 * has none. */
SHARED uint32_t quickly_found_ps(limb n)
{
    uint32_t word = (uint32_t)(LIMB_BITS == 32 ? n : n % group_product(0, FIRST_GROUP));
    uint32_t suitable = two_is_nonresidue((uint32_t)n) << 6;
    FULLY_UNROLLED
    for (int i = 0; i < FIRST_GROUP; i++) {
        uint32_t q = trial_prime(i);
        uint32_t nonresidue =
            (~squares_modulo(q) >> word % q & 1) ^ swap_changes_sign(q, (uint32_t)n);
        suitable |= nonresidue << p_that_brings_in(q);
    }
    return suitable;
}

/* Returns 0 if the search meets a factor. */
SHARED uint32_t choose_p(limb n, uint32_t suitable)
{
    if (suitable != 0)
        return twos_in(suitable);

    /* A square has no such P. One that passed the base-2 test is made of these Wieferich primes,
     * which the search would be slow to reach. */
    if ((n % 1093 == 0 || n % 3511 == 0) && n > 3511)
        return 0;
    ROLLED
    for (uint32_t q = trial_prime(FIRST_GROUP);; q += 2) {
        int symbol = jacobi_symbol(q, n);
        if (symbol != 1)
            return symbol == 0 ? 0 : p_that_brings_in(q);
    }
}

/* ---- The sequence -------------------------------------------------------------------------- */

struct sequences {
    limb two[MAX_LANES], p[MAX_LANES];    /* V(0) and V(1) */
    limb even[MAX_LANES], odd[MAX_LANES]; /* V(k) and V(k + 1), named for their indices */
};

SHARED void sequences_start(struct sequences *v, int lanes, const struct moduli *m, const limb *p)
{
    limb any_p = 1;
    ACROSS_LANES
    for (int i = 0; i < lanes; i++) {
        v->even[i] = v->two[i] = mod_add(modulus_in(m, i), m->one[i], m->one[i]);
        v->p[i] = 0;
    }
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++)
        any_p |= p[i];
    ROLLED
    for (int bit = bit_length(any_p) - 1; bit >= 0; bit--) {
        ACROSS_LANES
        for (int i = 0; i < lanes; i++) {
            limb doubled = mod_add(modulus_in(m, i), v->p[i], v->p[i]);
            v->odd[i] = v->p[i] =
                mod_add(modulus_in(m, i), doubled, m->one[i] & -(p[i] >> bit & 1));
        }
    }
}

/* V(2j) = V(j)^2 - 2 */
SHARED limb at_twice_the_index(struct modulus m, limb v, limb two)
{
    return mod_subtract(m, mod_square(m, v), two);
}

/* Each bit takes k to 2k or 2k + 1. Either way the odd index becomes 2k + 1, where V is
 * V(k) * V(k + 1) - P. The even one becomes twice the old odd one if the bit differs from the last.
 */
SHARED void sequences_climb(struct sequences *v, int lanes, const struct moduli *m,
                            const limb *indices, int bits)
{
    limb differences[MAX_LANES];
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        differences[i] = (indices[i] ^ indices[i] >> 1) << (LIMB_BITS - bits);
    ROLLED
    for (int left = bits; left > 0; left--) {
        ACROSS_LANES
        for (int i = 0; i < lanes; i++) {
            limb even = v->even[i];
            limb odd = v->odd[i];
            limb doubling = differences[i] >> (LIMB_BITS - 1) ? odd : even;
            v->odd[i] =
                mod_subtract(modulus_in(m, i), mod_multiply(modulus_in(m, i), even, odd), v->p[i]);
            v->even[i] = at_twice_the_index(modulus_in(m, i), doubling, v->two[i]);
            differences[i] <<= 1;
        }
    }
}

/* Sets `passed` to 0 or 1 for each n, which has passed the other steps and is at most `bits` long.
 */
SHARED void test_lucas(limb *passed, int lanes, const limb *n, int bits)
{
    struct moduli m;
    struct splits splits;
    struct sequences v;
    limb p[MAX_LANES];
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        p[i] = quickly_found_ps(n[i]);
    for (int i = 0; i < lanes; i++)
        p[i] = choose_p(n[i], (uint32_t)p[i]);
    moduli_start(&m, lanes, n);
    split_off_twos(&splits, lanes, n, 1);
    sequences_start(&v, lanes, &m, p);
    sequences_climb(&v, lanes, &m, splits.odd_parts, bits - 1);

    /* Given V(d) = +-2, U(d) is 0 just when V(d + 1) = +-P. */
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        passed[i] = ((v.odd[i] == v.two[i]) & (v.even[i] == v.p[i])) |
                    ((v.odd[i] == m.n[i] - v.two[i]) & (v.even[i] == m.n[i] - v.p[i]));
    ROLLED
    for (int r = 0; r < splits.most_twos - 1; r++) {
        ACROSS_LANES
        for (int i = 0; i < lanes; i++) {
            passed[i] |= (r < splits.twos[i] - 1) & (v.odd[i] == 0);
            v.odd[i] = at_twice_the_index(modulus_in(&m, i), v.odd[i], v.two[i]);
        }
    }
    ACROSS_LANES
    for (int i = 0; i < lanes; i++)
        passed[i] &= p[i] != 0;
}

#endif
