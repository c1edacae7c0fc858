/* The extra strong Lucas test, with Baillie's parameters: Q = 1, and the least P from 3 up for
 * which the Jacobi symbol (P^2 - 4 | n) is -1. With n + 1 = d * 2^s and d odd, a prime has
 * U(d) = 0 and V(d) = +-2, or V(d * 2^r) = 0 for some r below s - 1. */
#ifndef ANYN_PRIMES_PRIMALITY_LUCAS_H
#define ANYN_PRIMES_PRIMALITY_LUCAS_H

#include "primes/primality_base_2.h"
#include "primes/primality_trial.h"

/* ---- The choice of P ----------------------------------------------------------------------- */

SHARED bool two_is_nonresidue(uint64_t odd)
{
    return (odd >> 1 ^ odd >> 2) & 1;
}

/* Whether (a | b) and (b | a) differ, by quadratic reciprocity. */
SHARED bool swap_changes_sign(uint64_t a, uint64_t b)
{
    return a & b & 2;
}

/* (a | n), for odd a and n. */
SHARED int jacobi_symbol(uint32_t a, uint64_t n)
{
    bool negative = swap_changes_sign(a, n);
    uint32_t top = (uint32_t)(n % a);
    uint32_t bottom = a;
    while (top != 0) {
        int twos = twos_in(NARROW, top);
        uint32_t odd = top >> twos;
        negative ^= (twos % 2 == 1 && two_is_nonresidue(bottom)) ^ swap_changes_sign(odd, bottom);
        top = bottom % odd;
        bottom = odd;
    }
    return bottom != 1 ? 0 : 1 - 2 * negative;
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

/* Returns 0 if the search meets a factor. n has none in the first group of trial primes, and those
 * settle all but one number in 1,024 without a branch. */
SHARED uint32_t choose_p(enum width width, uint64_t n)
{
    uint32_t word = width == NARROW ? (uint32_t)n : (uint32_t)(n % group_product(0));
    uint32_t suitable = (uint32_t)two_is_nonresidue(n) << 6;
    FULLY_UNROLLED
    for (int i = 0; i < GROUP_PRIMES; i++) {
        uint32_t q = trial_prime(0, i);
        uint32_t nonresidue = (~squares_modulo(q) >> word % q & 1) ^ swap_changes_sign(q, n);
        suitable |= nonresidue << p_that_brings_in(q);
    }
    if (suitable != 0)
        return twos_in(NARROW, suitable);

    /* A square has no such P. One that passed the base-2 test is made of these Wieferich primes,
     * which the search would be slow to reach. */
    if ((n % 1093 == 0 || n % 3511 == 0) && n > 3511)
        return 0;
    ROLLED
    for (uint32_t q = trial_prime(1, 0);; q += 2) {
        int symbol = jacobi_symbol(q, n);
        if (symbol != 1)
            return symbol == 0 ? 0 : p_that_brings_in(q);
    }
}

/* ---- The sequence -------------------------------------------------------------------------- */

/* V(k) and V(k + 1), sorted by whether the index is even. */
struct lucas {
    uint64_t even, odd;
    uint64_t two, p; /* V(0) and V(1) */
};

SHARED struct lucas lucas_start(enum width width, struct modulus m, uint32_t p)
{
    uint64_t two = mod_add(width, m, m.one, m.one);
    uint64_t multiple = 0;
    ROLLED
    for (int bit = bit_length(p | 31) - 1; bit >= 0; bit--)
        multiple =
            mod_add(width, m, mod_add(width, m, multiple, multiple), p >> bit & 1 ? m.one : 0);
    struct lucas lucas = {two, multiple, two, multiple};
    return lucas;
}

/* V(2j) = V(j)^2 - 2 */
SHARED uint64_t lucas_double(enum width width, struct modulus m, struct lucas lucas, uint64_t v)
{
    return mod_subtract(width, m, mod_square(width, m, v), lucas.two);
}

/* Takes k to 2k or 2k + 1. Either way the odd index is 2k + 1, where V is V(k) * V(k + 1) - P. The
 * even one is twice the old odd one if the new bit differs from k's last. */
SHARED struct lucas lucas_step(enum width width, struct modulus m, struct lucas lucas, bool differs)
{
    uint64_t product = mod_multiply(width, m, lucas.even, lucas.odd);
    lucas.even = lucas_double(width, m, lucas, differs ? lucas.odd : lucas.even);
    lucas.odd = mod_subtract(width, m, product, lucas.p);
    return lucas;
}

/* Given V(d) = +-2, U(d) is 0 just when V(d + 1) = +-P. */
SHARED bool lucas_ends_well(struct modulus m, struct lucas lucas)
{
    return ((lucas.odd == lucas.two) & (lucas.even == lucas.p)) |
           ((lucas.odd == m.n - lucas.two) & (lucas.even == m.n - lucas.p));
}

/* Sets bit i if n[i] passes. The numbers are ones that trial division left undecided. */
SHARED unsigned pass_lucas(enum width width, int lanes, const uint64_t *n, int bits)
{
    struct modulus m[MAX_LANES];
    struct lucas lucas[MAX_LANES];
    uint64_t changes[MAX_LANES]; /* d's Gray code, from the top of the word */
    int twos[MAX_LANES];
    int most_twos = 0;
    unsigned have_p = 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++) {
        uint32_t p = choose_p(width, n[i]);
        have_p |= (unsigned)(p != 0) << i;
        m[i] = modulus_of(width, n[i]);
        lucas[i] = lucas_start(width, m[i], p);
        twos[i] = twos_in(width, n[i] + 1);
        most_twos = twos[i] > most_twos ? twos[i] : most_twos;
        uint64_t d = to_word(width, n[i] + 1) >> twos[i];
        changes[i] = to_word(width, (d ^ d >> 1) << (width + 1 - bits));
    }
    ROLLED
    for (int left = bits - 1; left > 0; left--) {
        FULLY_UNROLLED
        for (int i = 0; i < lanes; i++) {
            lucas[i] = lucas_step(width, m[i], lucas[i], changes[i] >> (width - 1));
            changes[i] = to_word(width, changes[i] << 1);
        }
    }

    unsigned passed = 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++)
        passed |= (unsigned)lucas_ends_well(m[i], lucas[i]) << i;
    ROLLED
    for (int r = 0; r < most_twos - 1; r++) {
        FULLY_UNROLLED
        for (int i = 0; i < lanes; i++) {
            passed |= ((r < twos[i] - 1) & (lucas[i].odd == 0)) << i;
            lucas[i].odd = lucas_double(width, m[i], lucas[i], lucas[i].odd);
        }
    }
    return passed & have_p;
}

#endif
