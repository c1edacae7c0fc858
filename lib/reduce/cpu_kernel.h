/* What the build compiles cpu.c into, once for each element type and instruction set. */
#ifndef ANYN_REDUCE_CPU_KERNEL_H
#define ANYN_REDUCE_CPU_KERNEL_H

#include "cpu/misses.h"
#include "reduce/rule.h"

/* What the next block of floats is expected to be like. It starts as zeros. */
struct guess {
    bool is_made;
    bool nonfinite;
    bool is_wide; /* and so is estimated, as all after it will be */
    int top;
    struct misses misses; /* of plain sums */
};

/* Consecutive elements, of which data[0] has the index `first`. A kernel carries only at its end,
 * so `count` is below 2^29. */
struct piece {
    const char *data;
    uint64_t count, first;

    /* What to prefetch meanwhile: what follows, this many pages at once; or else as many bytes from
     * `elsewhere`, for a piece that is a copy. */
    unsigned pages;
    uintptr_t elsewhere;
};

/* Adds a piece on the calling thread, which needs the default floating-point mode. The sums are
 * exact if `slack` is NULL; see estimate_on_cpu. */
typedef void reduce_kernel(struct partial *partial, struct partial *slack, struct guess *guess,
                           const struct piece *piece);

/* Whether no element from index `next` on could change the answer, given these extremes: a NaN has
 * propagated, or each is at an end of its type's range, as the first true of a mask is. */
SHARED bool is_decided(anyn_dtype dtype, const struct partial *partial,
                       const struct extreme *extremes, uint64_t next)
{
    uint32_t figures = partial->question.figures;
    if (is_float(dtype))
        return !(figures & ANYN_NONFINITE) && !partial->question.skip_nan &&
               partial->first_nan < next;
    if (figures & NEEDS_SUM)
        return false;
    for (int side = LOW; side < SIDES; side++) {
        uint64_t unbeatable = dtype == ANYN_BOOL && side == HIGH ? 1 : all_bits(dtype);
        if (needs_side(figures, side) &&
            (extremes[side].key != unbeatable || extremes[side].index >= next))
            return false;
    }
    return true;
}

#endif
