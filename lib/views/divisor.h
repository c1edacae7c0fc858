/* Division by a number that the host knows in advance, in two instructions. */
#ifndef ANYN_VIEWS_DIVISOR_H
#define ANYN_VIEWS_DIVISOR_H

#include "core/shared.h"

/* No divisor may be more than this, and what is divided must be less. */
#define DIVISION_LIMIT ((uint64_t)1 << 31)

/* 2^32 + multiplier is the reciprocal, times 2^(32 + shift) and rounded up. */
struct divisor {
    uint32_t multiplier, shift;
};

static inline struct divisor divisor_of(uint64_t value)
{
    struct divisor divisor = {0, 0};
    while ((uint64_t)1 << divisor.shift < value)
        divisor.shift++;
    divisor.multiplier = (uint32_t)(((uint64_t)1 << (32 + divisor.shift)) / max_u64(value, 1) + 1);
    return divisor;
}

SHARED uint32_t divide_by(struct divisor divisor, uint32_t number)
{
#ifdef __CUDACC__
    return (__umulhi(number, divisor.multiplier) + number) >> divisor.shift;
#else
    return ((uint32_t)((uint64_t)number * divisor.multiplier >> 32) + number) >> divisor.shift;
#endif
}

#endif
