/* The comparison kernels. A warp reads a span into registers, and makes only the passes over it
 * that its pairs turn out to need. The rare span that is ragged, or not ordinary, is examined pair
 * by pair instead. Then blocks hand on what they found, and the last one concludes. */
#include "compare/gpu_bytes.cuh"
#include "compare/gpu_conclude.cuh"
#include "compare/gpu_region.cuh"
#include "compare/gpu_tiebreak.cuh"

/* The abacus holds only the limbs that the types can reach. Half a warp's width keeps f64's small.
 */
enum {
    FIRST_LIMB = HAS_WIDE_RANGE ? 0 : 58,
    LIMBS = HAS_WIDE_RANGE ? SQUARE_LIMBS : 24,
    COLUMNS = HAS_WIDE_RANGE ? WARP_THREADS / 2 : WARP_THREADS,
    TILES_BETWEEN_CARRIES = (1 << 30) / (TILE_PAIRS / COLUMNS << LEADING_DIGIT_BITS)
};
static_assert(TILES_BETWEEN_CARRIES >= 2, "a cell could overflow");

/* Seldom touched, and so kept out of the registers. */
struct rarities {
    uint32_t pairs, mismatches, matched_nans; /* that are not finite */
    uint64_t first_mismatch;
};
__shared__ struct rarities rarities_of[COMPARE_THREADS];

struct findings {
    uint32_t unequal, mismatches; /* that are finite */
    struct best best[ERRORS];
    struct last_marks last;
    struct bar bar;
    struct abacus squares;
};

DEVICE struct findings start(const struct compare_launch *launch)
{
    __shared__ __align__(16) int cells[2 * LIMBS * COLUMNS];
    struct findings findings = {};
    struct rarities none = {0, 0, 0, ANYN_NO_INDEX};
    rarities_of[threadIdx.x] = none;
    region_start(&launch->terms.layout);
    findings.bar.ratio = -1;
    findings.squares =
        abacus_start(cells, LIMBS, COLUMNS, SQUARE_ORIGIN - 32 * FIRST_LIMB, COMPARE_THREADS);
    if (IS_BYTE_INTEGER)
        tabulate_allowances(&launch->terms.rule);
    __syncthreads();
    return findings;
}

DEVICE void offer_gap(struct findings *findings, const struct compare_launch *launch,
                      struct gap gap, uint32_t span)
{
    offer(&findings->best[ABSOLUTE], score_of(ABSOLUTE, gap, compares_integers(launch)), span);
    offer(&findings->best[STEPS], score_of(STEPS, gap, compares_integers(launch)), span);
}

DEVICE void note_nonfinite(struct nonfinite found, uint64_t span_start)
{
    struct rarities *mine = &rarities_of[threadIdx.x];
    mine->pairs += found.pairs;
    mine->mismatches += found.mismatches;
    mine->matched_nans += found.matched_nans;
    if (found.mismatches != 0)
        mine->first_mismatch =
            min_u64(mine->first_mismatch, span_start + position_in_span(found.first_mismatch));
}

/* A trail must show the errors that only equal the largest so far, so for one the bar is set a
 * little lower. The test of bytes sees 16 bits of a ratio that is at least 1/255. */
DEVICE double bar_for(const struct compare_launch *launch, double largest)
{
    return launch->trail ? largest * (1 - (IS_BYTE_INTEGER ? 0x1p-7 : 0x1p-50)) : largest;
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
    largest.steps = anyn_warp_max((word)largest.steps);
    footprint.digests[ABSOLUTE] = digest_of(score_of(ABSOLUTE, largest, compares_integers(launch)));
    footprint.digests[RELATIVE] = digest_of(anyn_warp_max(relative_score));
    footprint.digests[STEPS] = digest_of(score_of(STEPS, largest, compares_integers(launch)));
#pragma unroll
    for (int lead = ERRORS; lead < COMPARE_LEADS; lead++)
        footprint.leads |= __any_sync(ALL_LANES, leads >> lead & 1) ? 1 << lead : 0;
    if (this_lane() == 0)
        launch->trail[span] = footprint;
}

