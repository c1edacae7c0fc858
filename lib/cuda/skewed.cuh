/* Reads 16 bytes at any address, as the aligned words that they lie in: so up to three bytes on
 * either side must be readable too. The first-level cache serves what neighbours repeat. */
#ifndef ANYN_CUDA_SKEWED_CUH
#define ANYN_CUDA_SKEWED_CUH

#include "core/shared.h"

DEVICE uint4 load_skewed(const char *address)
{
    unsigned skew = (uint64_t)address % 4;
    const uint32_t *aligned = (const uint32_t *)(address - skew);
    uint32_t words[5];
#pragma unroll
    for (int i = 0; i < 5; i++)
        words[i] = i < 4 || skew != 0 ? __ldg(aligned + i) : 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
    return make_uint4(words[0], words[1], words[2], words[3]);
}

#endif
