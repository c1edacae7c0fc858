/* The passes over a share that need only its bits, and so take a word of pairs at a time. */
#ifndef ANYN_COMPARE_GPU_STEPS_CUH
#define ANYN_COMPARE_GPU_STEPS_CUH

#include "compare/gpu_values.cuh"

/* 1 in each element that is not zero. */
DEVICE word ones_where(word packed)
{
    if (DTYPE_BYTES == 1)
        return (word)signs_of(DTYPE, nonzeros(DTYPE, packed)) >> 7;
    return DTYPE_BYTES == 2   ? __vminu2(packed, 0x10001)
           : DTYPE_BYTES == 4 ? min((uint32_t)packed, 1U)
                              : packed != 0;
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

/* steps_within, for each pair of two words of floats. */
DEVICE word floats_apart(word a, word b)
{
    const word sign = (word)sign_bit(DTYPE);
    if (WORD_ELEMENTS == 1)
        return (a ^ b) & sign ? a + b + sign : packed_apart(a, b);
    if (DTYPE_BYTES == 2) { /* if the signs differ, the lower is reflected about the sign bit */
        word opposite = (a ^ b) & (word)repeated(DTYPE, sign), ones = opposite >> 15;
        return __vmaxu2(a, b) - (__vminu2(a, b) ^ (opposite - ones)) - ones;
    }
    word x = a & (word)value_bits(DTYPE), y = b & (word)value_bits(DTYPE);
    word opposite = spread_signs(a ^ b);
    return ((x + y) & opposite) | (packed_apart(x, y) & ~opposite);
}

/* Between two types, steps are first counted with this many bits of fraction. */
DEVICE unsigned spare_bits(struct grid grid)
{
    int lacking = counts_ones(grid) ? 0 : fraction_bits(ANYN_F64) - fraction_bits(DTYPE);
    return IS_MIXED && is_float(DTYPE) ? (unsigned)grid.spare_bits - lacking : 0;
}

/* Scaling the grid's even steps down among DTYPE's subnormals makes the bits of any value its place
 * on the grid. One of the two is on the grid, and the other is rounded away from it. */
DEVICE word apart_on(struct grid grid, word a, word b)
{
    if (DTYPE == ANYN_F32) {
        float scale = counts_ones(grid)
                          ? 0x1p-147F
                          : f32_from_bits(f32_bits(0x1p-126F) + f32_bits(1) - f32_bits(grid.knee));
        float x = f32_from_bits((uint32_t)a), y = f32_from_bits((uint32_t)b);
        return floats_apart(f32_bits(__fmul_ru(fmaxf(x, y), scale)),
                            f32_bits(__fmul_rd(fminf(x, y), scale)));
    }
    double scale = counts_ones(grid)
                       ? 0x1p-1072
                       : f64_from_bits(f64_bits(0x1p-1022) + f64_bits(1) - f64_bits(grid.knee));
    double x = f64_from_bits(a), y = f64_from_bits(b);
    return floats_apart((word)f64_bits(__dmul_ru(x > y ? x : y, scale)),
                        (word)f64_bits(__dmul_rd(x > y ? y : x, scale)));
}

/* The steps between each pair of two words, with spare_bits of fraction. */
DEVICE word packed_steps(const struct rule *rule, word a, word b)
{
    if (!is_float(DTYPE))
        return packed_apart(packed_keys(a), packed_keys(b));
    return IS_MIXED ? apart_on(rule->grid, a, b) : floats_apart(a, b);
}

/* Part of a step counts as one. */
DEVICE word whole_steps(const struct rule *rule, word steps)
{
    return (steps + (((word)1 << spare_bits(rule->grid)) - 1)) >> spare_bits(rule->grid);
}

struct steps {
    word most;
    unsigned unequal;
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

DEVICE struct steps count_steps(const struct share *share, const struct rule *rule)
{
    word most = 0;
    uint32_t counters = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i += 2) {
        word one = packed_steps(rule, share->a[i], share->b[i]);
        word next = packed_steps(rule, share->a[i + 1], share->b[i + 1]);
        most = raise(most, one, next);
        counters += (uint32_t)(ones_where(one) + ones_where(next));
    }
    struct steps found = {whole_steps(rule, largest_of(most)),
                          (unsigned)dot(ANYN_U8, counters, BYTE_ONES, 0)};
    return found;
}

/* A bit for each pair that is more than the rule's ulps apart, or has other bits if it is bitwise.
 * A mask chooses between the two, since the compiler would branch for each word. */
DEVICE share_marks mark_steps(const struct share *share, const struct rule *rule)
{
    word allowed = (word)min_u64(rule->ulps, all_bits(DTYPE));
    word bitwise = -(word)is_bitwise(rule);
    share_marks marks = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        word steps = whole_steps(rule, packed_steps(rule, share->a[i], share->b[i])) |
                     ((share->a[i] ^ share->b[i]) & bitwise);
#pragma unroll
        for (int element = 0; element < WORD_ELEMENTS; element++)
            marks |= (share_marks)(element_of(steps, element) > allowed)
                     << (i * WORD_ELEMENTS + element);
    }
    return marks;
}

/* ---- Floats that are far from integers ----------------------------------------------------- */

/* Where the grid counts ones, the steps above are exact up to this. Past it they only stay past. */
#define MOST_EXACT_ONES ((uint64_t)1 << (fraction_bits(DTYPE) - 2))

DEVICE bool has_far_pairs(struct steps steps, const struct rule *rule)
{
    return IS_MIXED && is_float(DTYPE) && counts_ones(rule->grid) &&
           __any_sync(ALL_LANES, steps.most > MOST_EXACT_ONES);
}

DEVICE struct split ones_in(const struct share *share, int i, const struct rule *rule)
{
    bool a_is_real = is_float(rule->a_dtype);
    word real = a_is_real ? share->a[i] : share->b[i];
    word integer = a_is_real ? share->b[i] : share->a[i];
    return ones_apart(real_in(&real, 0), real_in(&integer, 0));
}

struct far_steps {
    uint128 most;
    share_marks marks; /* as mark_steps gives them */
};

DEVICE struct far_steps count_far_steps(const struct share *share, const struct rule *rule)
{
    struct split allowed = split_integer(rule->ulps);
    struct split most = {0, 0};
    share_marks marks = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        struct split ones = ones_in(share, i, rule);
        marks |= (share_marks)exceeds(ones, allowed) << i;
        if (exceeds(ones, most))
            most = ones;
    }
    struct far_steps found = {whole_ones(most), marks};
    return found;
}

#endif
