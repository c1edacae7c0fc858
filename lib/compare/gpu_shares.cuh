/* Reads a lane's share of a span into registers. What is no pair of the arrays' reads as zeros. */
#ifndef ANYN_COMPARE_GPU_SHARES_CUH
#define ANYN_COMPARE_GPU_SHARES_CUH

#include "compare/gpu_pairs.cuh"
#include "cuda/skewed.cuh"

/* For one type, and a span that is inside the arrays. */
DEVICE void load_words(word *words, const char *array, struct lattice lattice, uint64_t offset)
{
    const int apart = WARP_THREADS * VECTOR_BYTES;
    const char *first = array + (offset + position_in_span(0)) * DTYPE_BYTES;
    uint4 runs[SHARE_RUNS];
    if (__builtin_expect(lattice.words != 0, false)) {
        uint32_t start = (uint32_t)((offset + position_in_span(0)) / WORD_ELEMENTS);
        load_lattice(runs, SHARE_RUNS, array, lattice, DTYPE_BYTES, start, WARP_THREADS,
                     UINT32_MAX);
    } else if ((uint64_t)first % VECTOR_BYTES == 0) {
#pragma unroll
        for (int i = 0; i < SHARE_RUNS; i++)
            runs[i] = __ldg((const uint4 *)(first + i * apart));
    } else {
#pragma unroll
        for (int i = 0; i < SHARE_RUNS; i++)
            runs[i] = load_skewed(first + i * apart);
    }
    memcpy(words, runs, sizeof runs);
}

/* ---- Element by element -------------------------------------------------------------------- */

/* The positions in a span that lie inside the arrays. */
struct window {
    unsigned from, width;
    bool is_whole;
};

/* Of a group's pair `i`, from its first. */
DEVICE unsigned position_in_group(unsigned i)
{
    return i / RUN_PAIRS * WARP_THREADS * RUN_PAIRS + i % RUN_PAIRS;
}

DEVICE bool shows(struct window window, unsigned position)
{
    return window.is_whole || position - window.from < window.width;
}

/* Element by element, and all in flight together. What lies outside the window reads as zero. */
DEVICE void load_elements(word *words, const char *array, int size, uint64_t offset,
                          struct window window, unsigned position)
{
    const char *first = array + (offset + position) * size;
    asm("" : "+l"(first)); /* or each load would work out its address anew */
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++) {
        unsigned ahead = position_in_group(i);
        word bits = shows(window, position + ahead) ? load_aligned(first + ahead * size, size) : 0;
        word earlier = i % WORD_ELEMENTS ? words[i / WORD_ELEMENTS] : 0;
        words[i / WORD_ELEMENTS] = earlier + (bits << i % WORD_ELEMENTS * ELEMENT_BITS);
    }
}

/* Likewise for two types, at any alignment: a byte of every element at a time. */
DEVICE void load_bytewise(word *words, const char *array, int size, uint64_t offset,
                          struct window window, unsigned position)
{
    const char *first = array + (offset + position) * size;
    ROLLED
    for (int byte = size - 1; byte >= 0; byte--) {
#pragma unroll
        for (int i = 0; i < GROUP_PAIRS; i++) {
            unsigned ahead = position_in_group(i);
            word bits =
                shows(window, position + ahead) ? load_aligned(first + byte + ahead * size, 1) : 0;
            words[i] = words[i] << 8 | bits;
        }
    }
}

/* The size is chosen once for the group. */
DEVICE void load_group(word *words, const char *array, int size, uint64_t offset,
                       struct window window, unsigned position)
{
    if (IS_MIXED && (!window.is_whole || ((uint64_t)array & (size - 1)) != 0))
        load_bytewise(words, array, size, offset, window, position);
    else if (size == DTYPE_BYTES)
        load_elements(words, array, DTYPE_BYTES, offset, window, position);
    else if (size == 4 && DTYPE_BYTES > 4)
        load_elements(words, array, 4, offset, window, position);
    else if (size == 2)
        load_elements(words, array, 2, offset, window, position);
    else
        load_elements(words, array, 1, offset, window, position);
}

