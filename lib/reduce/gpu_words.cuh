/* A thread's share of a tile as words, each of one or more packed elements of DTYPE. */
#ifndef ANYN_REDUCE_GPU_WORDS_CUH
#define ANYN_REDUCE_GPU_WORDS_CUH

#include "cuda/words.cuh"
#include "reduce/kernel.h"
#include "views/lattice.cuh"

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

/* Past the end it repeats earlier elements, which does for a search what PAD_WITH_FIRST does. */
DEVICE struct share load_lattice_share(uint64_t origin, struct lattice lattice, uint32_t first,
                                       unsigned threads)
{
    struct share share;
    load_lattice(share.vectors, THREAD_VECTORS, (const char *)origin, lattice, DTYPE_BYTES, first,
                 threads, lattice.words - 1);
    return share;
}

/* Of this thread's word `i`, from the origin. */
DEVICE uint64_t word_offset(uint32_t tile, unsigned threads, unsigned i)
{
    return vector_offset(tile, threads, i / VECTOR_WORDS) + i % VECTOR_WORDS * sizeof(word);
}

DEVICE void pad_lattice_with_zeros(struct words *words, struct lattice lattice, uint32_t tile,
                                   unsigned threads)
{
    int32_t left = (int32_t)(lattice.words - word_offset(tile, threads, 0) / sizeof(word));
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++)
        if (i / VECTOR_WORDS * VECTOR_WORDS * (int)threads + i % VECTOR_WORDS >= left)
            words->at[i] = 0;
}

DEVICE struct share load_ragged_share(struct tiling tiling, uint32_t tile, unsigned threads,
                                      enum padding padding)
{
    return load_padded_share(tiling, tile, threads,
                             padding == PAD_WITH_FIRST ? repeated(DTYPE, first_element(tiling))
                                                       : 0);
}

DEVICE void prefetch_words(const struct reduce_launch *launch, uint32_t tile, unsigned threads)
{
    uint32_t first = (tile * threads + threadIdx.x) * SHARE_WORDS;
    if (launch->lattice.words == 0)
        prefetch_share(launch->tiling, tile, threads);
    else if (is_whole(launch->tiling, tile))
        prefetch_line((uint64_t)word_address((const char *)launch->tiling.origin, launch->lattice,
                                             DTYPE_BYTES, first));
}

/* Each bool comes out as 0 or 1. */
DEVICE struct words words_of(struct share share)
{
    struct words words;
    memcpy(&words, &share, sizeof words);
#pragma unroll
    for (int i = 0; DTYPE == ANYN_BOOL && i < SHARE_WORDS; i++) {
        uint32_t ones = (uint32_t)signs_of(DTYPE, nonzeros(DTYPE, words.at[i])) >> 7;
        asm volatile(""
                     : "+r"(ones)); /* or the compiler keeps the halfway values too, and spills */
        words.at[i] = ones;
    }
    return words;
}

DEVICE struct words load_words(const struct reduce_launch *launch, uint32_t tile, unsigned threads,
                               enum padding padding)
{
    struct tiling tiling = launch->tiling;
    struct lattice lattice = launch->lattice;
    struct words words =
        words_of(__builtin_expect(is_whole(tiling, tile) & (lattice.words == 0), true)
                     ? load_whole_share(tiling, tile, threads)
                 : lattice.words == 0
                     ? load_ragged_share(tiling, tile, threads, padding)
                     : load_lattice_share(tiling.origin, lattice,
                                          (uint32_t)(word_offset(tile, threads, 0) / sizeof(word)),
                                          threads));
    if (padding == PAD_WITH_ZERO &&
        __builtin_expect(lattice.words != 0 && !is_whole(tiling, tile), false))
        pad_lattice_with_zeros(&words, lattice, tile, threads);
    return words;
}

/* For a tile that is not whole, and was loaded with PAD_WITH_FIRST. */
DEVICE void pad_with_zeros(struct words *words, const struct reduce_launch *launch, uint32_t tile,
                           unsigned threads)
{
    if (launch->lattice.words != 0)
        pad_lattice_with_zeros(words, launch->lattice, tile, threads);
    else
        *words = words_of(load_ragged_share(launch->tiling, tile, threads, PAD_WITH_ZERO));
}

/* The array index of an element of one of this thread's words. Padding before the array gets 0. */
DEVICE uint64_t index_of(struct tiling tiling, uint32_t tile, unsigned threads, unsigned word_index,
                         unsigned element)
{
    uint64_t offset = word_offset(tile, threads, word_index) + element * DTYPE_BYTES;
    return (max_u64(offset, tiling.begin) - tiling.begin) / DTYPE_BYTES;
}

#endif
