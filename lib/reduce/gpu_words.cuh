/* A thread's share of a tile as words, each of one or more packed elements of DTYPE. */
#ifndef ANYN_REDUCE_GPU_WORDS_CUH
#define ANYN_REDUCE_GPU_WORDS_CUH

#include "cuda/words.cuh"
#include "reduce/kernel.h"

#define THREAD_BYTES SHARE_BYTES
#include "cuda/tiles.cuh"

enum {
    VECTOR_WORDS = VECTOR_BYTES / sizeof(word),
    SHARE_WORDS = THREAD_BYTES / sizeof(word),
    SHARE_ELEMENTS = THREAD_BYTES / DTYPE_BYTES
};

struct words {
    word at[SHARE_WORDS];
};

DEVICE uint64_t first_element(struct tiling tiling)
{
    uint64_t bits = 0;
#pragma unroll
    for (int i = 0; i < DTYPE_BYTES; i++)
        bits |= (uint64_t)__ldg((const uint8_t *)(tiling.origin + tiling.begin) + i) << 8 * i;
    return bits;
}

/* What fills a tile beyond the array's ends. Zeros change no sum, and copies of the first element
 * change neither an extreme nor its first index. */
enum padding { PAD_WITH_ZERO, PAD_WITH_FIRST };

/* Each bool comes out as 0 or 1. */
DEVICE struct words load_words(struct tiling tiling, uint32_t tile, unsigned threads,
                               enum padding padding)
{
    struct share share =
        __builtin_expect(is_whole(tiling, tile), true)
            ? load_whole_share(tiling, tile, threads)
            : load_padded_share(tiling, tile, threads,
                                padding == PAD_WITH_FIRST ? repeated(DTYPE, first_element(tiling))
                                                          : 0);
    struct words words;
    memcpy(&words, &share, sizeof words);
#pragma unroll
    for (int i = 0; DTYPE == ANYN_BOOL && i < SHARE_WORDS; i++)
        words.at[i] = signs_of(DTYPE, nonzeros(DTYPE, words.at[i])) >> 7;
    return words;
}

/* The array index of an element of one of this thread's words. Padding before the array gets 0. */
DEVICE uint64_t index_of(struct tiling tiling, uint32_t tile, unsigned threads, unsigned word_index,
                         unsigned element)
{
    uint64_t offset = vector_offset(tile, threads, word_index / VECTOR_WORDS) +
                      word_index % VECTOR_WORDS * sizeof(word) + element * DTYPE_BYTES;
    return (max_u64(offset, tiling.begin) - tiling.begin) / DTYPE_BYTES;
}

#endif
