/* Dot products of packed integers, with a plain path for the cards that have no instruction. */
#ifndef ANYN_CUDA_DOT_CUH
#define ANYN_CUDA_DOT_CUH

#include "core/dtype.h"

#define BYTE_ONES 0x01010101U

/* sum + the dot product of a word's 8- or 16-bit elements with as many bytes. */
DEVICE int dot(anyn_dtype dtype, uint32_t packed, uint32_t bytes, int sum)
{
#if __CUDA_ARCH__ >= 610
    if (is_signed_integer(dtype))
        return size_of(dtype) == 1 ? __dp4a((int)packed, (int)bytes, sum)
                                   : __dp2a_lo((int)packed, (int)bytes, sum);
    return (int)(size_of(dtype) == 1 ? __dp4a(packed, bytes, (unsigned)sum)
                                     : __dp2a_lo(packed, bytes, (unsigned)sum));
#else
#pragma unroll
    for (int i = 0; i < 4 / size_of(dtype); i++) {
        uint32_t element = packed >> 8 * size_of(dtype) * i & (uint32_t)all_bits(dtype);
        sum += is_signed_integer(dtype)
                   ? (int)sign_extend(dtype, element) * (int8_t)(bytes >> 8 * i)
                   : (int)element * (uint8_t)(bytes >> 8 * i);
    }
    return sum;
#endif
}

/* sum - a word's four unsigned bytes. */
DEVICE uint32_t subtract_bytes(uint32_t sum, uint32_t bytes)
{
#if __CUDA_ARCH__ >= 610
    asm("dp4a.u32.s32 %0, %1, 0xffffffff, %0;" : "+r"(sum) : "r"(bytes));
    return sum;
#else
    return sum - dot(ANYN_U8, bytes, BYTE_ONES, 0);
#endif
}

#endif
