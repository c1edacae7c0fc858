/* What a share's elements mean, and how those of two types become elements of DTYPE. */
#ifndef ANYN_COMPARE_GPU_VALUES_CUH
#define ANYN_COMPARE_GPU_VALUES_CUH

#include "compare/gpu_pairs.cuh"
#include "cuda/abacus.cuh"
#include "cuda/halves.cuh"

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

/* ---- Wide shares --------------------------------------------------------------------------- */

/* A share is wide if DTYPE cannot hold some of the warp's 64-bit integers. That array's elements
 * then stay as they are. */
enum { MAY_BE_WIDE = IS_MIXED && DTYPE_BYTES == 8 };

DEVICE bool may_not_fit(anyn_dtype dtype)
{
    return MAY_BE_WIDE && (dtype == ANYN_U64 || (dtype == ANYN_I64 && is_float(DTYPE)));
}

DEVICE bool do_not_fit(const word *words, anyn_dtype dtype)
{
    const int top_bits = (is_float(DTYPE) ? F64_PRECISION : 63) - 32; /* that fit */
    if (!may_not_fit(dtype))
        return false;
    uint32_t lowest = dtype == ANYN_I64 ? -(1U << (top_bits - 1)) : 0;
    uint32_t tops = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        tops |= top_word(words[i]) - lowest;
    return __any_sync(ALL_LANES, tops >> top_bits != 0);
}

/* Returns whether the share is left wide. */
DEVICE bool widen_share(struct share *share, const struct compare_launch *launch)
{
    bool a_stays = do_not_fit(share->a, a_dtype(launch));
    bool b_stays = do_not_fit(share->b, b_dtype(launch));
    widen_all(share->a, a_stays ? DTYPE : a_dtype(launch));
    widen_all(share->b, b_stays ? DTYPE : b_dtype(launch));
    return a_stays || b_stays;
}

DEVICE int128 wide_integer(anyn_dtype dtype, word bits)
{
    return dtype == ANYN_U64 ? (int128)bits : (int128)(int64_t)bits;
}

/* Judges a wide share's first pair, and turns the next to the front. */
DEVICE struct verdict judge_next(struct share *share, const struct rule *rule)
{
    word a = share->a[0], b = share->b[0];
    struct verdict verdict = {true};
    turn(share, 1);
    if (is_float(DTYPE)) {
        bool b_is_real = is_float(rule->b_dtype);
        double real = f64_from_bits(b_is_real ? b : a);
        int128 integer = wide_integer(b_is_real ? rule->a_dtype : rule->b_dtype, b_is_real ? a : b);
        __builtin_assume(!counts_ones(rule->grid));
        verdict.is_finite = isfinite(real);
        verdict.gap = gap_to_integer(rule->grid, real, integer, b_is_real);
    } else {
        verdict.gap =
            gap_of_integers(wide_integer(rule->a_dtype, a), wide_integer(rule->b_dtype, b));
    }
    verdict.is_unequal = !verdict.is_finite || verdict.gap.size != 0;
    verdict.is_mismatch =
        !verdict.is_finite || is_past_tolerance(rule, verdict.gap, !is_float(DTYPE));
    return verdict;
}

#endif
