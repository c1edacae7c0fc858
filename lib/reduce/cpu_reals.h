/* Elements as numbers that the hardware can add: an f64 as itself, other floats as an f32. */
#ifndef ANYN_REDUCE_CPU_REALS_H
#define ANYN_REDUCE_CPU_REALS_H

#include "core/slices.h"
#include "reduce/cpu_block.h"

#if DTYPE_BYTES == 8
typedef double real;
typedef uint64_t real_word;
typedef int64_t signed_real_word;
enum { REAL_FRACTION_BITS = 52, REAL_BIAS = 1023 };
#define real_of f64_from_bits
#define bits_of f64_bits
#else
typedef float real;
typedef uint32_t real_word;
typedef int32_t signed_real_word;
enum { REAL_FRACTION_BITS = 23, REAL_BIAS = 127 };
#define real_of f32_from_bits
#define bits_of f32_bits
#endif

/* A lane as wide as a real holds several narrow elements. Shifting them out beats widening them. */
enum { REAL_LANES = ROW_BYTES / sizeof(real), PARTS = LANES / REAL_LANES };

/* Some reals, which are all below 2^top and all multiples of 2^(top - span). */
struct window {
    int top, span;
};

/* A finite element with its fields moved to a real's places. The exponent keeps its own bias, which
 * makes subnormals come out right, and every value too small by 2 to the power decoding_scale. */
SHARED real decode(const char *row, size_t lane, int part)
{
    real_word packed;
    memcpy(&packed, row + lane * sizeof packed, sizeof packed);
    int to_fraction = REAL_FRACTION_BITS - fraction_bits(DTYPE);
    int from_top = 8 * (int)sizeof(real) - ELEMENT_BITS - to_fraction;
    real_word fields = bits_of((real)-0.0) | (real_word)MAGNITUDE_BITS << to_fraction;
    return real_of(((signed_real_word)(packed << part * ELEMENT_BITS) >> from_top) & fields);
}

SHARED int decoding_scale(void)
{
    return REAL_BIAS - exponent_bias(DTYPE);
}

/* Where a decoded 1 belongs in the sum. */
SHARED int real_origin(void)
{
    return sum_origin(DTYPE) + decoding_scale();
}

/* Finite elements up to this magnitude are, once decoded, below 2 to this power. */
SHARED int top_of(element largest)
{
    return batch_top(DTYPE, largest) - decoding_scale();
}

/* The window of the finite elements between two magnitudes, once decoded. */
SHARED struct window window_between(element largest, element smallest)
{
    return (struct window){top_of(largest), batch_span(DTYPE, largest, smallest)};
}

SHARED struct window widest_window(void)
{
    return window_between(lowest_nonfinite(DTYPE) - 1, 1);
}

#endif
