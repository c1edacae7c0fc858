/* The quick way through a share, in registers and without a branch or a division. It says when it
 * was not enough: for a pair that is not plain, a larger relative error than the block has seen, or
 * squares that it could not add exactly. */
#ifndef ANYN_COMPARE_GPU_SCREEN_CUH
#define ANYN_COMPARE_GPU_SCREEN_CUH

#include "compare/gpu_pairs.cuh"
#include "core/slices.h"

/* The largest relative error so far. A quotient rounds to more if it is above ratio + half_ulp. */
struct bar {
    double ratio, half_ulp;
};

/* With no error yet, any pair whose reference is not zero clears it. */
DEVICE struct bar bar_of(uint64_t score)
{
    struct bar bar = {-1, 0};
    if (score != 0) {
        bar.ratio = f64_from_bits(score - 1);
        bar.half_ulp = f64_from_bits((score - 1) & lowest_nonfinite(ANYN_F64)) * 0x1p-53;
    }
    return bar;
}

/* Negative if the pair clears the bar. Near it the remainder is exact, if the size is squarable, so
 * ties do not: an output that was never written is wrong by a ratio of 1 everywhere. The last step
 * gives +0 for a reference of zero. */
DEVICE int headroom(struct bar bar, struct gap gap)
{
    double remainder = fma(-bar.ratio, gap.reference, gap.size);
    return __double2hiint(fma(fma(bar.half_ulp, gap.reference, -remainder), gap.reference, 0.0));
}

/* A group's sizes wait in registers until the largest is known. */
enum {
    LOG2_GROUP = SHARE_PAIRS < 16 ? 3 : 4,
    GROUP_PAIRS = 1 << LOG2_GROUP,
    IS_BYTE_INTEGER = DTYPE == ANYN_BOOL || DTYPE == ANYN_U8 || DTYPE == ANYN_I8,
    SQUARE_TERMS = IS_BYTE_INTEGER ? 1 : 2 * SHARE_PAIRS / GROUP_PAIRS,
    /* Only then can a size be too small or too large to square. */
    HAS_WIDE_RANGE = DTYPE == ANYN_F64
};

struct screening {
    bool is_enough;
    uint64_t marks; /* a bit for each mismatch */
    unsigned unequal;
    double widest;
    word most_steps;
    double squares[SQUARE_TERMS];
};

#ifdef MIXED

DEVICE struct gap gap_in(const struct share *share, int i, const struct rule *rule)
{
    return plain_gap(rule->grid, share->a[i], share->b[i]);
}

DEVICE bool is_beyond_plain(const struct share *share, int i, const struct rule *rule)
{
    return (fabs(share->a[i]) >= plain_limit(rule)) | (fabs(share->b[i]) >= plain_limit(rule));
}

#else

DEVICE struct gap gap_in(const struct share *share, int i, const struct rule *rule)
{
    return gap_within(DTYPE, element_in(share->a, i), element_in(share->b, i));
}

/* NaNs and infinities show in the squares. */
DEVICE bool is_beyond_plain(const struct share *share, int i, const struct rule *rule)
{
    return false;
}

DEVICE unsigned count_unequal_in(const struct share *share, uint32_t flags)
{
    unsigned unequal = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        unequal += count_signs((word)unequal_signs(DTYPE, flags, share->a[i], share->b[i]));
    return unequal;
}

/* Whether the bits are the same and finite. With `only_zeros`, they must also be zeros. */
DEVICE bool is_equal(const struct share *share, bool only_zeros)
{
    word faults = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        faults |= share->a[i] ^ share->b[i];
    if (__any_sync(ALL_LANES, faults != 0))
        return false;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        faults |= (word)(nonfinite_signs(DTYPE, share->b[i]) |
                         (share->b[i] & (only_zeros ? value_bits(DTYPE) : 0)));
    return __all_sync(ALL_LANES, faults == 0);
}

#endif

/* A slice takes each square's leading bits. The rests are summed twice, rounding up and down: if
 * the two agree, nothing was rounded. Returns whether they do, which they never do after a NaN. */
DEVICE bool sum_squares(double *terms, const double *sizes, double widest)
{
    int top = 2 * batch_top(ANYN_F64, f64_bits(fmax(widest, SMALLEST_SQUARABLE)));
    double start = slice_start(top, LOG2_GROUP);
    double slice = start, above = 0, below = 0;
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++) {
        double rest = slice_add(&slice, sizes[i] * sizes[i]);
        above = __dadd_ru(above, rest);
        below = __dadd_rd(below, rest);
    }
    terms[0] = slice - start;
    terms[1] = above;
    return above == below;
}

DEVICE void screen_group(struct screening *found, const struct share *share, int group,
                         const struct rule *rule, struct bar bar)
{
    word allowed_steps = (word)min_u64(rule->ulps, ~(word)0);
    double sizes[GROUP_PAIRS];
    double widest = 0;
    uint32_t marks = 0;
    int headrooms = 0;
    bool is_odd = false;
#pragma unroll
    for (int member = 0; member < GROUP_PAIRS; member++) {
        int i = group * GROUP_PAIRS + member;
        struct gap gap = gap_in(share, i, rule);
        word steps = (word)gap.steps;
        if ((steps > allowed_steps) &
            is_past_allowance(rule, gap, DTYPE_BYTES == 8 && !is_float(DTYPE)))
            marks |= 1U << member;
        found->unequal += (unsigned)min(steps, (word)1);
        found->most_steps = max(found->most_steps, steps);
        sizes[member] = gap.size;
        widest = gap.size > widest ? gap.size : widest;
        headrooms |= headroom(bar, gap);
        is_odd |= is_beyond_plain(share, i, rule) |
                  (HAS_WIDE_RANGE & (steps != 0) & (gap.size < SMALLEST_SQUARABLE));
    }
    found->marks |= (uint64_t)marks << group * GROUP_PAIRS;
    found->widest = widest > found->widest ? widest : found->widest;
    found->is_enough &= sum_squares(found->squares + 2 * group, sizes, widest) & (headrooms >= 0) &
                        !is_odd & (widest <= LARGEST_SQUARABLE);
}

DEVICE struct screening screen_reals(const struct share *share, const struct rule *rule,
                                     struct bar bar)
{
    struct screening found = {true, 0, 0, 0, 0, {}};
#pragma unroll
    for (int group = 0; group < SHARE_PAIRS / GROUP_PAIRS; group++)
        screen_group(&found, share, group, rule, bar);
#ifndef MIXED
    /* The two zeros are no step apart. */
    if (is_float(DTYPE) && (rule->flags & ANYN_BITWISE))
        found.is_enough &= found.unequal == count_unequal_in(share, ANYN_BITWISE);
#endif
    return found;
}

#endif