DEVICE unsigned load_window(struct share *share, const struct compare_launch *launch,
                            uint64_t offset, struct window window)
{
    unsigned pairs = 0;
    memset(share, 0, sizeof *share);
    ROLLED
    for (int first = 0; first < SHARE_PAIRS; first += GROUP_PAIRS) {
        unsigned position = position_in_span(first);
        load_group(share->a, launch->a, a_size(launch), offset, window, position);
        load_group(share->b, launch->b, b_size(launch), offset, window, position);
#pragma unroll
        for (int i = 0; i < GROUP_PAIRS; i++) {
            unsigned place = position + position_in_group(i);
            pairs += shows(window, place) & !is_in_gap(launch, offset + place);
        }
        turn(share, GROUP_WORDS);
    }
    return pairs;
}

/* For the ends of a lattice, or of an array whose elements are not aligned. */
DEVICE unsigned load_singly(struct share *share, const struct compare_launch *launch,
                            uint64_t offset)
{
    unsigned pairs = 0;
    ROLLED
    for (int first = 0; first < SHARE_PAIRS; first += WORD_ELEMENTS) {
        share->a[0] = share->b[0] = 0;
#pragma unroll
        for (int i = 0; i < WORD_ELEMENTS; i++) {
            uint64_t place = offset + position_in_span(first) + i;
            struct witness pair = load_pair(launch, place < launch->count ? place : 0);
            share->a[0] |= (word)(place < launch->count ? pair.a : 0) << i * ELEMENT_BITS;
            share->b[0] |= (word)(place < launch->count ? pair.b : 0) << i * ELEMENT_BITS;
            pairs += has_pair_at(launch, place);
        }
        turn(share, 1);
    }
    return pairs;
}

/* ---- Any span that is not past the end ----------------------------------------------------- */

/* Starts the loads, and returns how many pairs the lane has. */
DEVICE unsigned load_share(struct share *share, const struct compare_launch *launch,
                           uint64_t offset)
{
    if (__builtin_expect(!is_inside(launch, offset), false)) {
        unsigned from = (int64_t)offset < 0 ? (unsigned)-offset : 0;
        unsigned to = (unsigned)min_u64(launch->count - offset, SPAN_PAIRS);
        return IS_MIXED || launch->has_plain_ends
                   ? load_window(share, launch, offset, {from, to - from, false})
                   : load_singly(share, launch, offset);
    }
    if (IS_MIXED)
        return load_window(share, launch, offset, {0, SPAN_PAIRS, true});
    load_words(share->a, launch->a, launch->a_lattice, offset);
    load_words(share->b, launch->b, launch->b_lattice, offset);
    return SHARE_PAIRS;
}

/* Finishes what load_share began, if there is a stencil. Returns the pairs that are left. */
DEVICE unsigned blank_share(struct share *share, unsigned pairs,
                            const struct compare_launch *launch, uint32_t span)
{
    struct stencil stencil = launch->stencil;
    if (__builtin_expect(!has_stencil(launch), true))
        return pairs;
    uint32_t early = stencil.pitch - stencil_phase(stencil, launch->lead * DTYPE_BYTES);
    uint32_t phase =
        stencil_phase(stencil, (span * SPAN_PAIRS + position_in_span(0)) * DTYPE_BYTES + early);
    uint32_t step = stencil_phase(stencil, WARP_THREADS * VECTOR_BYTES);
    uint4 runs[2][ARRAY_SHARE_BYTES / VECTOR_BYTES];
    unsigned kept = 0;
    memcpy(runs, share, sizeof runs);
#pragma unroll
    for (int i = 0; i < ARRAY_SHARE_BYTES / VECTOR_BYTES; i++) {
        runs[0][i] = blank_gaps(runs[0][i], stencil, phase, 0);
        runs[1][i] = blank_gaps(runs[1][i], stencil, phase, 0);
        kept += bytes_kept(stencil, phase);
        phase = phase_after(stencil, phase, step);
    }
    memcpy(share, runs, sizeof runs);
    return is_inside(launch, span_offset(launch, span)) ? kept / DTYPE_BYTES : pairs;
}

#endif
