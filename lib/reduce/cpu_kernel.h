/* What the build compiles cpu.c into, once for each element type and instruction set. */
#ifndef ANYN_REDUCE_CPU_KERNEL_H
#define ANYN_REDUCE_CPU_KERNEL_H

#include "reduce/rule.h"

/* Adds `count` elements, of which data[0] has the index `first`, on the calling thread. It needs
 * the default floating-point mode, and carries only at its end, so `count` is below 2^29. */
typedef void reduce_kernel(struct partial *partial, const char *data, uint64_t count,
                           uint64_t first);

/* Whether no element from index `next` on could change the answer, given these extremes: a NaN has
 * propagated, or each is at an end of its type's range, as the first true of a mask is. */
SHARED bool is_decided(anyn_dtype dtype, const struct partial *partial,
                       const struct extreme *extremes, uint64_t next)
{
    uint32_t figures = partial->question.figures;
    if (figures & NEEDS_SUM)
        return false;
    if (is_float(dtype))
        return !partial->question.skip_nan && partial->first_nan < next;
    for (int side = LOW; side < SIDES; side++) {
        uint64_t unbeatable = dtype == ANYN_BOOL && side == HIGH ? 1 : all_bits(dtype);
        if (needs_side(figures, side) &&
            (extremes[side].key != unbeatable || extremes[side].index >= next))
            return false;
    }
    return true;
}

#endif
