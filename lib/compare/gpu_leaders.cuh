/* The largest errors. The loop keeps only a thread's best score and the span where that first came.
 * The last block reads the winning span again, to find the pair. */
#ifndef ANYN_COMPARE_GPU_LEADERS_CUH
#define ANYN_COMPARE_GPU_LEADERS_CUH

#include "compare/gpu_pairs.cuh"

struct best {
    uint128 score;
    uint32_t span;
};

/* A thread's spans come in order, so a tie loses. */
DEVICE void offer(struct best *best, uint128 score, uint32_t span)
{
    if (score > best->score) {
        best->score = score;
        best->span = span;
    }
}

DEVICE struct best best_of_block(struct best best)
{
    uint64_t high = anyn_block_max((uint64_t)(best.score >> 64));
    uint64_t low = anyn_block_max(best.score >> 64 == high ? (uint64_t)best.score : 0);
    uint128 score = (uint128)high << 64 | low;
    struct best of_block = {score, anyn_block_min(best.score == score ? best.span : UINT32_MAX)};
    return of_block;
}

DEVICE void hand_on_leader(struct leaders *leaders, int error, struct best best)
{
    best = best_of_block(best);
    struct leader leader = {(uint64_t)(best.score >> 64), (uint64_t)best.score, best.span};
    if (threadIdx.x == 0)
        leaders->of[blockIdx.x][error] = leader;
}

DEVICE struct best best_of_grid(const struct leaders *leaders, int error)
{
    struct best best = {0, 0};
    ROLLED
    for (unsigned block = threadIdx.x; block < gridDim.x; block += COMPARE_THREADS) {
        const struct leader *leader = &leaders->of[block][error];
        struct best theirs = {(uint128)__ldcg(&leader->high) << 64 | __ldcg(&leader->low),
                              (uint32_t)__ldcg(&leader->span)};
        if (theirs.score > best.score || (theirs.score == best.score && theirs.span < best.span))
            best = theirs;
    }
    return best_of_block(best);
}

/* Writes `*worst` if any pair has this error. */
DEVICE void find_worst(struct witness *worst, const struct compare_launch *launch, enum error error)
{
    struct best best = best_of_grid(launch->leaders, error);
    struct witness found = no_witness();
    ROLLED
    for (unsigned i = threadIdx.x; best.score != 0 && i < SPAN_PAIRS; i += COMPARE_THREADS) {
        uint64_t offset = span_offset(launch, best.span) + i;
        if (offset >= launch->count)
            continue;
        struct witness pair = load_pair(launch, offset);
        struct verdict verdict = judge_pair(launch, pair);
        if (verdict.is_finite &&
            score_of(error, verdict.gap, compares_integers(launch)) == best.score)
            found = earlier(found, pair);
    }
    if (anyn_block_min(found.index) == found.index && found.index != ANYN_NO_INDEX)
        *worst = found;
}

#endif
