/* The comparison kernels. A warp takes each span in the cheapest of three ways that is enough: it
 * passes over one whose bits are equal, screens an ordinary one, and examines any other pair by
 * pair. Then blocks hand on what they found, and the last one concludes. */
#include "compare/gpu_conclude.cuh"
#include "compare/gpu_region.cuh"
#include "compare/gpu_screen_bytes.cuh"
#include "cuda/abacus.cuh"

/* The abacus holds only the limbs that the types can reach. Half a warp's width keeps f64's small.
 */
enum {
    FIRST_LIMB = HAS_WIDE_RANGE ? 0 : 58,
    LIMBS = HAS_WIDE_RANGE ? SQUARE_LIMBS : 24,
    COLUMNS = HAS_WIDE_RANGE ? WARP_THREADS / 2 : WARP_THREADS,
    TILES_BETWEEN_CARRIES = (1 << 30) / (TILE_PAIRS / COLUMNS << LEADING_DIGIT_BITS)
};
static_assert(TILES_BETWEEN_CARRIES >= 2, "a cell could overflow");

struct findings {
    uint32_t tallies[TALLIES];
    uint64_t first_nonfinite;
    struct best best[ERRORS];
    struct axis axis;
    struct bar bar; /* the block's */
    struct abacus squares;
};

DEVICE struct findings start(const struct compare_launch *launch)
{
    __shared__ __align__(16) int cells[2 * LIMBS * COLUMNS];
    struct findings findings = {};
    findings.first_nonfinite = ANYN_NO_INDEX;
    findings.axis = axis_start(&launch->terms.layout);
    findings.bar = bar_of(0);
    findings.squares =
        abacus_start(cells, LIMBS, COLUMNS, SQUARE_ORIGIN - 32 * FIRST_LIMB, COMPARE_THREADS);
#if DTYPE_BYTES == 1
    if (IS_BYTE_INTEGER)
        start_screening_bytes(&launch->terms.rule);
#endif
    __syncthreads();
    return findings;
}

DEVICE void offer_gap(struct findings *findings, const struct compare_launch *launch,
                      struct gap gap, uint32_t span)
{
    offer(&findings->best[ABSOLUTE], score_of(ABSOLUTE, gap, compares_integers(launch)), span);
    offer(&findings->best[STEPS], score_of(STEPS, gap, compares_integers(launch)), span);
}

DEVICE struct screening screen(const struct share *share, const struct rule *rule, struct bar bar)
{
#if DTYPE_BYTES == 1
    if (IS_BYTE_INTEGER)
        return rule->is_tolerant ? screen_bytes(share, bar, true) : screen_bytes(share, bar, false);
#endif
    return screen_reals(share, rule, bar);
}

/* Returns false, having taken nothing, if the span must be examined. */
DEVICE bool take_quickly(struct findings *findings, uint64_t *marks, const struct share *share,
                         const struct compare_launch *launch, uint32_t span)
{
    const struct rule *rule = &launch->terms.rule;
    struct gap largest = {0, 0, 0};
#ifndef MIXED
    if (is_equal(share, findings->bar.ratio < 0)) {
        offer_gap(findings, launch, largest, span);
        return true;
    }
#endif
    struct screening found = screen(share, rule, findings->bar);
    if (!__all_sync(ALL_LANES, found.is_enough))
        return false;
    *marks = found.marks;
    findings->tallies[UNEQUAL] += found.unequal;
    largest.size = found.widest;
    largest.steps = found.most_steps;
    offer_gap(findings, launch, largest, span);
#pragma unroll
    for (int i = 0; i < SQUARE_TERMS; i++)
        abacus_add(findings->squares, found.squares[i], F64_PRECISION);
    return true;
}

DEVICE void add_square(struct abacus squares, double size)
{
    struct square square = {size * size, 0};
    if (HAS_WIDE_RANGE)
        square = square_of(size);
    squares.column += square.exponent / DIGIT_BITS * COLUMNS;
    if (size != 0 && size != INFINITY)
        abacus_add(squares, square.value, F64_PRECISION);
}

/* Returns the marks. The pairs are read again, as a rule from the first-level cache. */
DEVICE uint64_t examine(struct findings *findings, const struct compare_launch *launch,
                        uint32_t span)
{
    uint64_t marks = 0;
    ROLLED
    for (int i = 0; i < SHARE_PAIRS; i++) {
        uint64_t offset = span_offset(launch, span) + position_in_span(i);
        if (offset >= launch->count)
            continue;
        struct witness pair = load_pair(launch, offset);
        struct verdict verdict = judge_pair(launch, pair);
        findings->tallies[UNEQUAL] += verdict.is_unequal;
        if (!verdict.is_finite) {
            findings->tallies[NONFINITE]++;
            findings->tallies[NONFINITE_MISMATCHES] += verdict.is_mismatch;
            findings->tallies[MATCHED_NANS] += verdict.is_matched_nan;
            if (verdict.is_mismatch)
                findings->first_nonfinite = min_u64(findings->first_nonfinite, pair.index);
            continue;
        }
        struct gap gap = verdict.gap;
        marks |= (uint64_t)verdict.is_mismatch << i;
        offer_gap(findings, launch, gap, span);
        if (headroom(findings->bar, gap) < 0 || (HAS_WIDE_RANGE && !is_squarable(gap.size)))
            offer(&findings->best[RELATIVE], score_of(RELATIVE, gap, false), span);
        add_square(findings->squares, gap.size);
    }
    return marks;
}

