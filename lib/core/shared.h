/* What lets one function serve both the C compiler and nvcc. */
#ifndef ANYN_CORE_SHARED_H
#define ANYN_CORE_SHARED_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* SHARED functions are always inlined, so that a constant element type folds away inside a hot
 * loop. SHARED_COLD is for the ones that run once a call, and DEVICE for those of kernels alone. */
#ifdef __CUDACC__
#define DEVICE static __device__ __forceinline__
#define SHARED DEVICE
#define SHARED_COLD static __device__ __noinline__ __attribute__((unused))
#else
#define SHARED static inline __attribute__((always_inline))
#define SHARED_COLD static inline
#endif

/* For a loop that runs once a call. A GPU would take longer to fetch it unrolled than to run it.
 * The second is for one that waits on its loads. */
#ifdef __CUDACC__
#define ROLLED _Pragma("unroll 1")
#define HALF_ROLLED _Pragma("unroll 2")
#else
#define ROLLED
#define HALF_ROLLED
#endif

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

SHARED uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

SHARED uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

SHARED uint64_t divide_up(uint64_t total, uint64_t part)
{
    return total / part + (total % part != 0);
}

/* For these three, `value` must not be zero. */
SHARED int leading_zeros(uint64_t value)
{
#ifdef __CUDACC__
    return __clzll((long long)value);
#else
    return __builtin_clzll(value);
#endif
}

SHARED int highest_bit(uint64_t value)
{
    return 63 - leading_zeros(value);
}

SHARED int trailing_zeros(uint64_t value)
{
#ifdef __CUDACC__
    return __ffsll((long long)value) - 1;
#else
    return __builtin_ctzll(value);
#endif
}

SHARED uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED double f64_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED float f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
