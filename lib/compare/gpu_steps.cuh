/* The passes over a share that need only its bits, and so take a word of pairs at a time. */
#ifndef ANYN_COMPARE_GPU_STEPS_CUH
#define ANYN_COMPARE_GPU_STEPS_CUH

#include "compare/gpu_pairs.cuh"

/* 1 in each element that is not zero. */
DEVICE word ones_where(word packed)
{
    if (DTYPE_BYTES == 1)
        return (word)signs_of(DTYPE, nonzeros(DTYPE, packed)) >> 7;
    return DTYPE_BYTES == 2 ? __vminu2(packed, 0x10001) : packed != 0;
}

/* Unsigned integers that are as far apart as the integer elements are. */
DEVICE word packed_keys(word packed)
{
    return DTYPE == ANYN_BOOL ? ones_where(packed)
                              : packed ^ (word)repeated(DTYPE, key_of(DTYPE, 0));
}

DEVICE word packed_apart(word x, word y)
{
    switch (DTYPE_BYTES) {
    case 1: return __vabsdiffu4(x, y);
    case 2: return __vmaxu2(x, y) - __vminu2(x, y);
    case 4: return __usad(x, y, 0);
    default: return x > y ? x - y : y - x;
    }
}

/* place_on and steps_on, for a grid of a narrow float, at half the cost. */
DEVICE uint32_t narrow_place_on(float knee, uint32_t bits)
{
    float magnitude = fabsf(f32_from_bits(bits));
    uint32_t low =
        f32_bits(__fadd_rd(magnitude, knee)) | (f32_bits(__fadd_ru(magnitude, knee)) & 1);
    return (magnitude < knee ? low : (bits & INT32_MAX) + (1 << 23)) - f32_bits(knee);
}

DEVICE uint32_t narrow_steps_on(struct grid grid, uint32_t a, uint32_t b)
{
    unsigned spare_bits =
        (unsigned)grid.spare_bits - (fraction_bits(ANYN_F64) - fraction_bits(ANYN_F32));
    uint32_t x = narrow_place_on((float)grid.knee, a), y = narrow_place_on((float)grid.knee, b);
    uint32_t apart = __usad(x, y, 0);
    return (((int)(a ^ b) < 0 ? x + y : apart) + ((1U << spare_bits) - 1)) >> spare_bits;
}

/* steps_within, for each pair of two words. */
DEVICE word packed_steps(const struct rule *rule, word a, word b)
{
    if (IS_MIXED)
        return DTYPE == ANYN_F32 ? narrow_steps_on(rule->grid, a, b)
                                 : (word)steps_on(rule->grid, f64_from_bits(a), f64_from_bits(b));
    if (!is_float(DTYPE))
        return packed_apart(packed_keys(a), packed_keys(b));
    word x = a & (word)value_bits(DTYPE), y = b & (word)value_bits(DTYPE);
    word opposite = spread_signs(a ^ b);
    return ((x + y) & opposite) | (packed_apart(x, y) & ~opposite);
}

struct steps {
    word most;
    unsigned unequal;
    bool are_finite; /* if not, the rest is junk */
};

/* Keeps the largest of the words' elements, for largest_of. Bytes compete as the upper ends of
 * halves. */
DEVICE word raise(word largest, word x, word y)
{
    if (DTYPE_BYTES == 1)
        return __vimax3_u16x2(__vimax3_u16x2(largest, x, y), x << 8, y << 8);
    return DTYPE_BYTES == 2 ? __vimax3_u16x2(largest, x, y) : max(largest, max(x, y));
}

DEVICE word largest_of(word raised)
{
    if (WORD_ELEMENTS == 1)
        return raised;
    return max(element_of(raised, WORD_ELEMENTS / 2 - 1), element_of(raised, WORD_ELEMENTS - 1));
}

/* Enough of each magnitude to tell whether it is finite. */
DEVICE word leading_bits(word packed)
{
    return packed & (word)(DTYPE_BYTES == 8 ? lowest_nonfinite(ANYN_F64) : value_bits(DTYPE));
}

DEVICE struct steps count_steps(const struct share *share, const struct rule *rule)
{
    word most = 0, largest = 0;
    uint32_t counters = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i += 2) {
        word one = packed_steps(rule, share->a[i], share->b[i]);
        word next = packed_steps(rule, share->a[i + 1], share->b[i + 1]);
        most = raise(most, one, next);
        counters += (uint32_t)(ones_where(one) + ones_where(next));
    }
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        largest = raise(largest, leading_bits(share->a[i]), leading_bits(share->b[i]));
    struct steps found = {largest_of(most), (unsigned)dot(ANYN_U8, counters, 0x01010101, 0),
                          !is_nonfinite(DTYPE, largest_of(largest))};
    return found;
}

/* A bit for each pair that is more than the rule's ulps apart, or has other bits if it is bitwise.
 */
DEVICE share_marks mark_steps(const struct share *share, const struct rule *rule)
{
    word allowed = (word)min_u64(rule->ulps, all_bits(DTYPE));
    share_marks marks = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        word steps = is_bitwise(rule) ? share->a[i] ^ share->b[i]
                                      : packed_steps(rule, share->a[i], share->b[i]);
#pragma unroll
        for (int element = 0; element < WORD_ELEMENTS; element++)
            marks |= (share_marks)(element_of(steps, element) > allowed)
                     << (i * WORD_ELEMENTS + element);
    }
    return marks;
}

struct nonfinite {
    unsigned pairs, mismatches, matched_nans;
    unsigned first_mismatch; /* which of the share's pairs, if there is one */
};

/* Counts the pairs that hold a NaN or an infinity, and puts zeros in their place. */
DEVICE struct nonfinite take_nonfinite(struct share *share, uint32_t flags)
{
    struct nonfinite found = {};
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        struct nonfinite_kinds signs = classify_nonfinite(DTYPE, flags, share->a[i], share->b[i]);
        word pairs = (word)signs.pairs, mismatches = (word)signs.mismatches;
        found.pairs += count_signs(pairs);
        found.mismatches += count_signs(mismatches);
        found.matched_nans += count_signs((word)signs.matched_nans);
        if (mismatches != 0)
            found.first_mismatch = i * WORD_ELEMENTS + first_sign(mismatches);
        share->a[i] &= ~spread_signs(pairs);
        share->b[i] &= ~spread_signs(pairs);
    }
    return found;
}

#endif
