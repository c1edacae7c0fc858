/* Takes the NaNs and infinities out of a sum's way, and counts them. */
#ifndef ANYN_REDUCE_GPU_NONFINITE_CUH
#define ANYN_REDUCE_GPU_NONFINITE_CUH

#include "reduce/gpu_bounds.cuh"

/* A warp's part of the first totals, which its first lane keeps. */
__shared__ uint64_t nonfinite_totals[SUM_THREADS / WARP_THREADS][TOTAL_LIMBS];

DEVICE uint64_t *warp_totals(void)
{
    return nonfinite_totals[threadIdx.x / WARP_THREADS];
}

DEVICE void nonfinite_start(void)
{
#pragma unroll
    for (int i = 0; this_lane() == 0 && i < TOTAL_LIMBS; i++)
        warp_totals()[i] = 0;
}

DEVICE void locate_first_nan(const struct words *words, struct tiling tiling, uint32_t tile)
{
    word signs = 0;
    unsigned at = 0;
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        word nans = signs_of(DTYPE, magnitudes_from(DTYPE, words->at[i], lowest_nan(DTYPE)));
        at = nans != 0 ? i : at;
        signs = nans != 0 ? nans : signs;
    }
    uint64_t index = index_of(tiling, tile, SUM_THREADS, at, first_sign(signs));
    uint64_t from_end = anyn_warp_max(signs != 0 ? element_count(tiling) - index : 0);
    if (this_lane() == 0)
        warp_totals()[TOTAL_FIRST_NAN] = from_end;
}

/* A mask of the elements that are NaNs, or of more than this magnitude. */
DEVICE word mask_above(word packed, word limit)
{
    if (DTYPE == ANYN_F64)
        return fabs(f64_from_bits(packed)) <= f64_from_bits(limit) ? 0 : ~(word)0;
    if (DTYPE == ANYN_F32)
        return fabsf(f32_from_bits((uint32_t)packed)) <= f32_from_bits((uint32_t)limit) ? 0 : ~0U;
#if __CUDA_ARCH__ >= 900 && DTYPE_BYTES == 2
    uint32_t mask;
    if (DTYPE == ANYN_F16)
        asm("{abs.f16x2 %0, %1; set.gtu.u32.f16x2 %0, %0, %2;}"
            : "=&r"(mask)
            : "r"(packed), "r"(limit * 0x10001));
    else
        asm("{abs.bf16x2 %0, %1; set.gtu.u32.bf16x2 %0, %0, %2;}"
            : "=&r"(mask)
            : "r"(packed), "r"(limit * 0x10001));
    return mask;
#else
    return spread_signs((word)magnitudes_from(DTYPE, packed, limit + 1));
#endif
}

/* Puts zeros in place of the NaNs; or else, once there are none, of the infinities. Those differ
 * only in their signs, so the sum of their bytes tells how many are negative. Counting is by dot
 * products, since population counts are far slower. */
DEVICE void take_one_kind(struct words *words, bool takes_nans)
{
    const word limit = (takes_nans ? lowest_nan(DTYPE) : lowest_nonfinite(DTYPE)) - 1;
    const uint32_t top_bytes = top_word((word)repeated(DTYPE, sign_bit(DTYPE) >> 7));
    const uint32_t infinity = lowest_nonfinite(DTYPE) >> (ELEMENT_BITS - TOP_BITS);
    uint32_t taken = 0, bytes = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        word mask = mask_above(words->at[i], limit);
        taken = dot(ANYN_U8, top_word(mask), top_bytes, taken);
        bytes = dot(ANYN_U8, top_word(mask), top_word(words->at[i]), bytes);
        words->at[i] &= ~mask;
    }
    taken = anyn_warp_sum(taken) / 0xff;
    bytes = anyn_warp_sum(bytes) / 0xff;
    uint32_t negative = (bytes - taken * dot(ANYN_U8, infinity, BYTE_ONES, 0)) / 0x80;
    if (this_lane() == 0 && takes_nans) {
        warp_totals()[TOTAL_NANS] += taken;
    } else if (this_lane() == 0) {
        warp_totals()[TOTAL_LOW_INFS] += negative;
        warp_totals()[TOTAL_HIGH_INFS] += taken - negative;
    }
}

/* Returns the largest magnitude that is left. */
DEVICE word take_nonfinite(struct words *words, word largest, struct tiling tiling, uint32_t tile)
{
    /* The top of an f64 does not tell a NaN from an infinity. */
    bool takes_nans = DTYPE == ANYN_F64 || __any_sync(ALL_LANES, is_nan(DTYPE, largest));
    if (takes_nans && __any_sync(ALL_LANES, this_lane() == 0 && warp_totals()[TOTAL_NANS] == 0))
        locate_first_nan(words, tiling, tile);
    ROLLED
    do {
        take_one_kind(words, takes_nans);
        largest = largest_magnitude(bounds_of(words));
        takes_nans = false;
    } while (__any_sync(ALL_LANES, largest >= lowest_nonfinite(DTYPE)));
    return largest;
}

DEVICE void hand_on_nonfinite(int64_t *totals)
{
    __syncwarp();
    uint64_t part = this_lane() < TOTAL_LIMBS ? warp_totals()[this_lane()] : 0;
    unsigned long long *total = (unsigned long long *)&totals[this_lane()];
    if (part != 0)
        this_lane() == TOTAL_FIRST_NAN ? atomicMax(total, part) : atomicAdd(total, part);
}

#endif
