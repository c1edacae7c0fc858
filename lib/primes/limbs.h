/* The few steps of modular arithmetic that C can only ask for in a roundabout way: the high half of
 * a product, and the borrow of a subtraction. */
#ifndef ANYN_PRIMES_LIMBS_H
#define ANYN_PRIMES_LIMBS_H

#include "core/shared.h"

#ifndef LIMB_BITS
#define LIMB_BITS 64
#endif

#if LIMB_BITS == 32
typedef uint32_t limb;
#else
typedef uint64_t limb;
#endif

struct two_limbs {
    limb high, low;
};

SHARED uint32_t high_half_of_product(uint32_t a, uint32_t b)
{
#ifdef __CUDACC__
    return __umulhi(a, b);
#else
    return (uint32_t)((uint64_t)a * b >> 32);
#endif
}

/* a - b, plus n if that is negative. Given 64 bits, neither compiler uses the subtraction's own
 * borrow, which saves 6 to 10% of a test. */
SHARED limb wrapping_difference(limb a, limb b, limb n)
{
#if LIMB_BITS == 64 && defined(__CUDACC__)
    uint32_t borrow;
    asm("sub.cc.u64 %0, %0, %2; subc.u32 %1, 0, 0;" : "+l"(a), "=r"(borrow) : "l"(b));
    return borrow ? a + n : a;
#elif LIMB_BITS == 64 && defined(__x86_64__)
    limb wrapped;
    __asm__("sub %2, %0; lea (%0, %3), %1; cmovc %1, %0"
            : "+&r"(a), "=r"(wrapped)
            : "r"(b), "r"(n)
            : "cc");
    return a;
#else
    return a - b + (a < b ? n : 0);
#endif
}

SHARED struct two_limbs full_product(limb a, limb b)
{
#if LIMB_BITS == 32
    struct two_limbs product = {high_half_of_product(a, b), a * b};
#else
    uint128 whole = (uint128)a * b;
    struct two_limbs product = {(limb)(whole >> 64), (limb)whole};
#endif
    return product;
}

#if defined(__CUDACC__) && LIMB_BITS == 64
#include "primes/limbs.cuh"
#else

SHARED struct two_limbs full_square(limb a)
{
    return full_product(a, a);
}

/* Of the one multiple of an odd n, below n * 2^LIMB_BITS, whose low limb is `low`. */
SHARED limb high_limb_of_multiple(limb n, limb inverse, limb low)
{
    return full_product(low * inverse, n).high;
}

#endif
#endif
