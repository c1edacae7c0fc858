/* From an exact accumulator to a correctly rounded float, in integer arithmetic alone, so that
 * neither the device nor the caller's floating-point mode can change a bit. */
#ifndef ANYN_CORE_ROUNDING_H
#define ANYN_CORE_ROUNDING_H

#include "core/dtype.h"

/* Two divisions by 63-bit counts must leave the 128 bits that a square root reads. */
enum { LEADING_DIGITS = 10 };

/* The start of a number that is not negative: digits * 2^exponent, and a little more if inexact. */
struct leading {
    uint32_t digits[LEADING_DIGITS]; /* the most significant first */
    int exponent;
    bool inexact;
};

/* The same in one integer, whose top bit is set unless the number is zero. */
struct head {
    uint128 bits;
    int exponent;
    bool inexact;
};

/* `limbs` are carried and not negative. */
SHARED_COLD struct leading leading_of(const int64_t *limbs, int count, int origin)
{
    int top = count - 1;
    ROLLED
    while (top > 0 && limbs[top] == 0)
        top--;
    int lowest = top - (LEADING_DIGITS - 1);
    struct leading number = {{0}, 32 * lowest - origin, false};
    for (int i = 0; i < LEADING_DIGITS; i++)
        number.digits[i] = top >= i ? (uint32_t)limbs[top - i] : 0;
    HALF_ROLLED
    for (int i = 0; i < lowest; i++)
        number.inexact |= limbs[i] != 0;
    return number;
}

/* A GPU has no divide instruction, so one reciprocal of the divisor's top 32 bits serves all
 * digits. Each guess is at most four too low. */
SHARED_COLD struct leading leading_divide(struct leading number, uint64_t divisor)
{
    int shift = divisor >> 32 ? 32 - leading_zeros(divisor) : 0;
    uint64_t reciprocal = UINT64_MAX / ((divisor >> shift) + (shift != 0));
    uint128 rest = 0;
    for (int i = 0; i < LEADING_DIGITS; i++) {
        rest = rest << 32 | number.digits[i];
        uint32_t digit = (uint32_t)((uint128)(uint64_t)(rest >> shift) * reciprocal >> 64);
        ROLLED
        for (rest -= (uint128)digit * divisor; rest >= divisor; rest -= divisor)
            digit++;
        number.digits[i] = digit;
    }
    number.inexact |= rest != 0;
    return number;
}

SHARED_COLD struct head head_of(struct leading number)
{
    struct head head = {0, number.exponent + 32 * LEADING_DIGITS, number.inexact};
    for (int i = 0; i < LEADING_DIGITS; i++) {
        /* NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): it takes the 128 bits for fewer */
        uint32_t top = (uint32_t)(head.bits >> 96);
        int room = top ? leading_zeros(top) - 32 : 32;
        uint64_t shifted = (uint64_t)number.digits[i] << room;
        head.bits = head.bits << room | shifted >> 32;
        head.exponent -= room;
        head.inexact |= (uint32_t)shifted != 0;
    }
    return head;
}

/* Digit by digit, as on paper. */
SHARED_COLD struct head head_square_root(struct head square)
{
    int odd = square.exponent & 1;
    uint128 rest = square.bits >> odd;
    uint128 root = 0;
    ROLLED
    for (uint128 bit = (uint128)1 << 126; bit != 0; bit >>= 2) {
        bool fits = rest >= root + bit;
        rest -= fits ? root + bit : 0;
        root = (root >> 1) + (fits ? bit : 0);
    }
    struct head head = {root << 64, (square.exponent + odd) / 2 - 64,
                        square.inexact || rest != 0 || (square.bits & odd) != 0};
    return head;
}

/* The bits of the nearest value of a float type, ties to even. */
SHARED uint64_t head_round(struct head head, anyn_dtype dtype)
{
    int field = head.exponent + 127 + exponent_bias(dtype);
    int dropped = 127 - fraction_bits(dtype) + (field < 1 ? 1 - field : 0);
    if (head.bits == 0 || dropped > 128)
        return 0;
    if (field > exponent_of(dtype, lowest_nonfinite(dtype) - 1))
        return lowest_nonfinite(dtype);
    uint64_t with_half = (uint64_t)(head.bits >> (dropped - 1));
    bool beyond_half = head.inexact || head.bits << (129 - dropped) != 0;
    uint64_t significand = (with_half >> 1) + (with_half & (beyond_half | with_half >> 1) & 1);
    /* The hidden bit, and any carry from rounding, count into the exponent. */
    uint64_t bits = ((uint64_t)(field < 1 ? 0 : field - 1) << fraction_bits(dtype)) + significand;
    return min_u64(bits, lowest_nonfinite(dtype));
}

/* The bits of the value of a float type that is nearest to an f64. */
SHARED uint64_t nearest(anyn_dtype dtype, double value)
{
    uint64_t bits = f64_bits(value);
    if (is_nan(ANYN_F64, bits))
        return canonical_nan(dtype);
    if (dtype == ANYN_F64)
        return bits;
    struct head head = {(uint128)significand_of(ANYN_F64, bits) << 75,
                        exponent_of(ANYN_F64, bits) - exponent_offset(ANYN_F64) - 75, false};
    return head_round(head, dtype) | (bits & sign_bit(ANYN_F64) ? sign_bit(dtype) : 0);
}

/* An element that is not a NaN, exactly, in the widest type of its kind. */
SHARED anyn_value widen(anyn_dtype dtype, uint64_t bits)
{
    anyn_value value;
    value.u = is_signed_integer(dtype) ? (uint64_t)sign_extend(dtype, bits) : bits;
    if (!is_float(dtype) || dtype == ANYN_F64)
        return value;
    uint64_t significand = significand_of(dtype, bits);
    value.u = bits & sign_bit(dtype) ? sign_bit(ANYN_F64) : 0;
    if (magnitude_of(dtype, bits) >= lowest_nonfinite(dtype)) {
        value.u |= lowest_nonfinite(ANYN_F64);
    } else if (significand != 0) {
        int shift = leading_zeros(significand) - 11;
        int field = exponent_of(dtype, bits) - exponent_offset(dtype) - shift;
        value.u |=
            ((uint64_t)(field + exponent_offset(ANYN_F64) - 1) << 52) + (significand << shift);
    }
    return value;
}

#endif
