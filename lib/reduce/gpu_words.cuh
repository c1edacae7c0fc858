/* A thread's share of a tile as words, each of one or more packed elements of DTYPE. */
#ifndef ANYN_REDUCE_GPU_WORDS_CUH
#define ANYN_REDUCE_GPU_WORDS_CUH

#include "cuda/words.cuh"
#include "reduce/kernel.h"
#include "views/lattice.cuh"
#include "views/stencil.cuh"

#define THREAD_BYTES SHARE_BYTES
#include "cuda/tiles.cuh"

enum {
    VECTOR_WORDS = VECTOR_BYTES / sizeof(word),
    SHARE_WORDS = THREAD_BYTES / sizeof(word),
    SHARE_ELEMENTS = THREAD_BYTES / DTYPE_BYTES,
    SEARCH_THREADS = SEARCH_TILE_BYTES / THREAD_BYTES,
    SUM_THREADS = SUM_TILE_BYTES / THREAD_BYTES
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

/* What fills a tile beyond the array's ends, and a stencil's gaps. Zeros change no sum, and copies
 * of the first element change neither an extreme nor its first index. */
enum padding { PAD_WITH_ZERO, PAD_WITH_FIRST };

/* Of this thread's word `i`, from the origin. */
DEVICE uint64_t word_offset(uint32_t tile, unsigned threads, unsigned i)
{
    return vector_offset(tile, threads, i / VECTOR_WORDS) + i % VECTOR_WORDS * sizeof(word);
}

/* A mask of a word's first bytes. A word of 8 is never cut. */
DEVICE word first_bytes(int count)
{
    return (word)(int32_t)__funnelshift_lc(UINT32_MAX, 0, 8 * max(count, 0));
}

/* Replaces any other padding. Only a thread's first vector can start before the array. */
DEVICE void pad_with_zeros(struct words *words, struct tiling tiling, uint32_t tile,
                           unsigned threads)
{
    uint64_t first = word_offset(tile, threads, 0);
    int from = tile == 0 ? (int)tiling.begin - (int)first : 0;
    int to = (int)min((long long)(tiling.end - first), (long long)threads * THREAD_BYTES);
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        int at =
            i / VECTOR_WORDS * (int)threads * VECTOR_BYTES + i % VECTOR_WORDS * (int)sizeof(word);
        words->at[i] &= first_bytes(to - at) & ~(i < VECTOR_WORDS ? first_bytes(from - at) : 0);
    }
}

DEVICE void pad_gaps(struct words *words, const struct reduce_launch *launch, uint32_t tile,
                     unsigned threads, enum padding padding)
{
    struct stencil stencil = launch->stencil;
    if (!reads_stencils(DTYPE) || __builtin_expect(stencil.pitch == 0, true))
        return;
    uint64_t first = padding == PAD_WITH_FIRST ? first_element(launch->tiling) : 0;
    uint32_t blank = (uint32_t)repeated(DTYPE, DTYPE == ANYN_BOOL ? first != 0 : first);
    uint32_t early = stencil.pitch - stencil_phase(stencil, (uint32_t)launch->tiling.begin);
    uint32_t phase = stencil_phase(stencil, (uint32_t)word_offset(tile, threads, 0) + early);
    uint32_t step = stencil_phase(stencil, threads * VECTOR_BYTES);
    struct share share;
    memcpy(&share, words, sizeof share);
#pragma unroll
    for (int i = 0; i < THREAD_VECTORS; i++) {
        share.vectors[i] = blank_gaps(share.vectors[i], stencil, phase, blank);
        phase = phase_after(stencil, phase, step);
    }
    memcpy(words, &share, sizeof share);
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
    for (int i = 0; DTYPE == ANYN_BOOL && i < SHARE_WORDS; i++)
        words.at[i] = signs_of(DTYPE, nonzeros(DTYPE, words.at[i])) >> 7;
    return words;
}

DEVICE struct share load_share(struct tiling tiling, struct lattice lattice, uint32_t tile,
                               unsigned threads, enum padding padding)
{
    if (__builtin_expect(is_whole(tiling, tile) & (lattice.words == 0), true))
        return load_whole_share(tiling, tile, threads);
    if (lattice.words == 0)
        return load_padded_share(tiling, tile, threads,
                                 padding == PAD_WITH_FIRST ? repeated(DTYPE, first_element(tiling))
                                                           : 0);
    /* Past its end a lattice repeats earlier elements, which serves a search as well. */
    struct share share;
    load_lattice(share.vectors, THREAD_VECTORS, (const char *)tiling.origin, lattice, DTYPE_BYTES,
                 (uint32_t)(word_offset(tile, threads, 0) / sizeof(word)), threads,
                 lattice.words - 1);
    return share;
}

DEVICE struct words load_words(const struct reduce_launch *launch, uint32_t tile, unsigned threads,
                               enum padding padding)
{
    struct tiling tiling = launch->tiling;
    struct words words = words_of(load_share(tiling, launch->lattice, tile, threads, padding));
    if (padding == PAD_WITH_ZERO &&
        __builtin_expect(launch->lattice.words != 0 && !is_whole(tiling, tile), false))
        pad_with_zeros(&words, tiling, tile, threads);
    pad_gaps(&words, launch, tile, threads, padding);
    return words;
}

DEVICE uint64_t element_count(struct tiling tiling)
{
    return (tiling.end - tiling.begin) / DTYPE_BYTES;
}

/* The array index of an element of one of this thread's words. Padding before the array gets 0. */
DEVICE uint64_t index_of(struct tiling tiling, uint32_t tile, unsigned threads, unsigned word_index,
                         unsigned element)
{
    uint64_t offset = word_offset(tile, threads, word_index) + element * DTYPE_BYTES;
    return (max_u64(offset, tiling.begin) - tiling.begin) / DTYPE_BYTES;
}

#endif
