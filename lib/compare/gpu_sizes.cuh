/* The passes over a share's differences. The first serves nearly every share alone, and has no
 * division; it says when the pass for the relative error is needed. The pairs are finite. */
#ifndef ANYN_COMPARE_GPU_SIZES_CUH
#define ANYN_COMPARE_GPU_SIZES_CUH

#include "compare/gpu_bar.cuh"
#include "compare/gpu_squares.cuh"
#include "compare/gpu_values.cuh"

struct sizes {
    share_marks marks; /* a bit for each pair that is past its allowance */
    double widest;     /* 0 unless some lane's clears the bar; integers have their steps */
    unsigned clearing; /* a bit for each group in which a relative error may clear the bar */
};

enum { ALL_GROUPS = (1 << SHARE_PAIRS / GROUP_PAIRS) - 1 };

/* Its steps are right only between integers. */
DEVICE struct gap gap_in(const struct share *share, int i)
{
    if (!is_float(DTYPE))
        return gap_within(DTYPE, element_in(share->a, i), element_in(share->b, i));
    double reference = real_in(share->b, i);
    struct gap gap = {fabs(real_in(share->a, i) - reference), fabs(reference), 0};
    return gap;
}

/* Negative if the pair is past its allowance. */
DEVICE int slack(const struct rule *rule, struct gap gap)
{
    if (DTYPE_BYTES == 8 && !is_float(DTYPE))
        return -is_past_allowance(rule, gap, true);
    return __double2hiint(allowance(rule, gap.reference) - gap.size);
}

/* ---- Relative errors ----------------------------------------------------------------------- */

/* Whether any two different quotients are many ulps apart, and cross products are exact. */
DEVICE bool has_sparse_ratios(void)
{
    int reference_bits = is_float(DTYPE) ? fraction_bits(DTYPE) + 1 : ELEMENT_BITS;
    return difference_span() + reference_bits <= 48;
}

/* Negative if the pair's relative error clears the bar. Ties do not: an output that was never
 * written is wrong by a ratio of 1 everywhere. A quotient rounds to more than the ratio if it is
 * over half an ulp above, and near there the remainder is exact. The last step gives +0 for a
 * reference of zero. */
DEVICE int headroom(double ratio, struct gap gap)
{
    double half_ulp = f64_from_bits(f64_bits(ratio) & lowest_nonfinite(ANYN_F64)) * 0x1p-53;
    double room = has_sparse_ratios()
                      ? fma(ratio * (1 + 0x1p-51), gap.reference, -gap.size)
                      : fma(half_ulp, gap.reference, -fma(-ratio, gap.reference, gap.size));
    return __double2hiint(fma(room, gap.reference, 0.0));
}

/* Quotients are compared as cross products, and taking the same rounded product from both leaves
 * their order exact. */
DEVICE bool has_larger_ratio(struct gap gap, struct gap other)
{
    double product = other.size * gap.reference;
    double lost = has_sparse_ratios() ? 0 : fma(other.size, gap.reference, -product);
    return (fma(gap.size, other.reference, -product) > lost) & (gap.reference != 0);
}

/* The share's best relative score, if that clears the bar, with one division. */
DEVICE uint64_t best_ratio_in(struct share *share, unsigned clearing)
{
    struct gap best = {-1, 0, 0};
    ROLLED
    for (int first = 0; first < SHARE_PAIRS; first += GROUP_PAIRS, clearing >>= 1) {
        if (SHARE_PAIRS == GROUP_PAIRS || __any_sync(ALL_LANES, clearing & 1)) {
#pragma unroll
            for (int i = 0; i < GROUP_PAIRS; i++) {
                struct gap gap = gap_in(share, i);
                if (has_larger_ratio(gap, best))
                    best = gap;
            }
        }
        turn(share, GROUP_WORDS);
    }
    return (uint64_t)score_in(RELATIVE, best);
}

/* ---- The first pass, which also adds the squares ------------------------------------------- */

/* What any type does with a pair. `marks` holds those of the later pairs. */
DEVICE void screen(uint32_t *marks, int *headrooms, const struct rule *rule, struct bar bar,
                   struct gap gap)
{
    *marks = __funnelshift_l(slack(rule, gap), *marks, 1);
    *headrooms |= headroom(bar.ratio, gap);
}

