/* The bounds of a thread's share, from its raw bits. Read as integers they already sort nearly as
 * the elements do, so three instructions for two words serve a search on both sides, the test for
 * NaNs and infinities, and the scale of a sum. */
#ifndef ANYN_REDUCE_GPU_BOUNDS_CUH
#define ANYN_REDUCE_GPU_BOUNDS_CUH

#include "reduce/gpu_words.cuh"
#include "reduce/rule.h"

/* An element's top is its leading bits, at the left of 32: all of it, unless it has 64. */
enum { TOP_BITS = ELEMENT_BITS < 32 ? ELEMENT_BITS : 32 };

DEVICE uint32_t top_word(word packed)
{
    return (uint32_t)(packed >> (8 * sizeof(word) - 32));
}

DEVICE uint32_t top_of_element(word element)
{
    return top_word(element << (8 * sizeof(word) - ELEMENT_BITS));
}

/* The element with this top, and any bits below it zero. */
DEVICE word element_with_top(uint32_t top)
{
    return (word)(top >> (32 - TOP_BITS)) << (ELEMENT_BITS - TOP_BITS);
}

/* Hopper takes three operands, as words or as pairs of halves, in one instruction. */
DEVICE uint32_t best_of_three(enum side side, bool is_signed, bool halves, uint32_t a, uint32_t b,
                              uint32_t c)
{
    if (halves && side == LOW)
        return is_signed ? __vimin3_s16x2(a, b, c) : __vimin3_u16x2(a, b, c);
    if (halves)
        return is_signed ? __vimax3_s16x2(a, b, c) : __vimax3_u16x2(a, b, c);
    if (side == LOW)
        return is_signed ? __vimin3_s32(a, b, c) : __vimin3_u32(a, b, c);
    return is_signed ? __vimax3_s32(a, b, c) : __vimax3_u32(a, b, c);
}

/* The bits below a narrow element's top are junk. */
DEVICE uint32_t best_top(const struct words *words, enum side side, bool is_signed)
{
    uint32_t best = top_word(words->at[0]);
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i += 2) {
        uint32_t a = top_word(words->at[i]);
        uint32_t b = top_word(words->at[i + 1]);
        best = best_of_three(side, is_signed, WORD_ELEMENTS > 1, best, a, b);
        if (WORD_ELEMENTS == 4)
            best = best_of_three(side, is_signed, true, best, a << 8, b << 8);
    }
    return WORD_ELEMENTS == 1 ? best
                              : best_of_three(side, is_signed, false, best, best, best << 16);
}

/* Tops. Those that a kernel does not use are never computed, nor is a float's lowest unsigned. */
struct bounds {
    uint32_t as_signed[SIDES], as_unsigned[SIDES];
};

DEVICE struct bounds bounds_of(const struct words *words)
{
    struct bounds bounds = {
        {best_top(words, LOW, true), best_top(words, HIGH, true)},
        {is_float(DTYPE) ? 0 : best_top(words, LOW, false), best_top(words, HIGH, false)}};
    return bounds;
}

/* A negative float has its sign bit set, and grows as an integer as it falls. */
DEVICE uint32_t extreme_top(struct bounds bounds, enum side side)
{
    if (!is_float(DTYPE))
        return is_signed_integer(DTYPE)
                   ? (side == LOW ? bounds.as_signed[LOW] : bounds.as_signed[HIGH])
                   : (side == LOW ? bounds.as_unsigned[LOW] : bounds.as_unsigned[HIGH]);
    if (side == LOW)
        return (int32_t)bounds.as_unsigned[HIGH] < 0 ? bounds.as_unsigned[HIGH]
                                                     : bounds.as_signed[LOW];
    return (int32_t)bounds.as_signed[HIGH] < 0 ? bounds.as_signed[LOW] : bounds.as_signed[HIGH];
}

/* The highest top once `rotation` is added to each, and wraps; with that taken off again. */
DEVICE uint32_t highest_rotated(const struct words *words, bool is_signed, uint32_t rotation)
{
    const bool halves = WORD_ELEMENTS > 1;
    const uint32_t addend = halves ? rotation | rotation >> 16 : rotation;
    uint32_t best = !is_signed ? 0 : halves ? 0x80008000 : 0x80000000;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS * (WORD_ELEMENTS == 4 ? 2 : 1); i++) {
        uint32_t tops = top_word(words->at[i % SHARE_WORDS]) << i / SHARE_WORDS * 8;
        if (halves)
            best = is_signed ? __viaddmax_s16x2(tops, addend, best)
                             : __viaddmax_u16x2(tops, addend, best);
        else
            best =
                is_signed ? max((int32_t)(tops + addend), (int32_t)best) : max(tops + addend, best);
    }
    return best_of_three(HIGH, is_signed, false, best, best, halves ? best << 16 : best) - rotation;
}

/* extreme_top, of the floats that are not NaNs if there are any. The NaNs of each sign lie at the
 * end of one order of integers, and a rotation takes them round to its beginning. */
DEVICE uint32_t extreme_number_top(const struct words *words, struct bounds bounds, enum side side)
{
    const uint32_t rotation = top_of_element((word)nans_of_one_sign(DTYPE));
    if (side == LOW) {
        uint32_t lowest = highest_rotated(words, false, rotation);
        return (int32_t)lowest < 0 ? lowest : best_top(words, LOW, false);
    }
    uint32_t highest = highest_rotated(words, true, rotation);
    return (int32_t)highest < 0 ? bounds.as_signed[LOW] : highest;
}

DEVICE uint32_t low_half_under(uint32_t top, word element, uint32_t flip)
{
    return top_word(element) == top ? (uint32_t)element ^ flip : 0;
}

/* The min or max of the elements that have this top. */
DEVICE word extreme_element(const struct words *words, uint32_t top, enum side side)
{
    if (DTYPE_BYTES < 8)
        return element_with_top(top);
    uint32_t flip = (side == LOW) != (is_float(DTYPE) && (int32_t)top < 0) ? ~0U : 0;
    uint32_t low_half = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i += 2)
        low_half = __vimax3_u32(low_half, low_half_under(top, words->at[i], flip),
                                low_half_under(top, words->at[i + 1], flip));
    return element_with_top(top) | (low_half ^ flip);
}

/* For floats. An f64's is right only in its top. */
DEVICE word largest_magnitude(struct bounds bounds)
{
    return element_with_top(
        max((int32_t)bounds.as_signed[HIGH], (int32_t)(bounds.as_unsigned[HIGH] & INT32_MAX)));
}

DEVICE bool is_all_finite(struct bounds bounds)
{
    return !is_float(DTYPE) || largest_magnitude(bounds) < lowest_nonfinite(DTYPE);
}

/* For floats: the smallest magnitude other than zero, less one, and so with the same exponent or
 * the one below. Taking one off sends a zero to the top, out of the running; if all are zero, that
 * is the answer. */
DEVICE word smallest_magnitude(const struct words *words)
{
    uint32_t smallest = UINT32_MAX;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        if (WORD_ELEMENTS == 1)
            smallest = min(smallest, top_word(2 * words->at[i] - 1));
        else
            smallest = __viaddmin_u16x2((uint32_t)words->at[i] & 0x7fff7fff, 0xffffffff, smallest);
    }
    if (WORD_ELEMENTS == 1)
        return element_with_top(smallest >> 1);
    return min(smallest >> 16, smallest & 0xffff);
}

#endif
