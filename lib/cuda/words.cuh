/* In a kernel that is built once per type: registers of one or more packed elements. */
#ifndef ANYN_CUDA_WORDS_CUH
#define ANYN_CUDA_WORDS_CUH

#include "core/packed.h"
#include "cuda/dot.cuh"

#if DTYPE_BYTES == 8
typedef uint64_t word;
#else
typedef uint32_t word;
#endif

enum { ELEMENT_BITS = 8 * DTYPE_BYTES, WORD_ELEMENTS = sizeof(word) / DTYPE_BYTES };

DEVICE word element_of(word packed, int element)
{
    return packed >> (element * ELEMENT_BITS) & (word)all_bits(DTYPE);
}

/* Unlike __byte_perm, this lets a selector of 8 or more fill its byte with the source's sign. */
DEVICE uint32_t permute_bytes(uint32_t bytes, uint32_t selectors)
{
    uint32_t permuted;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(permuted) : "r"(bytes), "r"(selectors));
    return permuted;
}

/* Fills each element with its top bit. */
DEVICE word spread_signs(word packed)
{
    if (WORD_ELEMENTS > 1)
        return permute_bytes((uint32_t)packed, WORD_ELEMENTS == 4 ? 0xba98 : 0xbb99);
    uint32_t signs = (uint32_t)((int32_t)(packed >> (8 * sizeof(word) - 32)) >> 31);
    return (word)((uint64_t)signs << 32 | signs);
}

/* The first element whose top bit is set. Only top bits are, and one at least. */
DEVICE unsigned first_sign(word signs)
{
    return WORD_ELEMENTS == 1 ? 0 : (__ffs((int)signs) - 1) / ELEMENT_BITS;
}

DEVICE unsigned count_signs(word signs)
{
    return WORD_ELEMENTS == 1 ? signs != 0 : __popc((uint32_t)signs);
}

#endif
