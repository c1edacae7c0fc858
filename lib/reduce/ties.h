/* A test, with no branches, for the elements that may share an index with a given one. */
#ifndef ANYN_REDUCE_TIES_H
#define ANYN_REDUCE_TIES_H

#include "core/dtype.h"

/* An element ties if (bits & mask) - low, without sign, is at most `width`. */
struct ties {
    uint64_t mask, low, width;
};

/* NaNs all tie, and so do the two zeros, and the ways to store `true`. */
static inline struct ties ties_with(anyn_dtype dtype, uint64_t bits)
{
    uint64_t magnitude_mask = sign_bit(dtype) - 1;
    if (is_nan(dtype, bits))
        return (struct ties){magnitude_mask, lowest_nan(dtype), magnitude_mask - lowest_nan(dtype)};
    if (is_float(dtype) && magnitude_of(dtype, bits) == 0)
        return (struct ties){magnitude_mask, 0, 0};
    if (dtype == ANYN_BOOL && bits != 0)
        return (struct ties){UINT8_MAX, 1, UINT8_MAX - 1};
    return (struct ties){all_bits(dtype), bits, 0};
}

#endif