/* Returns a mark for each finite mismatch. */
DEVICE share_marks take_share(struct findings *findings, struct share *share,
                              const struct compare_launch *launch, uint32_t span)
{
    const struct rule *rule = &launch->terms.rule;
    struct steps steps = count_steps(share, rule);
    bool has_finite = true;
    unsigned leads = 0;
    if (is_float(DTYPE) && !__all_sync(ALL_LANES, steps.are_finite)) {
        *share = afresh(share);
        struct nonfinite found = take_nonfinite(share, rule->flags);
        note_nonfinite(found, launch->first + span_offset(launch, span));
        has_finite = found.pairs != SHARE_PAIRS;
        leads = (found.mismatches != 0) << FIRST_NONFINITE;
        steps = count_steps(share, rule);
    }

    struct sizes sizes = {};
    if (__any_sync(ALL_LANES, steps.unequal != 0) || findings->bar.ratio < 0) {
        *share = afresh(share);
        sizes = IS_BYTE_INTEGER ? measure_bytes(share, rule, findings->bar, findings->squares)
                                : measure_reals(share, rule, findings->bar, findings->squares);
    }
    uint64_t relative_score = 0;
    if (__any_sync(ALL_LANES, sizes.clears_ratio)) {
        *share = afresh(share);
        relative_score = best_ratio_in(share);
        offer(&findings->best[RELATIVE], relative_score, span);
        uint64_t best = anyn_warp_max((uint64_t)findings->best[RELATIVE].value);
        raise_ratio(&findings->bar, bar_for(launch, f64_from_bits(best - 1)));
    }
    if (rule->ulps != 0 || is_bitwise(rule)) {
        *share = afresh(share);
        share_marks marks = mark_steps(share, rule);
        sizes.marks = is_bitwise(rule) ? marks : marks & sizes.marks;
    }
    findings->unequal += is_bitwise(rule) ? __popcll(sizes.marks) : steps.unequal;
    struct gap largest = {0, 0, steps.most};
    if (__any_sync(ALL_LANES, sizes.widest_square != 0)) {
        /* The root of a rounded square rounds to the number again. */
        largest.size = sqrt(sizes.widest_square);
        findings->bar.square = bar_for(launch, anyn_warp_max(sizes.widest_square));
    }
    if (has_finite)
        offer_gap(findings, launch, largest, span);
    if (launch->trail) {
        *share = afresh(share);
        leave_footprint(launch, span, largest, max_u64(relative_score, has_reference(share)),
                        leads | (sizes.marks != 0) << FIRST_FINITE);
    }
    return sizes.marks;
}

DEVICE void add_any_square(struct abacus squares, double size)
{
    struct square square = {size * size, 0};
    if (HAS_WIDE_RANGE)
        square = square_of(size);
    squares.column += square.exponent / DIGIT_BITS * COLUMNS;
    if (size != 0 && size != INFINITY)
        abacus_add(squares, square.value, F64_PRECISION);
}

/* take_share, for any span. */
DEVICE share_marks examine(struct findings *findings, const struct compare_launch *launch,
                           uint32_t span)
{
    uint64_t start = span_offset(launch, span);
    share_marks marks = 0;
    struct footprint anything = {{}, UINT32_MAX};
    if (launch->trail && this_lane() == 0)
        launch->trail[span] = anything;
    ROLLED
    for (unsigned i = 0; i < SHARE_PAIRS; i++) {
        if (start + position_in_span(i) >= launch->count)
            continue;
        struct verdict verdict = judge_pair(launch, load_pair(launch, start + position_in_span(i)));
        if (!verdict.is_finite) {
            struct nonfinite found = {1, verdict.is_mismatch, verdict.is_matched_nan, i};
            note_nonfinite(found, launch->first + start);
            continue;
        }
        findings->unequal += verdict.is_unequal;
        marks |= (share_marks)verdict.is_mismatch << i;
        offer_gap(findings, launch, verdict.gap, span);
        offer(&findings->best[RELATIVE], score_of(RELATIVE, verdict.gap, false), span);
        add_any_square(findings->squares, verdict.gap.size);
    }
    return marks;
}

