/* The bare count of a span's unequal pairs. Each function returns this lane's part. */
#ifndef ANYN_COMPARE_GPU_COUNT_CUH
#define ANYN_COMPARE_GPU_COUNT_CUH

#include "compare/gpu_shares.cuh"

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
    ROLLED
    for (unsigned i = this_lane(); i < SPAN_PAIRS && !is_past_end(launch, start);
         i += WARP_THREADS) {
        if (start + i >= launch->count)
            continue;
        struct witness pair = load_pair(launch, start + i);
        unequal += judge_pair(launch, pair).is_unequal;
    }
    return unequal;
}

DEVICE unsigned count_span(const struct compare_launch *launch, uint64_t offset)
{
    struct share share;
    bool is_loaded = is_loadable(launch, offset);
    if (is_loaded)
        load_share(&share, launch, offset);
    return is_loaded && widen_share(&share, launch) ? count_share(launch, &share)
                                                    : count_singly(launch, offset);
}

#endif
