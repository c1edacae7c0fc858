/* Tests on all the elements of a word at once. Each answers in the elements' top bits. */
#ifndef ANYN_CORE_PACKED_H
#define ANYN_CORE_PACKED_H

#include "core/dtype.h"

/* 8 bytes with `bits` in every element; a narrower word takes as many as it holds. */
SHARED uint64_t repeated(anyn_dtype dtype, uint64_t bits)
{
    return bits * (UINT64_MAX / all_bits(dtype));
}

/* The bits that are clear in every element that equals zero. */
SHARED uint64_t value_bits(anyn_dtype dtype)
{
    return is_float(dtype) ? repeated(dtype, sign_bit(dtype) - 1) : UINT64_MAX;
}

SHARED uint64_t signs_of(anyn_dtype dtype, uint64_t packed)
{
    return packed & repeated(dtype, sign_bit(dtype));
}

/* Whether each magnitude is `threshold` or more. The other bits are junk. */
SHARED uint64_t magnitudes_from(anyn_dtype dtype, uint64_t packed, uint64_t threshold)
{
    return (packed & repeated(dtype, sign_bit(dtype) - 1)) +
           repeated(dtype, sign_bit(dtype) - threshold);
}

/* Whether each has any bit set. The other bits are junk. */
SHARED uint64_t nonzeros(anyn_dtype dtype, uint64_t packed)
{
    return magnitudes_from(dtype, packed, 1) | packed;
}

SHARED uint64_t nonfinite_signs(anyn_dtype dtype, uint64_t packed)
{
    return is_float(dtype)
               ? signs_of(dtype, magnitudes_from(dtype, packed, lowest_nonfinite(dtype)))
               : 0;
}

#endif