DEVICE void stream_tiles(struct findings *findings, const struct compare_launch *launch)
{
    for (struct walk walk = walk_start(launch->tiles); walk.tile < launch->tiles; walk_on(&walk)) {
        uint32_t span = span_in(walk.tile);
        uint64_t offset = span_offset(launch, span);
        bool is_whole = is_inside(launch, offset);
        struct share share;
        if (is_whole)
            load_share(&share, launch, offset);
        walk_claim(&walk, launch->tiles, &launch->totals->tile_counter);
        prefetch_span(launch, span_in(walk.next));
        share_marks marks =
            is_whole && __all_sync(ALL_LANES, is_ordinary(&share, &launch->terms.rule))
                ? take_share(findings, &share, launch, span)
                : examine(findings, launch, span);
        findings->mismatches += __popcll(marks);
        region_add_span(&findings->last, launch->first + offset, marks);
        if ((walk.steps + 1) % TILES_BETWEEN_CARRIES == 0)
            abacus_carry(findings->squares, COMPARE_THREADS);
    }
}

DEVICE void hand_on(const struct findings *findings, const struct compare_launch *launch)
{
    unsigned long long *totals = launch->totals->totals;
    struct rarities rare = rarities_of[threadIdx.x];
    uint32_t tallies[TALLIES];
    tallies[UNEQUAL] = findings->unequal + rare.mismatches;
    tallies[FINITE_MISMATCHES] = findings->mismatches;
    tallies[NONFINITE_MISMATCHES] = rare.mismatches;
    tallies[MATCHED_NANS] = rare.matched_nans;
    tallies[NONFINITE] = rare.pairs;
#pragma unroll
    for (int i = 0; i < TALLIES; i++) {
        uint64_t tally = anyn_warp_sum((uint64_t)tallies[i]);
        if (this_lane() == 0 && tally != 0)
            atomicAdd(&totals[i], tally);
    }
    uint64_t first_nonfinite = anyn_warp_min(rare.first_mismatch);
    if (this_lane() == 0 && first_nonfinite != ANYN_NO_INDEX)
        atomicMax(&totals[TOTAL_FIRST_NONFINITE], ~first_nonfinite);
    struct range range = region_finish(findings->last);
    if (this_lane() < launch->terms.layout.axes && range.low <= range.high) {
        atomicMax(&totals[TOTAL_LOWS + this_lane()], ~range.low);
        atomicMax(&totals[TOTAL_HIGHS + this_lane()], range.high);
    }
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

extern "C" __global__ void __launch_bounds__(TIEBREAK_THREADS, TIEBREAK_RESIDENT)
    compare_tiebreak(const tiebreak_launch launch)
{
    break_ties(&launch);
}

DEVICE unsigned count_share(const struct compare_launch *launch, const struct share *share)
{
    unsigned unequal = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        unequal += count_signs(
            (word)unequal_signs(DTYPE, launch->terms.rule.flags, share->a[i], share->b[i]));
    return unequal;
}

DEVICE unsigned count_singly(const struct compare_launch *launch, uint64_t start)
{
    unsigned unequal = 0;
#pragma unroll(IS_MIXED ? 1 : 8)
    for (unsigned i = this_lane(); i < SPAN_PAIRS; i += WARP_THREADS) {
        if (start + i >= launch->count)
            continue;
        struct witness pair = load_pair(launch, start + i);
        unequal += judge_pair(launch, pair).is_unequal;
    }
    return unequal;
}

DEVICE unsigned count_span(const struct compare_launch *launch, uint64_t offset)
{
    if (is_inside(launch, offset)) {
        struct share share;
        load_share(&share, launch, offset);
        bool may_be_rounded = IS_MIXED && plain_limit(&launch->terms.rule) != INFINITY;
        if (!may_be_rounded || __all_sync(ALL_LANES, is_ordinary(&share, &launch->terms.rule)))
            return count_share(launch, &share);
    }
    return count_singly(launch, offset);
}

KERNEL count_unequal(const struct compare_launch launch)
{
    assume_block(COMPARE_THREADS);
    uint64_t unequal = 0;
    for (struct walk walk = walk_start(launch.tiles); walk.tile < launch.tiles; walk_on(&walk)) {
        uint64_t offset = span_offset(&launch, span_in(walk.tile));
        walk_claim(&walk, launch.tiles, &launch.totals->tile_counter);
        if (IS_MIXED) /* a share of narrow elements is too few bytes to cover the latency */
            prefetch_span(&launch, span_in(walk.next));
        unequal += count_span(&launch, offset);
    }
    unequal = anyn_block_sum(unequal);
    if (threadIdx.x == 0 && unequal != 0)
        atomicAdd(&launch.totals->totals[UNEQUAL], unequal);
    if (anyn_last_block(&launch.totals->ticket))
        conclude_count(&launch);
}
