/* limbs.h for 64-bit limbs on a GPU, whose multiplier has 32 bits. A modular square takes seven
 * wide products this way, where the compiler's has nine. */
#ifndef ANYN_PRIMES_LIMBS_CUH
#define ANYN_PRIMES_LIMBS_CUH

struct halves {
    uint32_t low, high;
};

/* Written as shifts, these two would stay in the machine code as additions of zero. */
DEVICE struct halves halves_of(uint64_t whole)
{
    struct halves halves;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(halves.low), "=r"(halves.high) : "l"(whole));
    return halves;
}

DEVICE uint64_t joined(struct halves halves)
{
    uint64_t whole;
    asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(halves.low), "r"(halves.high));
    return whole;
}

DEVICE uint64_t wide_product(uint32_t a, uint32_t b)
{
    uint64_t product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}

/* The two cross terms are one product, doubled. */
DEVICE struct two_limbs full_square(limb whole)
{
    struct halves a = halves_of(whole);
    struct halves cross = halves_of(wide_product(a.low, a.high));
    struct halves low = halves_of(wide_product(a.low, a.low));
    struct halves high;
    asm("add.cc.u32      %0, %0, %4;"
        "madc.lo.cc.u32  %1, %3, %3, %5;"
        "madc.hi.u32     %2, %3, %3, %6;"
        : "+&r"(low.high), "=&r"(high.low), "=r"(high.high)
        : "r"(a.high), "r"(cross.low << 1), "r"(cross.high << 1 | cross.low >> 31),
          "r"(cross.high >> 31));
    struct two_limbs square = {joined(high), joined(low)};
    return square;
}

/* The multiplier is found half at a time, each half matching that half of `low`. */
DEVICE limb high_limb_of_multiple(limb whole_n, limb inverse, limb whole_low)
{
    struct halves n = halves_of(whole_n);
    struct halves low = halves_of(whole_low);
    uint32_t first = low.low * (uint32_t)inverse;
    struct halves sum = halves_of(wide_product(first, n.high) + __umulhi(first, n.low));
    uint32_t second = (low.high - sum.low) * (uint32_t)inverse;
    struct halves high;
    asm("{ .reg .u32 matched, middle, carry;"
        "mad.lo.cc.u32   matched, %2, %3, %5;"
        "madc.hi.cc.u32  middle,  %2, %3, %6;"
        "addc.u32        carry,   0, 0;"
        "mad.lo.cc.u32   %0, %2, %4, middle;"
        "madc.hi.u32     %1, %2, %4, carry; }"
        : "=&r"(high.low), "=r"(high.high)
        : "r"(second), "r"(n.low), "r"(n.high), "r"(sum.low), "r"(sum.high));
    return joined(high);
}

#endif
