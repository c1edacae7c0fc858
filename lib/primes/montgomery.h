/* Arithmetic modulo an odd n, without division. A residue x is held as x * R mod n, below n, where
 * R is 2^width. The width is always a constant, so the narrow kind compiles to 32-bit instructions.
 */
#ifndef ANYN_PRIMES_MONTGOMERY_H
#define ANYN_PRIMES_MONTGOMERY_H

#include "core/shared.h"

/* For a loop whose every turn has its own constants or registers. */
#if defined(__CUDACC__) || defined(__clang__)
#define FULLY_UNROLLED _Pragma("unroll")
#else
#define FULLY_UNROLLED _Pragma("GCC unroll 32")
#endif

enum width { NARROW = 32, WIDE = 64 };

struct modulus {
    uint64_t n;
    uint64_t inverse; /* of n, modulo R */
    uint64_t one;     /* R mod n */
};

/* high * R + low */
struct two_words {
    uint64_t high, low;
};

SHARED uint64_t to_word(enum width width, uint64_t value)
{
    return width == NARROW ? (uint32_t)value : value;
}

SHARED struct two_words full_product(enum width width, uint64_t a, uint64_t b)
{
    uint128 wide = (uint128)a * b;
    uint64_t narrow = (uint64_t)(uint32_t)a * (uint32_t)b;
    struct two_words product = {width == NARROW ? narrow >> 32 : (uint64_t)(wide >> 64),
                                width == NARROW ? (uint32_t)narrow : (uint64_t)wide};
    return product;
}

/* Newton's method: the first guess has 5 right bits, and each step doubles them. */
SHARED uint32_t inverse_mod_2_32(uint32_t odd)
{
    uint32_t inverse = 3 * odd ^ 2;
    inverse *= 2 - odd * inverse;
    inverse *= 2 - odd * inverse;
    return inverse * (2 - odd * inverse);
}

SHARED struct modulus modulus_of(enum width width, uint64_t n)
{
    uint64_t inverse = inverse_mod_2_32((uint32_t)n);
    struct modulus modulus = {to_word(width, n),
                              width == NARROW ? inverse : inverse * (2 - n * inverse),
                              width == NARROW ? -(uint32_t)n % (uint32_t)n : -n % n};
    return modulus;
}

SHARED uint64_t mod_subtract(enum width width, struct modulus m, uint64_t a, uint64_t b)
{
    uint64_t difference = to_word(width, a - b);
    return a < b ? to_word(width, difference + m.n) : difference;
}

SHARED uint64_t mod_add(enum width width, struct modulus m, uint64_t a, uint64_t b)
{
    return mod_subtract(width, m, a, to_word(width, m.n - b));
}

/* value / R, for a value below n * R. Taking away the multiple of n that has the same low word
 * cannot overflow, as adding one could. */
SHARED uint64_t mod_reduce(enum width width, struct modulus m, struct two_words value)
{
    uint64_t quotient = to_word(width, value.low * m.inverse);
    return mod_subtract(width, m, value.high, full_product(width, quotient, m.n).high);
}

SHARED uint64_t mod_multiply(enum width width, struct modulus m, uint64_t a, uint64_t b)
{
    return mod_reduce(width, m, full_product(width, a, b));
}

SHARED uint64_t mod_square(enum width width, struct modulus m, uint64_t a)
{
    return mod_multiply(width, m, a, a);
}

/* a / 2^times, for `times` below the width. */
SHARED uint64_t mod_halve(enum width width, struct modulus m, uint64_t a, unsigned times)
{
    struct two_words shifted = {a >> times, to_word(width, a << 1 << (width - 1 - times))};
    return mod_reduce(width, m, shifted);
}

#endif
