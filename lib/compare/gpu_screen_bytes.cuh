/* The screen for integers of one byte, which takes four pairs at a time. */
#ifndef ANYN_COMPARE_GPU_SCREEN_BYTES_CUH
#define ANYN_COMPARE_GPU_SCREEN_BYTES_CUH

#include "compare/gpu_screen.cuh"

#if DTYPE_BYTES == 1

/* The widest difference that matches, for each byte of `b`. */
__shared__ uint8_t allowed_differences[256];
static_assert(COMPARE_THREADS == 256, "each thread fills one entry");

/* A barrier must follow. */
DEVICE void start_screening_bytes(const struct rule *rule)
{
    double allowed = allowance(rule, fabs(real_of_element(DTYPE, threadIdx.x)));
    allowed_differences[threadIdx.x] = (uint8_t)fmin(fmax(allowed, (double)rule->ulps), 255.0);
}

DEVICE uint32_t byte_of(uint32_t packed, int byte)
{
    return __byte_perm(packed, 0, 0x4440 + byte);
}

/* Unsigned bytes that are as far apart as the elements. */
DEVICE uint32_t packed_keys(uint32_t packed)
{
    if (DTYPE == ANYN_BOOL)
        return (uint32_t)signs_of(DTYPE, nonzeros(DTYPE, packed)) >> 7;
    return packed ^ (uint32_t)repeated(DTYPE, key_of(DTYPE, 0));
}

DEVICE uint32_t allowed_for(uint32_t b)
{
    uint32_t allowed = 0;
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
        allowed += allowed_differences[byte_of(b, byte)] << 8 * byte;
    return allowed;
}

/* Two different quotients of bytes are more than 2^-16 apart, so 16 bits of fraction tell a larger
 * one from a tie. A reference of zero wraps round to a product that nothing clears. */
DEVICE bool any_clears(uint32_t above_bar, uint32_t differences, uint32_t references)
{
    bool cleared = false;
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
        cleared |= above_bar * byte_of(references, byte) - 1 <
                   __byte_perm(differences, 0, 0x4044 + (byte << 8));
    return cleared;
}

DEVICE struct screening screen_bytes(const struct share *share, struct bar bar, bool is_tolerant)
{
    const uint32_t gather_signs = 1 | 1 << 7 | 1 << 14 | 1 << 21; /* moves them to the top four */
    uint32_t above_bar = (uint32_t)(bar.ratio * 0x1p16) + 1;
    uint32_t marks[2] = {0, 0}, unequal = 0, squares = 0, widest = 0, any_reference = 0;
    bool cleared = false;
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        uint32_t b = packed_keys(share->b[i]);
        uint32_t differences = __vabsdiffu4(packed_keys(share->a[i]), b);
        uint32_t references = DTYPE == ANYN_I8 ? __vabsdiffu4(b, packed_keys(0)) : b;
        uint32_t signs = (uint32_t)signs_of(DTYPE, nonzeros(DTYPE, differences));
        unequal += signs >> 7;
        if (is_tolerant)
            signs = __vsetgtu4(differences, allowed_for(share->b[i])) << 7;
        marks[i / 8] = __funnelshift_l(signs * gather_signs, marks[i / 8], 4);
        squares = dot(ANYN_U8, differences, differences, squares);
        /* Only each half's upper byte is read at the end. */
        widest = __vimax3_u16x2(widest, differences, differences << 8);
        cleared |= any_clears(above_bar, differences, references);
        any_reference |= references;
    }
    uint32_t most = max(byte_of(widest, 1), byte_of(widest, 3));
    struct screening found = {bar.ratio < 0 ? any_reference == 0 : !cleared,
                              (uint64_t)marks[1] << 32 | marks[0],
                              (unsigned)dot(ANYN_U8, unequal, 0x01010101, 0),
                              (double)most,
                              most,
                              {(double)squares}};
    return found;
}

#endif

#endif
