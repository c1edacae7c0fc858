/* The pairs of a share that hold a NaN or an infinity. */
#ifndef ANYN_COMPARE_GPU_NONFINITE_CUH
#define ANYN_COMPARE_GPU_NONFINITE_CUH

#include "compare/gpu_pairs.cuh"

/* Read as signed integers and as unsigned ones, the largest elements are those of each sign. Bytes
 * have no such instruction, but adding to one flips its sign only if it is not finite. */
DEVICE bool is_all_finite(const struct share *share)
{
    const uint32_t to_flip = (uint32_t)repeated(DTYPE, sign_bit(DTYPE) - lowest_nonfinite(DTYPE));
    uint32_t flipped = 0, positive = 0, negative = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        uint32_t a = top_word(share->a[i]), b = top_word(share->b[i]);
        flipped |= (a + to_flip) ^ a;
        flipped |= (b + to_flip) ^ b;
        positive = DTYPE_BYTES == 2 ? __vimax3_s16x2(positive, a, b) : __vimax3_s32(positive, a, b);
        negative = DTYPE_BYTES == 2 ? __vimax3_u16x2(negative, a, b) : __vimax3_u32(negative, a, b);
    }
    const int below_top = 8 * sizeof(word) - 32;
    word signs = DTYPE_BYTES == 1 ? signs_of(DTYPE, flipped)
                                  : nonfinite_signs(DTYPE, (word)positive << below_top) |
                                        nonfinite_signs(DTYPE, (word)negative << below_top);
    return signs == 0;
}

struct nonfinite {
    unsigned pairs, mismatches, matched_nans;
    unsigned first_mismatch; /* which of the share's pairs, if there is one */
};

/* A stack has a bit for each pair of this many words. Those of word i are bit i of each element. */
enum { STACK_WORDS = SHARE_WORDS < (int)ELEMENT_BITS ? SHARE_WORDS : ELEMENT_BITS };

struct stacks {
    uint32_t nonfinite, nans, different;
};

/* Stacks the pairs of word `i`, and returns a mask of those that are not finite. */
DEVICE word stack_word(struct stacks *stacks, const struct share *share, int i)
{
    const uint32_t bits = (uint32_t)repeated(DTYPE, 1) << i % STACK_WORDS;
    word a = share->a[i], b = share->b[i], nonfinite, nans, different;
    if (WORD_ELEMENTS == 1) { /* a float's own tests take one instruction each */
        bool is_f32 = DTYPE == ANYN_F32;
        bool are_finite = is_f32 ? isfinite(f32_from_bits(a)) & isfinite(f32_from_bits(b))
                                 : isfinite(f64_from_bits(a)) & isfinite(f64_from_bits(b));
        bool are_nans = is_f32 ? isnan(f32_from_bits(a)) & isnan(f32_from_bits(b))
                               : isnan(f64_from_bits(a)) & isnan(f64_from_bits(b));
        nonfinite = are_finite ? 0 : ~(word)0;
        nans = are_nans ? ~(word)0 : 0;
        different = a != b ? ~(word)0 : 0;
    } else {
        nonfinite = spread_signs((word)(magnitudes_from(DTYPE, a, lowest_nonfinite(DTYPE)) |
                                        magnitudes_from(DTYPE, b, lowest_nonfinite(DTYPE))));
        nans = spread_signs((word)(magnitudes_from(DTYPE, a, lowest_nan(DTYPE)) &
                                   magnitudes_from(DTYPE, b, lowest_nan(DTYPE))));
        different = spread_signs((word)nonzeros(DTYPE, a ^ b));
    }
    stacks->nonfinite |= (uint32_t)nonfinite & bits;
    stacks->nans |= (uint32_t)nans & bits;
    stacks->different |= (uint32_t)different & bits;
    return nonfinite;
}

DEVICE unsigned first_in(uint32_t stack)
{
    unsigned first = UINT_MAX;
#pragma unroll
    for (int i = 0; i < WORD_ELEMENTS; i++)
        if (element_of(stack, i) != 0)
            first = min(first, (__ffs((int)element_of(stack, i)) - 1U) * WORD_ELEMENTS + i);
    return first;
}

/* Counts them, and puts zeros in their place. */
DEVICE struct nonfinite take_nonfinite(struct share *share, uint32_t flags)
{
    struct nonfinite found = {};
#pragma unroll
    for (int first = SHARE_WORDS - STACK_WORDS; first >= 0; first -= STACK_WORDS) {
        struct stacks stacks = {};
#pragma unroll
        for (int i = first; i < first + STACK_WORDS; i++) {
            word nonfinite = stack_word(&stacks, share, i);
            share->a[i] &= ~nonfinite;
            share->b[i] &= ~nonfinite;
        }
        uint32_t mismatches =
            stacks.nonfinite & (uint32_t)unequal_among(flags, stacks.different, stacks.nans, 0);
        found.pairs += __popc(stacks.nonfinite);
        found.mismatches += __popc(mismatches);
        found.matched_nans += __popc(stacks.nans & ~mismatches);
        if (mismatches != 0)
            found.first_mismatch = first * WORD_ELEMENTS + first_in(mismatches);
    }
    return found;
}

#endif
