/* What the bits of an element mean. `bits` is always the element, zero-extended. */
#ifndef ANYN_CORE_DTYPE_H
#define ANYN_CORE_DTYPE_H

#include "anyn.h"
#include "core/shared.h"

/* For tables with an entry for each type. cmake/Variants.cmake reads its list from here. */
/* clang-format off */
#define FOR_EACH_DTYPE(X, ...)                                                                     \
    X(BOOL, bool, __VA_ARGS__) X(U8, u8, __VA_ARGS__) X(U16, u16, __VA_ARGS__)                     \
    X(U32, u32, __VA_ARGS__) X(U64, u64, __VA_ARGS__) X(I8, i8, __VA_ARGS__)                       \
    X(I16, i16, __VA_ARGS__) X(I32, i32, __VA_ARGS__) X(I64, i64, __VA_ARGS__)                     \
    X(F16, f16, __VA_ARGS__) X(BF16, bf16, __VA_ARGS__) X(F32, f32, __VA_ARGS__)                   \
    X(F64, f64, __VA_ARGS__) X(F8_E4M3, f8_e4m3, __VA_ARGS__) X(F8_E5M2, f8_e5m2, __VA_ARGS__)
/* clang-format on */

enum { DTYPE_END = ANYN_F8_E5M2 + 1 };

SHARED bool is_dtype(anyn_dtype dtype)
{
    return dtype >= ANYN_BOOL && dtype <= ANYN_F8_E5M2;
}

SHARED bool is_float(anyn_dtype dtype)
{
    return dtype >= ANYN_F16;
}

SHARED bool is_signed_integer(anyn_dtype dtype)
{
    return dtype >= ANYN_I8 && dtype <= ANYN_I64;
}

SHARED int size_of(anyn_dtype dtype)
{
    switch (dtype) {
    case ANYN_U16:
    case ANYN_I16:
    case ANYN_F16:
    case ANYN_BF16: return 2;
    case ANYN_U32:
    case ANYN_I32:
    case ANYN_F32: return 4;
    case ANYN_U64:
    case ANYN_I64:
    case ANYN_F64: return 8;
    default: return 1;
    }
}

SHARED uint64_t sign_bit(anyn_dtype dtype)
{
    return (uint64_t)1 << (8 * size_of(dtype) - 1);
}

SHARED uint64_t all_bits(anyn_dtype dtype)
{
    return 2 * sign_bit(dtype) - 1;
}

/* The element at any address. Every supported machine is little-endian. */
SHARED uint64_t element_at(anyn_dtype dtype, const void *data, uint64_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * size_of(dtype), size_of(dtype));
    return bits;
}

SHARED void put_element(anyn_dtype dtype, void *data, uint64_t index, uint64_t bits)
{
    memcpy((char *)data + index * size_of(dtype), &bits, size_of(dtype));
}

SHARED int64_t sign_extend(anyn_dtype dtype, uint64_t bits)
{
    return (int64_t)((bits ^ sign_bit(dtype)) - sign_bit(dtype));
}

SHARED bool holds_integer(anyn_dtype integer_type, int128 value)
{
    int128 lowest = is_signed_integer(integer_type) ? -(int128)sign_bit(integer_type) : 0;
    return value >= lowest &&
           value <= lowest + (integer_type == ANYN_BOOL ? 1 : all_bits(integer_type));
}

/* ---- Floats -------------------------------------------------------------------------------- */

SHARED int fraction_bits(anyn_dtype dtype)
{
    switch (dtype) {
    case ANYN_F8_E5M2: return 2;
    case ANYN_F8_E4M3: return 3;
    case ANYN_BF16: return 7;
    case ANYN_F16: return 10;
    case ANYN_F32: return 23;
    case ANYN_F64: return 52;
    default: return 0;
    }
}

SHARED int exponent_bias(anyn_dtype dtype)
{
    return is_float(dtype) ? (int)(sign_bit(dtype) >> (fraction_bits(dtype) + 1)) - 1 : 0;
}

SHARED uint64_t magnitude_of(anyn_dtype dtype, uint64_t bits)
{
    return bits & (sign_bit(dtype) - 1);
}

/* Magnitudes from here up are NaN. */
SHARED uint64_t lowest_nan(anyn_dtype dtype)
{
    uint64_t infinity = sign_bit(dtype) - ((uint64_t)1 << fraction_bits(dtype));
    return dtype == ANYN_F8_E4M3 ? infinity | 7 : infinity + 1;
}

/* Magnitudes from here up are infinite or NaN. */
SHARED uint64_t lowest_nonfinite(anyn_dtype dtype)
{
    return lowest_nan(dtype) - (dtype != ANYN_F8_E4M3);
}

SHARED uint64_t canonical_nan(anyn_dtype dtype)
{
    return lowest_nonfinite(dtype) | ((uint64_t)1 << fraction_bits(dtype)) / 2;
}

SHARED bool is_nan(anyn_dtype dtype, uint64_t bits)
{
    return is_float(dtype) && magnitude_of(dtype, bits) >= lowest_nan(dtype);
}

/* A finite float is +-significand_of * 2^(exponent_of - exponent_offset). Subnormals share the
 * exponent 1 with the lowest normal binade. */
SHARED int exponent_of(anyn_dtype dtype, uint64_t bits)
{
    int field = (int)(magnitude_of(dtype, bits) >> fraction_bits(dtype));
    return field > 1 ? field : 1;
}

SHARED uint64_t significand_of(anyn_dtype dtype, uint64_t bits)
{
    uint64_t above_the_first = (uint64_t)(exponent_of(dtype, bits) - 1);
    return magnitude_of(dtype, bits) - (above_the_first << fraction_bits(dtype));
}

SHARED int exponent_offset(anyn_dtype dtype)
{
    return exponent_bias(dtype) + fraction_bits(dtype);
}

/* Every finite element is smaller in magnitude than 2 to this power. */
SHARED int magnitude_limit(anyn_dtype dtype)
{
    if (!is_float(dtype))
        return 8 * size_of(dtype);
    return exponent_of(dtype, lowest_nonfinite(dtype) - 1) - exponent_bias(dtype) + 1;
}

/* ---- Order --------------------------------------------------------------------------------- */

/* An unsigned integer as wide as the element that sorts as the elements do, with -0 just below +0
 * and the NaNs of each sign beyond that sign's infinity. */
SHARED uint64_t key_of(anyn_dtype dtype, uint64_t bits)
{
    if (dtype == ANYN_BOOL)
        return bits != 0;
    if (is_float(dtype) && (bits & sign_bit(dtype)))
        return bits ^ all_bits(dtype);
    return is_float(dtype) || is_signed_integer(dtype) ? bits ^ sign_bit(dtype) : bits;
}

SHARED uint64_t bits_of_key(anyn_dtype dtype, uint64_t key)
{
    if (is_float(dtype) && !(key & sign_bit(dtype)))
        return key ^ all_bits(dtype);
    return is_float(dtype) || is_signed_integer(dtype) ? key ^ sign_bit(dtype) : key;
}

/* The same for all keys whose elements compare equal: only the two zeros change. */
SHARED uint64_t tie_key(anyn_dtype dtype, uint64_t key)
{
    return key + (is_float(dtype) && key == sign_bit(dtype) - 1);
}

#endif
