/* The comparison kernels. A warp reads a span into registers, and makes only the passes over it
 * that its pairs turn out to need. Blocks then hand on their findings, and the last concludes. */
#include "compare/gpu_bytes.cuh"
#include "compare/gpu_conclude.cuh"
#include "compare/gpu_count.cuh"
#include "compare/gpu_nonfinite.cuh"
#include "compare/gpu_region.cuh"
#include "compare/gpu_tiebreak.cuh"

/* Kept out of the registers, of which the passes leave few. */
__shared__ uint32_t tallies_of[TALLIES][COMPARE_THREADS];
__shared__ uint64_t first_nonfinite_of[COMPARE_THREADS]; /* mismatch */

struct findings {
    struct best best[ERRORS];
    struct bar bar;
    struct abacus squares;
};

DEVICE struct findings start(const struct compare_launch *launch)
{
    __shared__ __align__(16) int cells[2 * LIMBS * COLUMNS];
    struct findings findings = {};
#pragma unroll
    for (int i = 0; i < TALLIES; i++)
        tallies_of[i][threadIdx.x] = 0;
    first_nonfinite_of[threadIdx.x] = ANYN_NO_INDEX;
    region_start(launch);
    findings.bar = bar_start();
    findings.squares =
        abacus_start(cells, LIMBS, COLUMNS, SQUARE_ORIGIN - 32 * FIRST_LIMB, COMPARE_THREADS);
    if (IS_BYTE_INTEGER)
        tabulate_allowances(&launch->terms.rule);
    __syncthreads();
    return findings;
}

DEVICE void offer_gap(struct findings *findings, struct gap gap, uint32_t span)
{
    offer(&findings->best[ABSOLUTE], score_in(ABSOLUTE, gap), span);
    offer(&findings->best[STEPS], score_in(STEPS, gap), span);
}

/* An atomic has nothing to wait for. */
DEVICE void tally(enum tally kind, uint32_t pairs)
{
    atomicAdd(&tallies_of[kind][threadIdx.x], pairs);
}

DEVICE void note_nonfinite(struct nonfinite found, uint64_t span_start)
{
    uint64_t *first = &first_nonfinite_of[threadIdx.x];
    tally(NONFINITE, found.pairs);
    tally(MATCHED_NANS, found.matched_nans);
    tally(NONFINITE_MISMATCHES, found.mismatches);
    tally(UNEQUAL, found.mismatches);
    if (found.mismatches != 0)
        *first = min_u64(*first, span_start + position_in_span(found.first_mismatch));
}

DEVICE bool has_other_bits(const struct share *share)
{
    word bits = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        bits |= share->a[i] ^ share->b[i];
    return bits != 0;
}

DEVICE bool has_reference(const struct share *share)
{
    word bits = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        bits |= share->b[i];
    return (bits & (word)value_bits(DTYPE)) != 0;
}

/* Errors that did not clear the bar may count as zero. `leads` is this lane's. */
DEVICE void leave_footprint(const struct compare_launch *launch, uint32_t span, struct gap largest,
                            uint64_t relative_score, unsigned leads)
{
    struct footprint footprint = {};
    largest.size = f64_from_bits(anyn_warp_max(f64_bits(largest.size)));
    largest.steps = IS_MIXED ? highest_in_warp(largest.steps) : anyn_warp_max((word)largest.steps);
    footprint.digests[ABSOLUTE] = digest_of(score_in(ABSOLUTE, largest));
    footprint.digests[RELATIVE] = digest_of(anyn_warp_max(relative_score));
    footprint.digests[STEPS] = digest_of(score_in(STEPS, largest));
#pragma unroll
    for (int lead = ERRORS; lead < COMPARE_LEADS; lead++)
        footprint.leads |= __any_sync(ALL_LANES, leads >> lead & 1) ? 1 << lead : 0;
    if (this_lane() == 0)
        launch->trail[span] = footprint;
}

