/* Reads a lane's share of a span into registers, as elements of DTYPE. */
#ifndef ANYN_COMPARE_GPU_SHARES_CUH
#define ANYN_COMPARE_GPU_SHARES_CUH

#include "compare/gpu_pairs.cuh"

/* ---- Values -------------------------------------------------------------------------------- */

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

DEVICE double real_in(const word *words, int i)
{
    uint32_t packed = (uint32_t)words[i / WORD_ELEMENTS];
    uint32_t halves;
    if (as_halves(&halves, DTYPE, packed, i % WORD_ELEMENTS / 2))
        return real_of_element(ANYN_F16, halves >> i % 2 * 16);
    if (DTYPE == ANYN_BF16 && i % 2)
        return f32_from_bits(packed & 0xffff0000);
    return real_of_element(DTYPE, element_in(words, i));
}

/* An element of a type that DTYPE holds. */
DEVICE word widened(anyn_dtype dtype, word bits)
{
    uint32_t halves;
    if (as_halves(&halves, dtype, (uint32_t)bits, 0)) {
        dtype = ANYN_F16;
        bits = halves;
    }
    if (DTYPE == ANYN_F64)
        return (word)f64_bits(real_of_element(dtype, bits));
    if (DTYPE == ANYN_F32)
        return f32_bits(is_float(dtype) ? f32_of(dtype, (uint32_t)bits)
                                        : (float)(int)integer_of(dtype, bits));
    return (word)integer_of(dtype, bits);
}

DEVICE void widen_each(word *words, anyn_dtype dtype)
{
#pragma unroll
    for (int i = 0; dtype != DTYPE && holds(DTYPE, dtype) && i < SHARE_WORDS; i++)
        words[i] = widened(dtype, words[i]);
}

/* The type is chosen once for the share. */
DEVICE void widen_all(word *words, anyn_dtype dtype)
{
#define CASE(NAME, ...)                                                                            \
    case ANYN_##NAME: widen_each(words, ANYN_##NAME); break;
    switch (dtype) {
        FOR_EACH_DTYPE(CASE)
    }
#undef CASE
}

/* Whether any finite element's magnitude is `limit` or more, which is a power of two. */
DEVICE bool reaches(const word *words, double limit)
{
    uint32_t doubled = 2 * (DTYPE == ANYN_F32 ? f32_bits((float)limit) : __double2hiint(limit));
    uint32_t least_above = UINT32_MAX;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        least_above = min(least_above, 2 * top_word(words[i]) - doubled);
    return least_above < 2 * top_word((word)lowest_nonfinite(DTYPE)) - doubled;
}

DEVICE bool has_top_bit(const word *words)
{
    uint32_t tops = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        tops |= top_word(words[i]);
    return (int)tops < 0;
}

/* Whether DTYPE says all about the warp's pairs. It may not, between two types: see plain_limit.
 * An f32 can count the steps between integers only up to 2^22. */
DEVICE bool are_plain(const struct share *share, const struct rule *rule)
{
    if (!IS_MIXED || DTYPE == ANYN_I32)
        return true;
    if (DTYPE == ANYN_I64)
        return !__any_sync(ALL_LANES, (rule->a_dtype == ANYN_U64 && has_top_bit(share->a)) ||
                                          (rule->b_dtype == ANYN_U64 && has_top_bit(share->b)));
    double limit = DTYPE == ANYN_F32 ? 0x1p22 : PLAIN_INTEGER_LIMIT;
    if (DTYPE == ANYN_F32 ? !counts_ones(rule->grid) : plain_limit(rule) == INFINITY)
        return true;
    return !__any_sync(ALL_LANES, reaches(share->a, limit) | reaches(share->b, limit));
}

/* ---- Loads --------------------------------------------------------------------------------- */

/* The positions in a span that lie inside the arrays. */
struct window {
    unsigned from, width;
    bool is_whole;
};

/* Of a group's pair `i`, from its first. */
DEVICE unsigned position_in_group(unsigned i)
{
    return i / RUN_PAIRS * WARP_THREADS * RUN_PAIRS + i % RUN_PAIRS;
}

DEVICE bool shows(struct window window, unsigned position)
{
    return window.is_whole || position - window.from < window.width;
}

/* Element by element, and all in flight together. What lies outside the window reads as zero. */
DEVICE void load_elements(word *words, const char *array, int size, uint64_t offset,
                          struct window window, unsigned position)
{
    const char *first = array + (offset + position) * size;
    asm("" : "+l"(first)); /* or each load would work out its address anew */
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++) {
        unsigned ahead = position_in_group(i);
        word bits = shows(window, position + ahead) ? load_aligned(first + ahead * size, size) : 0;
        word earlier = i % WORD_ELEMENTS ? words[i / WORD_ELEMENTS] : 0;
        words[i / WORD_ELEMENTS] = earlier + (bits << i % WORD_ELEMENTS * ELEMENT_BITS);
    }
}

/* The size is chosen once for the group. */
DEVICE void load_group(word *words, const char *array, int size, uint64_t offset,
                       struct window window, unsigned position)
{
    if (size == DTYPE_BYTES)
        load_elements(words, array, DTYPE_BYTES, offset, window, position);
    else if (size == 4 && DTYPE_BYTES > 4)
        load_elements(words, array, 4, offset, window, position);
    else if (size == 2)
        load_elements(words, array, 2, offset, window, position);
    else
        load_elements(words, array, 1, offset, window, position);
}

/* Returns how many of the lane's pairs the window shows. */
DEVICE unsigned load_window(struct share *share, const struct compare_launch *launch,
                            uint64_t offset, struct window window)
{
    unsigned pairs = 0;
    memset(share, 0, sizeof *share);
    ROLLED
    for (int first = 0; first < SHARE_PAIRS; first += GROUP_PAIRS) {
        unsigned position = position_in_span(first);
        load_group(share->a, launch->a, a_size(launch), offset, window, position);
        load_group(share->b, launch->b, b_size(launch), offset, window, position);
#pragma unroll
        for (int i = 0; i < GROUP_PAIRS; i++)
            pairs += shows(window, position + position_in_group(i));
        turn(share, GROUP_WORDS);
    }
    return pairs;
}

/* If not, the span holds no pairs, or must be taken one by one. */
DEVICE bool is_loadable(const struct compare_launch *launch, uint64_t offset)
{
    return is_inside(launch, offset) || (launch->pads && !is_past_end(launch, offset));
}

/* Starts the loads, and returns how many of the lane's pairs lie in the arrays: the rest are zeros.
 */
DEVICE unsigned load_share(struct share *share, const struct compare_launch *launch,
                           uint64_t offset)
{
    if (__builtin_expect(!is_inside(launch, offset), false)) {
        unsigned from = (int64_t)offset < 0 ? (unsigned)-offset : 0;
        unsigned to = (unsigned)min_u64(launch->count - offset, SPAN_PAIRS);
        return load_window(share, launch, offset, {from, to - from, false});
    }
    if (IS_MIXED)
        return load_window(share, launch, offset, {0, SPAN_PAIRS, true});
    load_words(share->a, launch->a, launch->a_lattice, offset);
    load_words(share->b, launch->b, launch->b_lattice, offset);
    return SHARE_PAIRS;
}

/* Finishes what load_share began. Returns false if the span must be taken one by one after all. */
DEVICE bool widen_share(struct share *share, const struct compare_launch *launch)
{
    widen_all(share->a, a_dtype(launch));
    widen_all(share->b, b_dtype(launch));
    return are_plain(share, &launch->terms.rule);
}

#endif
