/* The reduction kernels for one element type. Each is the same three steps, less what its pass
 * does not need: stream the tiles, hand on the block's results, and let the last block conclude. */
#include "reduce/finish.h"
#include "reduce/gpu_floats.cuh"
#include "reduce/gpu_integers.cuh"
#include "reduce/gpu_nonfinite.cuh"
#include "reduce/gpu_search.cuh"

static_assert(SUM_THREADS >= MAX_TOTALS, "the last block takes a total with each thread");

/* sum_limbs, as a constant for array sizes. */
enum { LIMBS = DTYPE == ANYN_F64 ? SUM_LIMBS : 14 };
/* Beside f64's squares, the 48 KiB of shared memory that every card has leave the sums only half a
 * warp's width. Their digits then meet conflicts, but are half as many as the squares'. */
enum { CRAMPED_COLUMNS = DTYPE == ANYN_F64 ? WARP_THREADS / 2 : WARP_THREADS };

/* The most that a thread adds to one cell or bin in a tile. Only in an f64's sum can each element
 * bring a leading digit. */
enum {
    SHARE_GROWTH = 64 << DIGIT_BITS,
    SUM_GROWTH = DTYPE == ANYN_F64 ? SHARE_ELEMENTS << LEADING_DIGIT_BITS : SHARE_GROWTH,
    /* Between carries. It leaves room for the tile that overlaps, and for emptying the bins. */
    MOST_GROWTH = 1 << 30
};
static_assert(MOST_GROWTH / SUM_GROWTH >= 2 * SUM_THREADS / CRAMPED_COLUMNS,
              "a cell could overflow");

struct block_state {
    struct search searches[SIDES];
    struct abacus sums, squares;
    struct integer_sums integers;
};

DEVICE bool has_sums(enum pass pass)
{
    return pass_figures(pass) & NEEDS_SUM;
}

DEVICE bool has_squares(enum pass pass)
{
    return pass_figures(pass) & NEEDS_SQUARES;
}

DEVICE struct block_state start(enum pass pass, struct question question)
{
    __shared__ __align__(16) int sum_cells[2 * LIMBS * WARP_THREADS];
    __shared__ __align__(16) int cramped_cells[2 * LIMBS * CRAMPED_COLUMNS];
    __shared__ __align__(16) int square_cells[4 * LIMBS * WARP_THREADS];
    struct block_state state = {};
#pragma unroll
    for (int i = 0; i < pass_searches(pass); i++)
        state.searches[i] =
            search_start(search_side(pass, question, i), nan_scores_best(pass, question));
    if (has_sums(pass))
        state.sums = abacus_start(has_squares(pass) ? cramped_cells : sum_cells, sum_limbs(DTYPE),
                                  has_squares(pass) ? (int)CRAMPED_COLUMNS : WARP_THREADS,
                                  sum_origin(DTYPE), SUM_THREADS);
    if (has_sums(pass) && is_float(DTYPE))
        nonfinite_start();
    if (has_sums(pass) && HAS_BINS)
        bins_start();
    if (has_squares(pass))
        state.squares = abacus_start(square_cells, 2 * sum_limbs(DTYPE), WARP_THREADS,
                                     2 * sum_origin(DTYPE), SUM_THREADS);
    if (has_sums(pass))
        __syncthreads();
    return state;
}

DEVICE bool needs_carrying(struct abacus abacus, int growth, struct walk walk)
{
    return (walk.steps + 1) % (MOST_GROWTH / growth / (SUM_THREADS / abacus.columns)) == 0;
}

DEVICE void add_to_sums(enum pass pass, struct block_state *state, struct words *words,
                        struct bounds bounds, struct tiling tiling, struct walk walk)
{
    if (!is_float(DTYPE)) {
        add_integers(&state->integers, words, has_squares(pass));
        return;
    }
    word largest = largest_magnitude(bounds);
    if (__builtin_expect(!__all_sync(ALL_LANES, is_all_finite(bounds)), false))
        largest = take_nonfinite(words, largest, tiling, walk.tile);
    add_floats(state->sums, state->squares, words, largest, has_squares(pass));
    if (needs_carrying(state->sums, SUM_GROWTH, walk)) {
        if (HAS_BINS)
            empty_bins(state->sums, state->squares, has_squares(pass));
        abacus_carry(state->sums, SUM_THREADS);
        if (has_squares(pass) && needs_carrying(state->squares, SHARE_GROWTH, walk))
            abacus_carry(state->squares, SUM_THREADS);
    }
}