/* The passes over the differences. Returns the share's relative score, if that clears the bar. */
DEVICE uint64_t take_sizes(struct sizes *sizes, struct findings *findings, struct share *share,
                           const struct compare_launch *launch, uint32_t span)
{
    const struct rule *rule = &launch->terms.rule;
    struct bar *bar = &findings->bar;
    share_bar(bar);
    bool has_extremes = is_extreme(share);
    *sizes = IS_BYTE_INTEGER     ? measure_bytes(share, rule, *bar, findings->squares)
             : has_short_sizes() ? measure_short(share, rule, *bar, findings->squares)
             : has_extremes      ? measure_extreme(share, rule, *bar, findings->squares)
                                 : measure_reals(share, rule, *bar, findings->squares);
    if (is_float(DTYPE) && __any_sync(ALL_LANES, sizes->widest != 0))
        bar->size = bar_for(launch, f64_from_bits(anyn_warp_max(f64_bits(sizes->widest))));
    if (!__any_sync(ALL_LANES, sizes->clearing != 0))
        return 0;
    start_afresh(share);
    uint64_t relative_score =
        has_extremes ? best_extreme_ratio_in(share) : best_ratio_in(share, sizes->clearing);
    offer(&findings->best[RELATIVE], relative_score, span);
    uint64_t best = anyn_warp_max((uint64_t)findings->best[RELATIVE].value);
    bar->ratio = bar_for(launch, f64_from_bits(best - 1));
    return relative_score;
}

/* `pairs` of the share are the arrays' own. Returns a mark for each finite mismatch. */
DEVICE share_marks take_share(struct findings *findings, struct share *share, unsigned pairs,
                              const struct compare_launch *launch, uint32_t span)
{
    const struct rule *rule = &launch->terms.rule;
    unsigned leads = 0;
    if (is_float(DTYPE) && !__all_sync(ALL_LANES, is_all_finite(share))) {
        forget_values(share);
        struct nonfinite found = take_nonfinite(share, rule->flags);
        note_nonfinite(found, launch->first + span_offset(launch, span));
        pairs -= found.pairs;
        leads = (found.mismatches != 0) << FIRST_NONFINITE;
    }

    struct steps steps = {};
    if (!IS_MIXED || __any_sync(ALL_LANES, has_other_bits(share))) /* there, steps cost more */
        steps = count_steps(share, rule);
    struct sizes sizes = {};
    uint64_t relative_score = 0;
    if (__any_sync(ALL_LANES,
                   steps.unequal != 0 || (findings->bar.ratio < 0 && has_reference(share)))) {
        forget_values(share);
        relative_score = take_sizes(&sizes, findings, share, launch, span);
    }
    struct gap largest = {sizes.widest, 0, steps.most};
    if (has_far_pairs(steps, rule)) {
        start_afresh(share);
        struct far_steps far = count_far_steps(share, rule);
        largest.steps = far.most;
        sizes.marks &= far.marks;
    } else if (rule->ulps != 0 || is_bitwise(rule)) {
        start_afresh(share);
        share_marks marks = mark_steps(share, rule);
        sizes.marks = is_bitwise(rule) ? marks : marks & sizes.marks;
    }
    tally(UNEQUAL, is_bitwise(rule) ? __popcll(sizes.marks) : steps.unequal);
    if (!is_float(DTYPE) || pairs != 0) /* the first pair of integers ties with any padding */
        offer_gap(findings, largest, span);
    if (launch->trail) {
        forget_values(share);
        leave_footprint(launch, span, largest, max_u64(relative_score, has_reference(share)),
                        leads | (sizes.marks != 0) << FIRST_FINITE);
    }
    return sizes.marks;
}

/* take_share, for a wide one. */
DEVICE share_marks take_wide_share(struct findings *findings, struct share *share,
                                   const struct compare_launch *launch, uint32_t span)
{
    uint64_t start = span_offset(launch, span);
    struct nonfinite found = {};
    struct gap largest = {};
    uint64_t relative_score = 0;
    unsigned pairs = 0, unequal = 0;
    share_marks marks = 0;
    ROLLED
    for (unsigned i = 0; i < SHARE_PAIRS; i++) {
        struct verdict verdict = judge_next(share, &launch->terms.rule);
        if (!verdict.is_finite) {
            found.first_mismatch = found.pairs == 0 ? i : found.first_mismatch;
            found.mismatches = ++found.pairs;
            continue;
        }
        pairs += has_pair_at(launch, start + position_in_span(i));
        unequal += verdict.is_unequal;
        marks |= (share_marks)verdict.is_mismatch << i;
        largest.size = verdict.gap.size > largest.size ? verdict.gap.size : largest.size;
        largest.steps = verdict.gap.steps > largest.steps ? verdict.gap.steps : largest.steps;
        relative_score = max_u64(relative_score, (uint64_t)score_in(RELATIVE, verdict.gap));
        add_square_of(findings->squares, verdict.gap.size);
    }
    if (found.pairs != 0)
        note_nonfinite(found, launch->first + start);
    tally(UNEQUAL, unequal);
    if (pairs != 0)
        offer_gap(findings, largest, span);
    offer(&findings->best[RELATIVE], relative_score, span);
    if (launch->trail)
        leave_footprint(launch, span, largest, relative_score,
                        (found.pairs != 0) << FIRST_NONFINITE | (marks != 0) << FIRST_FINITE);
    return marks;
}

