/* Elements of any size at any address. Unlike memcpy, these let a loop be vectorised. */
#ifndef ANYN_CPU_LOOSE_H
#define ANYN_CPU_LOOSE_H

#include "core/shared.h"

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));

SHARED uint64_t load_loose(const void *array, int64_t i, size_t size)
{
    switch (size) {
    case 1: return ((const uint8_t *)array)[i];
    case 2: return ((const loose_u16 *)array)[i];
    case 4: return ((const loose_u32 *)array)[i];
    default: return ((const loose_u64 *)array)[i];
    }
}

SHARED void store_loose(void *array, int64_t i, uint64_t bits, size_t size)
{
    switch (size) {
    case 1: ((uint8_t *)array)[i] = (uint8_t)bits; break;
    case 2: ((loose_u16 *)array)[i] = (uint16_t)bits; break;
    case 4: ((loose_u32 *)array)[i] = (uint32_t)bits; break;
    default: ((loose_u64 *)array)[i] = bits;
    }
}

#endif
