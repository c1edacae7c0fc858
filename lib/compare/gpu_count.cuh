/* The bare count of a span's unequal pairs. Each function returns this lane's part. */
#ifndef ANYN_COMPARE_GPU_COUNT_CUH
#define ANYN_COMPARE_GPU_COUNT_CUH

#include "compare/gpu_shares.cuh"
#include "compare/gpu_values.cuh"

DEVICE unsigned count_share(const struct compare_launch *launch, const struct share *share)
{
    unsigned unequal = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        unequal += count_signs(
            (word)unequal_signs(DTYPE, launch->terms.rule.flags, share->a[i], share->b[i]));
    return unequal;
}

DEVICE unsigned count_wide_share(const struct compare_launch *launch, struct share *share)
{
    unsigned unequal = 0;
    ROLLED
    for (int i = 0; i < SHARE_PAIRS; i++)
        unequal += judge_next(share, &launch->terms.rule).is_unequal;
    return unequal;
}

DEVICE unsigned count_span(const struct compare_launch *launch, uint32_t span)
{
    struct share share;
    uint64_t offset = span_offset(launch, span);
    if (is_past_end(launch, offset))
        return 0;
    blank_share(&share, load_share(&share, launch, offset), launch, span);
    return widen_share(&share, launch) ? count_wide_share(launch, &share)
                                       : count_share(launch, &share);
}

#endif
