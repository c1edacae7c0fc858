/* The GPU's own conversions of 8-bit floats. */
#ifndef ANYN_CUDA_HALVES_CUH
#define ANYN_CUDA_HALVES_CUH

#include "cuda/words.cuh"

/* Two f8 elements as f16s, which hold them exactly. Returns false on a card with no quick way. */
DEVICE bool as_halves(uint32_t *halves, anyn_dtype dtype, uint32_t packed, int which_two)
{
    if (dtype == ANYN_F8_E5M2) {
        *halves = permute_bytes(packed, which_two ? 0x3424 : 0x1404);
        return true;
    }
#if __CUDA_ARCH__ >= 890
    if (dtype == ANYN_F8_E4M3) {
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;"
            : "=r"(*halves)
            : "h"((uint16_t)(packed >> 16 * which_two)));
        return true;
    }
#endif
    return false;
}

#endif
