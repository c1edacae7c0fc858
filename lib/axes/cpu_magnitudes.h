/* Floats add up exactly, in any order, if their magnitudes are close enough. */
#ifndef ANYN_AXES_CPU_MAGNITUDES_H
#define ANYN_AXES_CPU_MAGNITUDES_H

#include "axes/estimate.h"
#include "core/slices.h"

#include <math.h>

/* Negated, the smallest magnitude other than zero is the highest. */
SHARED void note_magnitude(uint32_t *largest, uint32_t *negated_smallest, float value)
{
    uint32_t magnitude = f32_bits(value) & INT32_MAX;
    uint32_t high = *largest;
    uint32_t low = *negated_smallest;
    *largest = magnitude > high ? magnitude : high;
    *negated_smallest = -magnitude > low ? -magnitude : low;
}

/* Of floats of up to 32 bits, in an f64. */
SHARED bool adds_exactly(uint32_t largest, uint32_t negated_smallest, size_t count)
{
    return batch_span(ANYN_F32, largest, -negated_smallest) + highest_bit(2 * count - 1) <=
           fraction_bits(ANYN_F64) + 1;
}

/* What the plain sum of a slice's rests may lose: at each addition, less than 2^-53 of the most
 * that they can come to. */
SHARED double slice_slack(double start, int span, int log2_batch)
{
    const double batch = 1 << log2_batch;
    const double loss = start * (0x1p-53 * batch * batch * 0x1p-53) + underflow_slack(true);
    return span <= 105 - 2 * log2_batch ? 0 : loss;
}

/* The magnitude of the f64 next nearer to zero; or for zero, a NaN. */
SHARED double just_below(double value)
{
    return f64_from_bits(f64_bits(fabs(value)) - 1);
}

#endif