DEVICE void leave_footprint(enum pass pass, const struct block_state *state, const word *scores,
                            struct bounds bounds, struct footprint *trail, uint32_t tile)
{
    struct footprint footprint = {};
    if (is_float(DTYPE) && !__all_sync(ALL_LANES, is_all_finite(bounds)))
        footprint.leads = 1 << FIRST_NAN;
#pragma unroll
    for (int i = 0; i < pass_searches(pass); i++)
        footprint.digests[i] =
            digest_of(lowest_tie_of(&state->searches[i], anyn_warp_max(scores[i])));
    if (pass_searches(pass) == 1) /* which may be on either side */
        footprint.digests[HIGH] = footprint.digests[LOW];
    if (this_lane() == 0)
        trail[(tile * pass_threads(pass) + threadIdx.x) / WARP_THREADS] = footprint;
}

DEVICE void stream_tiles(enum pass pass, struct block_state *state,
                         const struct reduce_launch *launch)
{
    struct tiling tiling = launch->tiling;
    unsigned threads = pass_threads(pass);
    enum padding padding = pass_searches(pass) != 0 ? PAD_WITH_FIRST : PAD_WITH_ZERO;
    for (struct walk walk = walk_start(tiling.tiles); walk.tile < tiling.tiles; walk_on(&walk)) {
        struct words words = load_words(launch, walk.tile, threads, padding);
        walk_claim(&walk, tiling.tiles, &launch->tally->tile_counter);
        if (has_sums(pass) || launch->lattice.words != 0)
            prefetch_words(launch, walk.next, threads);
        struct bounds bounds = bounds_of(&words);
        word scores[SIDES];
#pragma unroll
        for (int i = 0; i < pass_searches(pass); i++)
            scores[i] = search_add(&state->searches[i], &words, bounds, walk.tile);
        if (launch->trail)
            leave_footprint(pass, state, scores, bounds, launch->trail, walk.tile);
        /* The bounds of a tile padded for the search still hold: it only had one element more. */
        if (pass == PASS_STATS && __builtin_expect(!is_whole(tiling, walk.tile), false))
            pad_with_zeros(&words, tiling, walk.tile, threads);
        if (pass == PASS_STATS)
            pad_gaps(&words, launch, walk.tile, threads, PAD_WITH_ZERO);
        if (has_sums(pass))
            add_to_sums(pass, state, &words, bounds, tiling, walk);
    }
}

DEVICE void hand_on_sums(enum pass pass, const struct block_state *state, int64_t *totals)
{
    if (HAS_BINS) {
        __syncthreads();
        empty_bins(state->sums, state->squares, has_squares(pass));
    }
    if (is_float(DTYPE))
        hand_on_nonfinite(totals);
    else
        abacus_add_columns(state->sums, state->integers.sum, 2);
    if (!is_float(DTYPE) && has_squares(pass))
        abacus_add_columns(state->squares, state->integers.squares, 4);
    __syncthreads();
    abacus_drain(state->sums, SUM_THREADS, totals + TOTAL_LIMBS);
    if (has_squares(pass))
        abacus_drain(state->squares, SUM_THREADS, totals + TOTAL_LIMBS + sum_limbs(DTYPE));
}

DEVICE void hand_on_searches(enum pass pass, const struct block_state *state,
                             const struct reduce_launch *launch)
{
    bool needs_index = (launch->question.figures & NEEDS_INDEX) && launch->tiling.tiles != 0;
#pragma unroll
    for (int i = 0; i < pass_searches(pass); i++) {
        struct finding finding =
            search_finish(&state->searches[i], launch, pass_threads(pass), needs_index);
        if (threadIdx.x == 0)
            launch->outbox->blocks[blockIdx.x].searches[i] = finding;
    }
}

