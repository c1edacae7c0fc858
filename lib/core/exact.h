/* Fixed-point accumulators wide enough to hold any sum, or sum of squares, of a type exactly.
 *
 * An accumulator is an array of signed 64-bit limbs, and limb i counts units of 2^(32 i - origin).
 * The spare bits of each limb let 2^30 additions pass before exact_carry must run, so additions
 * are independent of each other and of their order. */
#ifndef ANYN_CORE_EXACT_H
#define ANYN_CORE_EXACT_H

#include "core/dtype.h"

/* The most that any type needs, which is what f64 does. */
enum { SUM_LIMBS = 69, SQUARE_LIMBS = 2 * SUM_LIMBS };

/* The position of 2^0 in a sum; in a sum of squares it is twice this. A narrow float's sums arrive
 * as f64 values, whose trailing zeros need room below the type's own last bit. */
SHARED int sum_origin(anyn_dtype dtype)
{
    return exponent_offset(dtype) + (is_float(dtype) && dtype != ANYN_F64 ? 64 : 0);
}

/* The limbs that a type's sum uses; its squares use twice as many. Three of the four extra ones
 * hold the growth from 2^63 elements and the sign. */
SHARED int sum_limbs(anyn_dtype dtype)
{
    return (sum_origin(dtype) + magnitude_limit(dtype)) / 32 + 4;
}

/* Adds value * 2^position, counted from the accumulator's lowest bit. */
SHARED void exact_add(int64_t *limbs, int64_t value, int position)
{
    int shift = position % 32;
    uint64_t low = (uint64_t)value << shift;
    limbs += position / 32;
    limbs[0] += (uint32_t)low;
    limbs[1] += (int64_t)(low >> 32);
    limbs[2] += (value >> 32) >> (32 - shift);
}

/* A finite float's significand, with its sign. */
SHARED int64_t signed_significand(anyn_dtype dtype, uint64_t bits)
{
    int64_t significand = (int64_t)significand_of(dtype, bits);
    return bits & sign_bit(dtype) ? -significand : significand;
}

/* Where that significand belongs in an accumulator with this origin. */
SHARED int position_of(anyn_dtype dtype, uint64_t bits, int origin)
{
    return exponent_of(dtype, bits) - exponent_offset(dtype) + origin;
}

/* Adds an f64 that is itself an exact sum of elements, or of squares. */
SHARED void exact_add_f64(int64_t *limbs, double value, int origin)
{
    uint64_t bits = f64_bits(value);
    if (magnitude_of(ANYN_F64, bits) != 0)
        exact_add(limbs, signed_significand(ANYN_F64, bits), position_of(ANYN_F64, bits, origin));
}

/* Leaves every limb but the last in [0, 2^32); the last has the sign. */
SHARED void exact_carry(int64_t *limbs, int count)
{
    int64_t carry = 0;
    HALF_ROLLED
    for (int i = 0; i < count - 1; i++) {
        carry += limbs[i];
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    limbs[count - 1] += carry;
}

SHARED void exact_merge(int64_t *limbs, const int64_t *other, int count)
{
    for (int i = 0; i < count; i++)
        limbs[i] += other[i];
    exact_carry(limbs, count);
}

/* Replaces the value by its carried magnitude, and says whether it was negative. */
SHARED_COLD bool exact_take_sign(int64_t *limbs, int count)
{
    exact_carry(limbs, count);
    if (limbs[count - 1] >= 0)
        return false;
    HALF_ROLLED
    for (int i = 0; i < count; i++)
        limbs[i] = -limbs[i];
    exact_carry(limbs, count);
    return true;
}

#endif
