/* The passes over a share's differences. The first serves nearly every share alone, and has no
 * branch and no division; it says when one of the others is needed. The pairs are ordinary. */
#ifndef ANYN_COMPARE_GPU_SIZES_CUH
#define ANYN_COMPARE_GPU_SIZES_CUH

#include "compare/gpu_steps.cuh"
#include "cuda/abacus.cuh"

/* Only f64 has values so small or large that squares and products could leave its range. */
enum { HAS_WIDE_RANGE = DTYPE == ANYN_F64 };

/* Whether every finite element is zero or well within that range, and its pair is plain. */
DEVICE bool is_ordinary(const struct share *share, const struct rule *rule)
{
    const uint32_t lowest = __double2hiint(SMALLEST_SQUARABLE * 0x1p53);
    const uint32_t past = __double2hiint(fmin(plain_limit(rule), LARGEST_SQUARABLE / 2));
    bool is_odd = false;
#pragma unroll
    for (int i = 0; HAS_WIDE_RANGE && i < 2 * SHARE_WORDS; i++) {
        uint64_t magnitude = magnitude_of(ANYN_F64, i % 2 ? share->a[i / 2] : share->b[i / 2]);
        uint32_t high = magnitude >> 32;
        is_odd |= (high - lowest >= past - lowest) & (magnitude != 0) & (high < 0x7ff00000);
    }
    return !is_odd;
}

/* Its steps are right only between integers of one type. */
DEVICE struct gap gap_in(const struct share *share, int i)
{
    return gap_within(DTYPE, element_in(share->a, i), element_in(share->b, i));
}

/* ---- The bar: the largest errors that the warp has seen ------------------------------------ */

struct bar {
    double square; /* of the absolute error */
    /* A quotient rounds to more than `ratio` if it is above ratio + half_ulp. With no relative
     * error yet, the ratio is negative. */
    double ratio, half_ulp;
};

DEVICE void raise_ratio(struct bar *bar, double ratio)
{
    bar->ratio = ratio;
    bar->half_ulp = f64_from_bits(f64_bits(ratio) & lowest_nonfinite(ANYN_F64)) * 0x1p-53;
}

/* Negative if the pair's relative error clears the bar. Near it the remainder is exact, so ties do
 * not: an output that was never written is wrong by a ratio of 1 everywhere. The last step gives +0
 * for a reference of zero. */
DEVICE int headroom(struct bar bar, struct gap gap)
{
    double remainder = fma(-bar.ratio, gap.reference, gap.size);
    return __double2hiint(fma(fma(bar.half_ulp, gap.reference, -remainder), gap.reference, 0.0));
}

/* The share's best relative score, with one division. Quotients are compared as cross products, and
 * taking the same rounded product from both leaves their order exact. */
DEVICE uint64_t best_ratio_in(const struct share *share)
{
    struct gap best = {-1, 0, 0};
#pragma unroll
    for (int i = 0; i < SHARE_PAIRS; i++) {
        struct gap gap = gap_in(share, i);
        double product = best.size * gap.reference;
        if ((fma(gap.size, best.reference, -product) > fma(best.size, gap.reference, -product)) &
            (gap.reference != 0))
            best = gap;
    }
    return (uint64_t)score_of(RELATIVE, best, false);
}

/* ---- The first pass ------------------------------------------------------------------------ */

/* The fewer squares are added in one f64, the likelier that is to be exact. */
enum { GROUP_PAIRS = SHARE_PAIRS < 16 ? SHARE_PAIRS : 16 };

/* Values are summed twice, rounding up and down: if the two agree, nothing was rounded. */
struct bracket {
    double above, below;
};

DEVICE struct bracket bracket_add(struct bracket bracket, double value)
{
    struct bracket wider = {__dadd_ru(bracket.above, value), __dadd_rd(bracket.below, value)};
    return wider;
}

DEVICE bool is_exact(struct bracket bracket)
{
    return __all_sync(ALL_LANES, bracket.above == bracket.below);
}

/* For squares whose sum, which is at most `bound`, needs two f64s. Added to the bound, each leaves
 * an exact remainder. Returns false if the sum needs more. */
DEVICE bool add_in_two_parts(struct abacus abacus, const double *squares, double bound)
{
    struct bracket remainders = {};
    double high = bound;
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++) {
        double before = high;
        high = __dadd_rd(high, squares[i]);
        remainders = bracket_add(remainders, squares[i] - (high - before));
    }
    if (!is_exact(remainders))
        return false;
    abacus_add(abacus, high - bound, F64_PRECISION);
    abacus_add(abacus, remainders.above, F64_PRECISION);
    return true;
}

/* Small errors have few bits, and their squares fit one f64. At worst, each goes by itself. */
DEVICE void add_squares(struct abacus abacus, const double *squares)
{
    struct bracket sum = {squares[0], squares[0]};
#pragma unroll
    for (int i = 1; i < GROUP_PAIRS; i++)
        sum = bracket_add(sum, squares[i]);
    if (is_exact(sum)) {
        abacus_add(abacus, sum.above, F64_PRECISION);
    } else if (!add_in_two_parts(abacus, squares, sum.above)) {
#pragma unroll
        for (int i = 0; i < GROUP_PAIRS; i++)
            abacus_add(abacus, squares[i], F64_PRECISION);
    }
}

struct sizes {
    share_marks marks;    /* a bit for each pair that is past its allowance */
    double widest_square; /* 0 unless some lane's clears the bar; integers have their steps */
    bool clears_ratio;
};

/* Negative if the pair is past its allowance. */
DEVICE int slack(const struct rule *rule, struct gap gap)
{
    if (DTYPE_BYTES == 8 && !is_float(DTYPE))
        return -is_past_allowance(rule, gap, true);
    return __double2hiint(allowance(rule, gap.reference) - gap.size);
}

/* Also adds the squares. */
DEVICE struct sizes measure_reals(const struct share *share, const struct rule *rule,
                                  struct bar bar, struct abacus abacus)
{
    struct sizes found = {};
    int headrooms = 0;
#pragma unroll
    for (int first = 0; first < SHARE_PAIRS; first += GROUP_PAIRS) {
        double squares[GROUP_PAIRS];
        uint32_t marks = 0;
        bool is_wider = false;
#pragma unroll
        for (int i = GROUP_PAIRS - 1; i >= 0; i--) {
            struct gap gap = gap_in(share, first + i);
            marks = __funnelshift_l(slack(rule, gap), marks, 1);
            headrooms |= headroom(bar, gap);
            squares[i] = gap.size * gap.size;
            is_wider |= squares[i] > bar.square;
        }
        found.marks |= (share_marks)marks << first;
        if (is_float(DTYPE) && __any_sync(ALL_LANES, is_wider)) {
#pragma unroll
            for (int i = 0; i < GROUP_PAIRS; i++)
                found.widest_square =
                    squares[i] > found.widest_square ? squares[i] : found.widest_square;
        }
        add_squares(abacus, squares);
    }
    found.clears_ratio = headrooms < 0;
    return found;
}

#endif
