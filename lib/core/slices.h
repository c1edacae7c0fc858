/* Exact sums at floating-point speed, for a batch of values whose magnitudes are close.
 *
 * Let a batch hold at most 2^k values, each smaller than 2^top. A slice is an f64 that starts at
 * 1.5 * 2^(top + k + 1) and so stays in one binade: it takes in each value's leading 52 - k bits
 * without error, and hands back the rest, which is no larger than 2^(top - (52 - k)). The rest goes
 * to another slice or, once it spans 53 - k bits or fewer, to a plain f64 sum.
 *
 * All of this needs rounding to nearest, subnormals, and no fusing by the compiler. */
#ifndef ANYN_CORE_SLICES_H
#define ANYN_CORE_SLICES_H

#include "core/dtype.h"

#include <math.h>

SHARED int slice_bits(int log2_batch)
{
    return 52 - log2_batch;
}

/* The starting value; take it off again to get the slice's sum. It must be a normal f64. */
SHARED double slice_start(int top, int log2_batch)
{
    int exponent = top + log2_batch + 1 + exponent_bias(ANYN_F64);
    return f64_from_bits((uint64_t)exponent << 52 | (uint64_t)1 << 51);
}

/* Returns the part of `value` that the slice did not take. */
SHARED double slice_add(double *slice, double value)
{
    double before = *slice;
    *slice = before + value;
    return value + (before - *slice);
}

/* The same for value * value, which must fit an f64 exactly. */
SHARED double slice_add_square(double *slice, double value)
{
#if defined(__CUDACC__) || defined(FP_FAST_FMA)
    double before = *slice;
    *slice = fma(value, value, before);
    return fma(value, value, before - *slice);
#else
    return slice_add(slice, value * value);
#endif
}

/* Every value of a batch whose largest magnitude is `largest` is smaller than 2 to this power. */
SHARED int batch_top(anyn_dtype dtype, uint64_t largest)
{
    return exponent_of(dtype, largest) - exponent_bias(dtype) + 1;
}

/* The bits from there down to the last bit of the smallest magnitude other than zero. */
SHARED int batch_span(anyn_dtype dtype, uint64_t largest, uint64_t smallest)
{
    return exponent_of(dtype, largest) - exponent_of(dtype, smallest) + fraction_bits(dtype) + 1;
}

#endif
