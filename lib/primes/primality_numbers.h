/* An array to be tested, as every back end sees it. */
#ifndef ANYN_PRIMES_PRIMALITY_NUMBERS_H
#define ANYN_PRIMES_PRIMALITY_NUMBERS_H

#include "primes/limbs.h"

struct numbers {
    const char *data;
    uint8_t *flags; /* may be NULL */
    uint64_t count;
    uint64_t largest; /* of the type; an element whose bits read as more is negative */
    uint32_t size;    /* of an element, in bytes */
};

/* Each back end is built for both. */
enum limb_width { LIMBS_OF_32, LIMBS_OF_64, LIMB_WIDTHS };

static inline enum limb_width limb_width_for(struct numbers numbers)
{
    return numbers.size == sizeof(uint64_t) ? LIMBS_OF_64 : LIMBS_OF_32;
}

/* At `most` of them, from `first` on. */
static inline struct numbers numbers_part(struct numbers numbers, uint64_t first, uint64_t most)
{
    numbers.data += first * numbers.size;
    numbers.flags = numbers.flags ? numbers.flags + first : NULL;
    numbers.count = numbers.count - first < most ? numbers.count - first : most;
    return numbers;
}

/* A large even number, which the first step drops without a second look. */
#define NO_CANDIDATE (~(limb)1)

SHARED limb candidate_of(limb bits, limb largest)
{
    return bits <= largest ? bits : NO_CANDIDATE;
}

#endif
