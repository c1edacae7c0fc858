/* The two long tests are each one chain of multiplications, which would leave a CPU waiting. So
 * they take several numbers, or lanes, in lockstep. A GPU thread takes one: its warp does the same.
 */
#ifndef ANYN_PRIMES_PRIMALITY_LANES_H
#define ANYN_PRIMES_PRIMALITY_LANES_H

#include "primes/montgomery.h"

/* For a loop whose every turn has its own constants or registers. */
#if defined(__CUDACC__) || defined(__clang__)
#define FULLY_UNROLLED _Pragma("unroll")
#else
#define FULLY_UNROLLED _Pragma("GCC unroll 32")
#endif

/* Vectors multiply 32-bit limbs, and several at a time hide each other's latency. 64-bit limbs take
 * turns at the scalar multiplier. */
#if LIMB_BITS == 32 && !defined(__CUDACC__)
enum { MAX_LANES = 32 };
#define ACROSS_LANES _Pragma("omp simd")
#else
enum { MAX_LANES = 8 };
#define ACROSS_LANES FULLY_UNROLLED
#endif

struct moduli {
    limb n[MAX_LANES], inverse[MAX_LANES], one[MAX_LANES];
};

SHARED void moduli_start(struct moduli *moduli, int lanes, const limb *n)
{
    ACROSS_LANES
    for (int i = 0; i < lanes; i++) {
        moduli->n[i] = n[i];
        moduli->inverse[i] = inverse_mod_r(n[i]);
    }
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++)
        moduli->one[i] = mod_one(n[i]);
}

SHARED struct modulus modulus_in(const struct moduli *moduli, int i)
{
    struct modulus modulus = {moduli->n[i], moduli->inverse[i]};
    return modulus;
}

SHARED int bit_length(uint64_t nonzero)
{
    return 64 - leading_zeros(nonzero);
}

SHARED int twos_in(limb nonzero)
{
#ifdef __CUDACC__
    return LIMB_BITS == 32 ? __clz(__brev(nonzero)) : __clzll(__brevll(nonzero));
#else
    return __builtin_ctzll(nonzero);
#endif
}

/* Each n + offset, which is even, as odd_parts * 2^twos. */
struct splits {
    limb odd_parts[MAX_LANES];
    int twos[MAX_LANES], most_twos;
};

SHARED void split_off_twos(struct splits *splits, int lanes, const limb *n, int offset)
{
    splits->most_twos = 0;
    FULLY_UNROLLED
    for (int i = 0; i < lanes; i++) {
        int twos = splits->twos[i] = twos_in(n[i] + offset);
        splits->odd_parts[i] = (n[i] + offset) >> twos;
        splits->most_twos = twos > splits->most_twos ? twos : splits->most_twos;
    }
}

#endif