/* Thread i takes total i, and leaves a zero for the next launch. */
DEVICE int64_t take_total(struct tally *tally)
{
    return (int64_t)atomicExch((unsigned long long *)&tally->totals[threadIdx.x], 0);
}

/* Out of line, so that the rounding code does not weigh on the loop's registers. */
static __device__ __noinline__ void finish_searches(struct partial *partial, anyn_result *result)
{
    finish(DTYPE, NEEDS_LOW | NEEDS_HIGH, partial, result);
}

static __device__ __noinline__ void finish_sums(struct partial *partial, anyn_result *result)
{
    finish(DTYPE, pass_figures(PASS_SUM), partial, result);
}

static __device__ __noinline__ void finish_all(struct partial *partial, anyn_result *result)
{
    finish(DTYPE, ANYN_STATS, partial, result);
}

DEVICE void conclude_on_device(enum pass pass, const struct block_state *state,
                               const struct reduce_launch *launch)
{
    __shared__ struct partial partial;
    __shared__ anyn_result result;
    uint64_t count = element_count(launch->tiling);
    if (threadIdx.x == 0) {
        partial_start_scalars(&partial, launch->question);
        partial.count = count;
    }
#pragma unroll
    for (int i = 0; i < pass_searches(pass); i++) {
        const struct search *search = &state->searches[i];
        struct finding best = merge_findings(search, launch->outbox, i);
        if (threadIdx.x == 0 && count != 0)
            partial_add_score(DTYPE, &partial, search->side, search->nan_best, finding_score(best),
                              finding_index(best));
    }
    __syncthreads();
    if ((int)threadIdx.x < pass_totals(DTYPE, pass))
        partial_set_total(DTYPE, &partial, threadIdx.x, take_total(launch->tally), count);
    __syncthreads();
    if (threadIdx.x == 0) {
        (has_squares(pass) ? finish_all
         : has_sums(pass)  ? finish_sums
                           : finish_searches)(&partial, &result);
        result.device = launch->device;
        *launch->result = result;
    }
}

DEVICE void reduce(enum pass pass, const struct reduce_launch *launch)
{
    assume_block(pass_threads(pass));
    struct block_state state = start(pass, launch->question);
    stream_tiles(pass, &state, launch);
    if (has_sums(pass))
        hand_on_sums(pass, &state, launch->tally->totals);
    hand_on_searches(pass, &state, launch);

    /* A waiting host merges the searches itself, sooner than another block could. */
    bool host_finishes = launch->result == NULL;
    if ((host_finishes && !has_sums(pass)) || !anyn_last_block(&launch->tally->ticket))
        return;
    if (!host_finishes)
        conclude_on_device(pass, &state, launch);
    else if ((int)threadIdx.x < pass_totals(DTYPE, pass))
        launch->outbox->total_mail[threadIdx.x] = mail_wrap(take_total(launch->tally));
}

#define KERNEL(threads)                                                                            \
    extern "C" __global__ void __launch_bounds__(threads,                                          \
                                                 MULTIPROCESSOR_BYTES / THREAD_BYTES / (threads))

KERNEL(SEARCH_THREADS) reduce_extreme(const struct reduce_launch launch)
{
    reduce(PASS_EXTREME, &launch);
}

KERNEL(SEARCH_THREADS) reduce_extremes(const struct reduce_launch launch)
{
    reduce(PASS_EXTREMES, &launch);
}

KERNEL(SUM_THREADS) reduce_sum(const struct reduce_launch launch)
{
    reduce(PASS_SUM, &launch);
}

KERNEL(SUM_THREADS) reduce_moments(const struct reduce_launch launch)
{
    reduce(PASS_MOMENTS, &launch);
}

KERNEL(SUM_THREADS) reduce_stats(const struct reduce_launch launch)
{
    reduce(PASS_STATS, &launch);
}
