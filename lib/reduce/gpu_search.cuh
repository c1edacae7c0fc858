/* Min and max, with their indices. The loop keeps only a thread's best score and the tile where it
 * first came; the few threads that hold the block's best read that tile again to find the element. */
#ifndef ANYN_REDUCE_GPU_SEARCH_CUH
#define ANYN_REDUCE_GPU_SEARCH_CUH

#include "anyn/block.h"
#include "reduce/gpu_words.cuh"
#include "reduce/kernel.h"

struct search {
    enum side side;
    bool nan_best;
    word best;
    uint32_t tile;
};

DEVICE struct search search_start(enum side side, bool nan_best)
{
    struct search search = {side, nan_best, 0, blockIdx.x};
    return search;
}

/* key_of and side_key, for every element of a word at once. */
DEVICE word packed_keys(word packed, enum side side)
{
    word flips = is_float(DTYPE) ? spread_signs(packed) : 0;
    if (is_float(DTYPE) || is_signed_integer(DTYPE))
        flips |= (word)repeated(sign_bit(DTYPE));
    return packed ^ flips ^ (side == LOW ? ~(word)0 : 0);
}

/* The highest score that shares a first index with this one, as the two zeros do, and winning NaNs. */
DEVICE word tie_score(const struct search *search, word score)
{
    word rotation = (word)score_rotation(DTYPE, search->nan_best);
    word all = (word)all_bits(DTYPE);
    if (!is_float(DTYPE))
        return score;
    if (search->nan_best && score > all - 2 * (word)nans_of_one_sign(DTYPE))
        return all;
    return score + (score == (((word)sign_bit(DTYPE) - 1 + rotation) & all));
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

DEVICE void search_add(struct search *search, const struct words *words, uint32_t tile)
{
    word score = best_score(search, words->at, SHARE_WORDS);
    if (score > tie_score(search, search->best))
        search->tile = tile;
    search->best = score > search->best ? score : search->best;
}

/* The index of this thread's first element that ties with its best. */
DEVICE uint64_t search_locate(const struct search *search, struct tiling tiling, unsigned threads)
{
    struct words words = load_words(tiling, search->tile, threads, PAD_WITH_FIRST);
    word wanted = tie_score(search, search->best);
    word winner = 0;
    unsigned word_index = 0;
    unsigned element = 0;
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        if (tie_score(search, best_score(search, &words.at[i], 1)) == wanted) {
            winner = words.at[i];
            word_index = i;
        }
    }
#pragma unroll
    for (int i = WORD_ELEMENTS - 1; i >= 0; i--) {
        word alone = (word)repeated(element_of(winner, i));
        if (tie_score(search, best_score(search, &alone, 1)) == wanted)
            element = i;
    }
    return index_of(tiling, search->tile, threads, word_index, element);
}

/* The block's finding, in every thread. */
DEVICE struct finding search_finish(const struct search *search, struct tiling tiling, unsigned threads, bool needs_index)
{
    word best = anyn_block_max(search->best);
    if (!needs_index)
        return finding_of(best, 0);
    bool ties = tie_score(search, search->best) == tie_score(search, best);
    return finding_of(best, anyn_block_min(ties ? search_locate(search, tiling, threads) : ANYN_NO_INDEX));
}

/* The grid's finding from its blocks', one in each thread that `has_one`. */
DEVICE struct finding merge_findings(const struct search *search, struct finding finding, bool has_one)
{
    word score = has_one ? (word)finding_score(finding) : 0;
    word best = anyn_block_max(score);
    bool ties = has_one && tie_score(search, score) == tie_score(search, best);
    return finding_of(best, anyn_block_min(ties ? finding_index(finding) : ANYN_NO_INDEX));
}

#endif