DEVICE struct sizes measure_short(const struct share *share, const struct rule *rule,
                                  struct bar bar, struct abacus abacus)
{
    uint32_t marks[2] = {0, 0};
    int headrooms = 0;
    double squares = 0;
    float widest = 0; /* high words sort as floats do, whose instruction takes the magnitude */
#pragma unroll
    for (int i = SHARE_PAIRS - 1; i >= 0; i--) {
        struct gap gap = gap_in(share, i);
        int difference = __double2hiint(real_in(share->a, i) - real_in(share->b, i));
        screen(&marks[i / 32], &headrooms, rule, bar, gap);
        squares = fma(gap.size, gap.size, squares);
        widest = is_float(DTYPE) ? fmaxf(widest, fabsf(__int_as_float(difference))) : 0;
    }
    abacus_add(abacus, squares, F64_PRECISION);
    double size = __hiloint2double(__float_as_int(widest), 0);
    struct sizes found = {(share_marks)((uint64_t)marks[1] << 32 | marks[0]),
                          size > bar.size ? size : 0, headrooms < 0 ? ALL_GROUPS : 0U};
    return found;
}

DEVICE struct sizes measure_reals(const struct share *share, const struct rule *rule,
                                  struct bar bar, struct abacus abacus)
{
    struct sizes found = {};
    double widest_square = 0;
    int headrooms = 0;
#pragma unroll
    for (int first = 0; first < SHARE_PAIRS; first += GROUP_PAIRS) {
        double squares[GROUP_PAIRS];
        struct bracket sum = {};
        uint32_t marks = 0;
        bool is_wider = false;
#pragma unroll
        for (int i = GROUP_PAIRS - 1; i >= 0; i--) {
            struct gap gap = gap_in(share, first + i);
            screen(&marks, &headrooms, rule, bar, gap);
            squares[i] = gap.size * gap.size;
            is_wider |= squares[i] > bar.size * bar.size;
            sum = bracket_add(sum, squares[i]);
        }
        found.marks |= (share_marks)marks << first;
        add_squares(abacus, squares, sum);
        if (is_float(DTYPE) && __any_sync(ALL_LANES, is_wider)) {
#pragma unroll
            for (int i = 0; i < GROUP_PAIRS; i++)
                widest_square = squares[i] > widest_square ? squares[i] : widest_square;
        }
    }
    if (widest_square != 0) /* the root of a rounded square rounds to the number again */
        found.widest = sqrt(widest_square);
    found.clearing = headrooms < 0 ? ALL_GROUPS : 0;
    return found;
}

/* ---- The same passes, for f64s near the ends of their range -------------------------------- */

/* Whether the warp has an element whose squares and products could leave the range. */
DEVICE bool is_extreme(const struct share *share)
{
    uint32_t least = UINT32_MAX, most = 0;
#pragma unroll
    for (int i = 0; i < 2 * SHARE_WORDS; i++) {
        word bits = i % 2 ? share->a[i / 2] : share->b[i / 2];
        uint32_t doubled = 2 * top_word(bits) + min((uint32_t)bits, 1U);
        least = min(least, doubled - 1); /* a zero wraps round, out of the running */
        most = max(most, doubled);
    }
    return HAS_WIDE_RANGE &&
           __any_sync(ALL_LANES, (least < 2U * __double2hiint(SMALLEST_SQUARABLE * 0x1p53)) |
                                     (most >= 2U * __double2hiint(LARGEST_SQUARABLE / 2)));
}

/* Here a tie may clear the bar. */
DEVICE struct sizes measure_extreme(const struct share *share, const struct rule *rule,
                                    struct bar bar, struct abacus abacus)
{
    struct sizes found = {};
#pragma unroll
    for (int i = 0; i < SHARE_PAIRS; i++) {
        struct gap gap = gap_in(share, i);
        found.marks |= (share_marks)is_past_allowance(rule, gap, false) << i;
        found.widest = gap.size > found.widest ? gap.size : found.widest;
        found.clearing |= (gap.size > __dmul_rd(bar.ratio, gap.reference)) & (gap.reference != 0);
        add_square_of(abacus, gap.size);
    }
    found.widest = found.widest > bar.size ? found.widest : 0;
    return found;
}

DEVICE uint64_t best_extreme_ratio_in(struct share *share)
{
    uint64_t best = 0;
    ROLLED
    for (int i = 0; i < SHARE_WORDS; i++) {
        best = max_u64(best, (uint64_t)score_in(RELATIVE, gap_in(share, 0)));
        turn(share, 1);
    }
    return best;
}

#endif
