/* The 8- and 16-bit floats to and from f32, in forms that a CPU loop can vectorise. */
#ifndef ANYN_CORE_NARROW_FLOATS_H
#define ANYN_CORE_NARROW_FLOATS_H

#include "core/dtype.h"

/* Masks, since a conditional would keep a CPU loop from being vectorised. */
SHARED uint32_t choose(bool condition, uint32_t chosen, uint32_t other)
{
    return (chosen & -(uint32_t)condition) | (other & ~-(uint32_t)condition);
}

enum { F16_TO_F32_BIAS = (127 - 15) << 23, F16_LOWEST_NORMAL = (127 - 14) << 23 };

SHARED float f16_value(uint32_t bits)
{
#ifdef __CUDACC__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t)bits));
    return value;
#else
    uint32_t magnitude = bits & 0x7fff;
    uint32_t normal =
        (magnitude << 13) + F16_TO_F32_BIAS + choose(magnitude >= 0x7c00, F16_TO_F32_BIAS, 0);
    uint32_t subnormal = f32_bits((float)(int32_t)magnitude * 0x1p-24F);
    return f32_from_bits(choose(magnitude < 0x400, subnormal, normal) | (bits & 0x8000) << 16);
#endif
}

/* Any float of up to 32 bits, exactly. */
SHARED float f32_of(anyn_dtype dtype, uint32_t bits)
{
    /* Moved to an f16's places, an f8_e4m3 keeps its own bias, and so is 256 times too small. */
    uint32_t e4m3 = (bits & 0x80) << 8 | choose((bits & 0x7f) == 0x7f, 0x7e00, (bits & 0x7f) << 7);
    switch (dtype) {
    case ANYN_F8_E4M3: return f16_value(e4m3) * 256;
    case ANYN_F8_E5M2: return f16_value(bits << 8);
    case ANYN_F16: return f16_value(bits);
    case ANYN_BF16: return f32_from_bits(bits << 16);
    default: return f32_from_bits(bits);
    }
}

/* Rounds off the low bits, to nearest and ties to even. A carry runs on into the exponent. */
SHARED uint32_t round_off(uint32_t bits, int dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

SHARED uint32_t f16_nearest(float value)
{
#ifdef __CUDACC__
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    uint32_t magnitude = f32_bits(value) & INT32_MAX;
    uint32_t normal = round_off(magnitude - F16_TO_F32_BIAS, 13);
    /* The last bit of one half is f16's smallest subnormal, so the addition does the rounding. */
    uint32_t subnormal = f32_bits(f32_from_bits(magnitude) + 0.5F) - f32_bits(0.5F);
    return choose(magnitude < F16_LOWEST_NORMAL, subnormal,
                  choose(normal < 0x7c00, normal, 0x7c00)) |
           (f32_bits(value) >> 16 & 0x8000);
#endif
}

SHARED uint32_t nearest_to_f32(anyn_dtype dtype, float value)
{
    uint32_t bits = f32_bits(value);
    uint32_t rounded = dtype == ANYN_F16    ? f16_nearest(value)
                       : dtype == ANYN_BF16 ? round_off(bits, 16)
                                            : bits;
    return choose((int32_t)(bits & INT32_MAX) > 0x7f800000, (uint32_t)canonical_nan(dtype),
                  rounded);
}

#endif
