/* The largest errors. The loop keeps only a thread's best score and the span where that first came.
 * The last block reads the winning span again, to find the pair. */
#ifndef ANYN_COMPARE_GPU_LEADERS_CUH
#define ANYN_COMPARE_GPU_LEADERS_CUH

#include "compare/gpu_pairs.cuh"

/* An f32 can be more than 2^64 steps from an integer. */
#if DTYPE_BYTES == 8 || defined(MIXED)
typedef uint128 score;
#else
typedef uint64_t score;
#endif

struct best {
    score value;
    uint32_t span;
};

/* A thread's spans come in order, so a tie loses. */
DEVICE void offer(struct best *best, uint128 value, uint32_t span)
{
    if ((score)value > best->value) {
        best->value = (score)value;
        best->span = span;
    }
}

DEVICE score highest_in_warp(uint128 own)
{
    uint64_t high = sizeof(score) > 8 ? anyn_warp_max((uint64_t)(own >> 64)) : 0;
    uint64_t low = anyn_warp_max(own >> 64 == high ? (uint64_t)own : 0);
    return (score)((uint128)high << 64 | low);
}

DEVICE struct best best_of_warp(struct best best)
{
    score value = highest_in_warp(best.value);
    struct best of_warp = {value, anyn_warp_min(best.value == value ? best.span : UINT32_MAX)};
    return of_warp;
}

/* The first warps take an error each. */
DEVICE void hand_on_leaders(struct leaders *leaders, const struct best *bests)
{
    __shared__ struct best of_warps[ERRORS][TILE_SPANS];
    unsigned warp = threadIdx.x / WARP_THREADS;
#pragma unroll
    for (int error = 0; error < ERRORS; error++) {
        struct best best = best_of_warp(bests[error]);
        if (this_lane() == 0)
            of_warps[error][warp] = best;
    }
    __syncthreads();
    if (warp >= ERRORS)
        return;
    struct best best = best_of_warp(of_warps[warp][this_lane() % TILE_SPANS]);
    struct leader leader = {(uint64_t)((uint128)best.value >> 64), (uint64_t)best.value, best.span};
    if (this_lane() == 0)
        leaders->of[blockIdx.x][warp] = leader;
}

/* By one warp. */
DEVICE struct best best_of_grid(const struct leaders *leaders, int error)
{
    struct best best = {0, 0};
#pragma unroll 4
    for (unsigned block = this_lane(); block < gridDim.x; block += WARP_THREADS) {
        const struct leader *leader = &leaders->of[block][error];
        struct best theirs = {(score)((uint128)__ldcg(&leader->high) << 64 | __ldcg(&leader->low)),
                              (uint32_t)__ldcg(&leader->span)};
        if (theirs.value > best.value || (theirs.value == best.value && theirs.span < best.span))
            best = theirs;
    }
    return best_of_warp(best);
}

/* Lowers `*position` to that of the span's first pair with this score. */
DEVICE void locate(unsigned *position, const struct compare_launch *launch, enum error error,
                   struct best best)
{
    bool is_found = best.value == 0;
    ROLLED
    for (unsigned i = threadIdx.x; !__syncthreads_or(is_found) && i < SPAN_PAIRS;
         i += COMPARE_THREADS) {
        uint64_t offset = span_offset(launch, best.span) + i;
        if (has_pair_at(launch, offset)) {
            struct verdict verdict = judge_pair(launch, load_pair(launch, offset));
            is_found = verdict.is_finite && score_in(error, verdict.gap) == best.value;
        }
        if (is_found)
            atomicMin(position, i);
    }
}

DEVICE void find_worst(struct witness *worst, const struct compare_launch *launch)
{
    __shared__ struct best bests[ERRORS];
    __shared__ unsigned positions[ERRORS];
    unsigned warp = threadIdx.x / WARP_THREADS;
    if (warp < ERRORS) {
        struct best best = best_of_grid(launch->leaders, warp);
        prefetch_span(launch, best.span);
        if (this_lane() == 0) {
            bests[warp] = best;
            positions[warp] = SPAN_PAIRS;
        }
    }
    __syncthreads();
    ROLLED
    for (int error = 0; error < ERRORS; error++)
        locate(&positions[error], launch, (enum error)error, bests[error]);
    if (threadIdx.x < ERRORS) {
        uint64_t offset = span_offset(launch, bests[threadIdx.x].span) + positions[threadIdx.x];
        worst[threadIdx.x] =
            bests[threadIdx.x].value != 0 ? load_pair(launch, offset) : no_witness();
    }
}

#endif