DEVICE void stream_tiles(struct findings *findings, const struct compare_launch *launch)
{
    for (struct walk walk = walk_start(launch->tiles); walk.tile < launch->tiles; walk_on(&walk)) {
        uint32_t span = span_in(walk.tile);
        uint64_t offset = span_offset(launch, span);
        bool is_whole = is_inside(launch, offset, SPAN_PAIRS);
        struct share share;
        if (is_whole)
            load_share(&share, launch, offset);
        walk_claim(&walk, launch->tiles, &launch->totals->tile_counter);
        prefetch_tile(launch, walk.next);

        uint64_t marks = 0;
        bool has_news = false;
        if (!is_whole || !take_quickly(findings, &marks, &share, launch, span)) {
            marks = examine(findings, launch, span);
            has_news = findings->best[RELATIVE].score != 0 && findings->best[RELATIVE].span == span;
        }
        findings->tallies[FINITE_MISMATCHES] += __popcll(marks);
        region_add_span(&findings->axis, launch->first + offset, marks);

        if (__syncthreads_or(has_news))
            findings->bar = bar_of(anyn_block_max((uint64_t)findings->best[RELATIVE].score));
        if ((walk.steps + 1) % TILES_BETWEEN_CARRIES == 0)
            abacus_carry(findings->squares, COMPARE_THREADS);
    }
}

DEVICE void hand_on(const struct findings *findings, const struct compare_launch *launch)
{
    unsigned long long *totals = launch->totals->totals;
#pragma unroll
    for (int i = 0; i < TALLIES; i++) {
        uint64_t tally = anyn_warp_sum((uint64_t)findings->tallies[i]);
        if (this_lane() == 0 && tally != 0)
            atomicAdd(&totals[i], tally);
    }
    uint64_t first_nonfinite = anyn_warp_min(findings->first_nonfinite);
    if (this_lane() == 0 && first_nonfinite != ANYN_NO_INDEX)
        atomicMax(&totals[TOTAL_FIRST_NONFINITE], ~first_nonfinite);
    struct range range = findings->axis.range;
    if (this_lane() < launch->terms.layout.axes && range.low <= range.high) {
        atomicMax(&totals[TOTAL_LOWS + this_lane()], ~range.low);
        atomicMax(&totals[TOTAL_HIGHS + this_lane()], range.high);
    }
#pragma unroll
    for (int error = 0; error < ERRORS; error++)
        hand_on_leader(launch->leaders, error, findings->best[error]);
    abacus_drain(findings->squares, COMPARE_THREADS,
                 (int64_t *)totals + TOTAL_SQUARES + FIRST_LIMB);
}

#define KERNEL extern "C" __global__ void __launch_bounds__(COMPARE_THREADS, RESIDENT_BLOCKS)

KERNEL compare(const struct compare_launch launch)
{
    struct findings findings = start(&launch);
    stream_tiles(&findings, &launch);
    hand_on(&findings, &launch);
    if (anyn_last_block(&launch.totals->ticket))
        conclude(&launch);
}

#ifndef MIXED

DEVICE unsigned count_share(const struct compare_launch *launch, uint64_t offset)
{
    struct share share;
    load_share(&share, launch, offset);
    return count_unequal_in(&share, launch->terms.rule.flags);
}

DEVICE unsigned count_singly(const struct compare_launch *launch, uint64_t start)
{
    unsigned unequal = 0;
#pragma unroll 8
    for (unsigned i = this_lane(); i < SPAN_PAIRS; i += WARP_THREADS) {
        if (start + i >= launch->count)
            continue;
        struct witness pair = load_pair(launch, start + i);
        unequal += are_unequal(DTYPE, launch->terms.rule.flags, pair.a, pair.b);
    }
    return unequal;
}

KERNEL count_unequal(const struct compare_launch launch)
{
    uint64_t unequal = 0;
    for (struct walk walk = walk_start(launch.tiles); walk.tile < launch.tiles; walk_on(&walk)) {
        uint64_t offset = span_offset(&launch, span_in(walk.tile));
        walk_claim(&walk, launch.tiles, &launch.totals->tile_counter);
        unequal += is_inside(&launch, offset, SPAN_PAIRS) ? count_share(&launch, offset)
                                                          : count_singly(&launch, offset);
    }
    unequal = anyn_block_sum(unequal);
    if (threadIdx.x == 0 && unequal != 0)
        atomicAdd(&launch.totals->totals[UNEQUAL], unequal);
    if (anyn_last_block(&launch.totals->ticket))
        conclude_count(&launch);
}

#endif