DEVICE share_marks take_span(struct findings *findings, struct share *share, unsigned pairs,
                             const struct compare_launch *launch, uint32_t span)
{
    pairs = blank_share(share, pairs, launch, span);
    return widen_share(share, launch) ? take_wide_share(findings, share, launch, span)
                                      : take_share(findings, share, pairs, launch, span);
}

/* A warp starts its loads before it waits for the others to finish the tile before. */
DEVICE void stream_tiles(struct findings *findings, const struct compare_launch *launch)
{
    struct walk walk = walk_start(launch->tiles);
    const uint32_t first = walk.tile;
    for (uint32_t tile = first; tile < launch->tiles; tile = walk.next) {
        uint32_t span = span_in(tile);
        uint64_t offset = span_offset(launch, span);
        struct share share;
        bool has_pairs = !is_past_end(launch, offset);
        unsigned pairs = has_pairs ? load_share(&share, launch, offset) : 0;
        if (tile != first)
            walk_on(&walk);
        walk_claim(&walk, launch->tiles, &launch->totals->tile_counter);
        prefetch_span(launch, span_in(walk.next));
        share_marks marks = has_pairs ? take_span(findings, &share, pairs, launch, span) : 0;
        tally(FINITE_MISMATCHES, __popcll(marks));
        region_add_span(launch, launch->first + offset, marks, walk.steps);
        if ((walk.steps + 1) % tiles_between_carries() == 0)
            carry_squares(findings->squares);
    }
}

/* By halves, which a warp adds in one instruction each. */
DEVICE uint64_t wide_warp_sum(uint32_t count)
{
    return ((uint64_t)anyn_warp_sum(count >> 16) << 16) + anyn_warp_sum(count & 0xffff);
}

DEVICE void hand_on(const struct findings *findings, const struct compare_launch *launch)
{
    unsigned long long *totals = launch->totals->totals;
#pragma unroll
    for (int i = 0; i < TALLIES; i++) {
        uint64_t pairs = wide_warp_sum(tallies_of[i][threadIdx.x]);
        if (this_lane() == 0 && pairs != 0)
            atomicAdd(&totals[i], pairs);
    }
    uint64_t first_nonfinite = anyn_warp_min(first_nonfinite_of[threadIdx.x]);
    if (this_lane() == 0 && first_nonfinite != ANYN_NO_INDEX)
        atomicMax(&totals[TOTAL_FIRST_NONFINITE], ~first_nonfinite);
    region_hand_on(launch);
    hand_on_leaders(launch->leaders, findings->best);
    abacus_drain(findings->squares, COMPARE_THREADS,
                 (int64_t *)totals + TOTAL_SQUARES + FIRST_LIMB);
}

#define KERNEL extern "C" __global__ void __launch_bounds__(COMPARE_THREADS, RESIDENT_BLOCKS)

KERNEL compare(const struct compare_launch launch)
{
    assume_block(COMPARE_THREADS);
    struct findings findings = start(&launch);
    stream_tiles(&findings, &launch);
    hand_on(&findings, &launch);
    if (anyn_last_block(&launch.totals->ticket))
        conclude(&launch);
}

/* It reads single pairs, so one build serves any two types. */
#if !defined(MIXED) || defined(ANY_TWO_TYPES)
extern "C" __global__ void __launch_bounds__(TIEBREAK_THREADS, TIEBREAK_RESIDENT)
    compare_tiebreak(const tiebreak_launch launch)
{
    break_ties(&launch);
}
#endif

#ifndef COUNTED_AS_UNSIGNED
KERNEL count_unequal(const struct compare_launch launch)
{
    assume_block(COMPARE_THREADS);
    uint64_t unequal = 0;
    for (struct walk walk = walk_start(launch.tiles); walk.tile < launch.tiles; walk_on(&walk)) {
        walk_claim(&walk, launch.tiles, &launch.totals->tile_counter);
        if (IS_MIXED) /* a share of narrow elements is too few bytes to cover the latency */
            prefetch_span(&launch, span_in(walk.next));
        unequal += count_span(&launch, span_in(walk.tile));
    }
    unequal = anyn_block_sum(unequal);
    if (threadIdx.x == 0 && unequal != 0)
        atomicAdd(&launch.totals->totals[UNEQUAL], unequal);
    if (anyn_last_block(&launch.totals->ticket))
        conclude_count(&launch);
}
#endif
