/* Min and max, with their indices. The loop keeps only a thread's best score and the tile where it
 * first came; the few threads that hold the block's best read that tile again to find the element.
 */
#ifndef ANYN_REDUCE_GPU_SEARCH_CUH
#define ANYN_REDUCE_GPU_SEARCH_CUH

#include "anyn/block.h"
#include "reduce/gpu_bounds.cuh"
#include "reduce/kernel.h"

enum { CAME_AGAIN = 1 << 30 };

struct search {
    enum side side;
    bool nan_best;
    word best;
    uint32_t tile; /* with CAME_AGAIN, if a later one had a tie */
    uint32_t bar;  /* for f64: the lowest top of a score that could tie with the warp's best */
};

DEVICE struct search search_start(enum side side, bool nan_best)
{
    struct search search = {side, nan_best, 0, blockIdx.x, 0};
    return search;
}

/* key_of and side_key, for every element of a word at once. */
DEVICE word packed_keys(word packed, enum side side)
{
    word flips = is_float(DTYPE) ? spread_signs(packed) : 0;
    if (is_float(DTYPE) || is_signed_integer(DTYPE))
        flips |= (word)repeated(DTYPE, sign_bit(DTYPE));
    return packed ^ flips ^ (side == LOW ? ~(word)0 : 0);
}

/* The largest of many packed unsigned elements of up to 32 bits, each plus a wrapping addend.
 * Hopper does a 16-bit pair in one instruction. It has none for bytes, but a pair's high bytes
 * decide its order. */
DEVICE uint32_t packed_max(uint32_t best, uint32_t packed, uint32_t addend)
{
    if (WORD_ELEMENTS == 1)
        return __viaddmax_u32(packed, addend, best);
    if (WORD_ELEMENTS == 2)
        return __viaddmax_u16x2(packed, addend * 0x00010001, best);
    best = __viaddmax_u16x2(packed, addend * 0x01000100, best);
    return __viaddmax_u16x2(packed << 8, addend * 0x01000100, best);
}

/* The one element that a run of packed_max, started from zero, comes to. */
DEVICE uint32_t unpack_max(uint32_t best)
{
    return WORD_ELEMENTS == 1 ? best
                              : max(best >> 16, best & 0xffff) >> (WORD_ELEMENTS == 4 ? 8 : 0);
}

DEVICE word lowest_tie_of(const struct search *search, word score)
{
    return (word)lowest_tie(DTYPE, search->nan_best, score);
}

DEVICE word score_of(const struct search *search, word element)
{
    return element_of(
        packed_keys(element, search->side) + (word)score_rotation(DTYPE, search->nan_best), 0);
}

DEVICE word best_score(const struct search *search, const word *words, int count)
{
    word rotation = (word)score_rotation(DTYPE, search->nan_best);
    word best = 0;
#pragma unroll
    for (int i = 0; i < count; i++) {
        word keys = packed_keys(words[i], search->side);
        best = DTYPE_BYTES == 8 ? max_u64(best, keys + rotation) : packed_max(best, keys, rotation);
    }
    return DTYPE_BYTES == 8 ? best : unpack_max(best);
}

/* The top of the share's best element. The bounds settle it unless there may be a NaN. */
DEVICE uint32_t winning_top(const struct search *search, const struct words *words,
                            struct bounds bounds)
{
    if (__builtin_expect(is_all_finite(bounds), true))
        return extreme_top(bounds, search->side);
    if (!search->nan_best)
        return extreme_number_top(words, bounds, search->side);
    word largest = largest_magnitude(bounds);
    return is_nan(DTYPE, largest) ? top_of_element(largest) : extreme_top(bounds, search->side);
}

/* An f64's low half is sought only while its top comes near the warp's best, which soon is rare. */
DEVICE word f64_score(struct search *search, const struct words *words, struct bounds bounds,
                      uint32_t top)
{
    enum { NEAR = 2 }; /* a carry from the low half, and the step from +0 to -0 */
    const bool may_be_nan = search->nan_best && !is_all_finite(bounds);
    word score = score_of(search, element_with_top(top));
    if (__all_sync(ALL_LANES, top_word(score) < search->bar && !may_be_nan))
        return score;
    word element = extreme_element(words, top, search->side);
    /* An infinity has the same top as some NaNs. */
    bool is_in_doubt =
        may_be_nan || (is_nan(DTYPE, element) && !is_nan(DTYPE, element_with_top(top)));
    score = is_in_doubt ? best_score(search, words->at, SHARE_WORDS) : score_of(search, element);
    search->bar = max(search->bar + NEAR, anyn_warp_max(top_word(score))) - NEAR;
    return score;
}

/* Returns the share's best score; or, if that is no match for the warp's best, one like it. */
DEVICE word search_add(struct search *search, const struct words *words, struct bounds bounds,
                       uint32_t tile)
{
    uint32_t top = winning_top(search, words, bounds);
    word score = DTYPE == ANYN_F64 ? f64_score(search, words, bounds, top)
                                   : score_of(search, extreme_element(words, top, search->side));
    if (lowest_tie_of(search, score) > search->best)
        search->tile = tile;
    else if (score >= lowest_tie_of(search, search->best))
        search->tile |= CAME_AGAIN;
    search->best = score > search->best ? score : search->best;
    return score;
}

/* The index of this thread's first element that scores `wanted` or more. Notes if it has
 * others. */
DEVICE uint64_t search_locate(const struct search *search, word wanted, bool *has_others,
                              const struct reduce_launch *launch, unsigned threads)
{
    uint32_t tile = search->tile & ~CAME_AGAIN;
    struct words words = load_words(launch, tile, threads, PAD_WITH_FIRST);
    word winner = 0;
    unsigned word_index = 0;
    unsigned element = 0;
    unsigned hits = 0; /* in the words, and then in the winner */
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        if (best_score(search, &words.at[i], 1) >= wanted) {
            winner = words.at[i];
            word_index = i;
            hits++;
        }
    }
#pragma unroll
    for (int i = WORD_ELEMENTS - 1; i >= 0; i--) {
        if (score_of(search, element_of(winner, i)) >= wanted) {
            element = i;
            hits++;
        }
    }
    *has_others = hits > 2 || tile != search->tile;
    return index_of(launch->tiling, tile, threads, word_index, element);
}

/* The block's finding, in every thread. */
DEVICE struct finding search_finish(const struct search *search, const struct reduce_launch *launch,
                                    unsigned threads, bool needs_index)
{
    word best = anyn_block_max(search->best);
    if (!needs_index)
        return finding_of(best, 0, false);
    word wanted = lowest_tie_of(search, best);
    bool has_best = search->best >= wanted;
    bool has_ties = false;
    uint64_t index = anyn_block_min(
        has_best ? search_locate(search, wanted, &has_ties, launch, threads) : ANYN_NO_INDEX);
    if (launch->trail)
        has_ties = __syncthreads_count(has_best) > 1 || __syncthreads_or(has_ties);
    return finding_of(best, index, has_ties);
}

/* The grid's finding from its blocks', in every thread. */
DEVICE struct finding merge_findings(const struct search *search, const struct outbox *outbox,
                                     int which)
{
    word best = 0;
    uint64_t index = ANYN_NO_INDEX;
#pragma unroll 1
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
        best = max_u64(best, finding_score(outbox->blocks[block].searches[which]));
    best = anyn_block_max(best);
#pragma unroll 1
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
        struct finding finding = outbox->blocks[block].searches[which];
        if (finding_score(finding) >= lowest_tie_of(search, best))
            index = min_u64(index, finding_index(finding));
    }
    return finding_of(best, anyn_block_min(index), false);
}

#endif
