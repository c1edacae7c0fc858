/* Arithmetic modulo an odd n, without division. A residue x is held as x * R mod n, below n, where
 * R is 2^LIMB_BITS. A limb has 64 bits unless the build asks for 32, a third of the work. */
#ifndef ANYN_PRIMES_MONTGOMERY_H
#define ANYN_PRIMES_MONTGOMERY_H

#include "primes/limbs.h"

struct modulus {
    limb n;
    limb inverse; /* of n, modulo R */
};

/* Newton's method: the first guess has 5 right bits, and each step doubles them. */
SHARED uint32_t inverse_mod_2_32(uint32_t odd)
{
    uint32_t inverse = 3 * odd ^ 2;
    inverse *= 2 - odd * inverse;
    inverse *= 2 - odd * inverse;
    return inverse * (2 - odd * inverse);
}

SHARED limb inverse_mod_r(limb odd)
{
    limb inverse = inverse_mod_2_32((uint32_t)odd);
    return LIMB_BITS == 32 ? inverse : inverse * (2 - odd * inverse);
}

SHARED limb mod_one(limb n)
{
    return -n % n;
}

SHARED limb mod_subtract(struct modulus m, limb a, limb b)
{
    return wrapping_difference(a, b, m.n);
}

SHARED limb mod_add(struct modulus m, limb a, limb b)
{
    return mod_subtract(m, a, m.n - b);
}

/* value / R, for a value below n * R. Taking away the multiple of n that has the same low limb
 * cannot overflow, as adding one could. */
SHARED limb mod_reduce(struct modulus m, struct two_limbs value)
{
    return mod_subtract(m, value.high, high_limb_of_multiple(m.n, m.inverse, value.low));
}

SHARED limb mod_multiply(struct modulus m, limb a, limb b)
{
    return mod_reduce(m, full_product(a, b));
}

SHARED limb mod_square(struct modulus m, limb a)
{
    return mod_reduce(m, full_square(a));
}

/* a / 2^times, for `times` below LIMB_BITS. */
SHARED limb mod_halve(struct modulus m, limb a, limb times)
{
    struct two_limbs shifted = {a >> times, a << 1 << (LIMB_BITS - 1 - times)};
    return mod_reduce(m, shifted);
}

#endif
