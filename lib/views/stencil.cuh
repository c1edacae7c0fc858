/* Blanks the gaps in vectors that were loaded from a stencil's span. */
#ifndef ANYN_VIEWS_STENCIL_CUH
#define ANYN_VIEWS_STENCIL_CUH

#include "views/stencil.h"

/* A digit of a byte permutation takes from the second word if its third bit is set. */
DEVICE uint4 blank_gaps(uint4 vector, struct stencil stencil, uint32_t phase, uint32_t blank)
{
    uint64_t picks = 0x7654765476547654 ^ (stencil_pattern(stencil, phase) & 0x4444444444444444);
    uint32_t words[4] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm("prmt.b32 %0, %0, %1, %2;"
            : "+r"(words[i])
            : "r"(blank), "r"((uint32_t)(picks >> 32 * (i / 2)) >> 16 * (i % 2)));
    return make_uint4(words[0], words[1], words[2], words[3]);
}

DEVICE unsigned bytes_kept(struct stencil stencil, uint32_t phase)
{
    return __popcll(stencil_pattern(stencil, phase)) / 4;
}

/* The phase after a step, which is itself a phase. */
DEVICE uint32_t phase_after(struct stencil stencil, uint32_t phase, uint32_t step)
{
    return min(phase + step, phase + step - stencil.pitch);
}

#endif
