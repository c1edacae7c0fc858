/* Where a lane's pairs lie, and how they are read. One build of the kernels serves each DTYPE. Two
 * more, with MIXED defined, serve any two different types whose common_dtype is DTYPE. */
#ifndef ANYN_COMPARE_GPU_PAIRS_CUH
#define ANYN_COMPARE_GPU_PAIRS_CUH

#include "compare/kernel.h"
#include "cuda/skewed.cuh"
#include "cuda/walk.cuh"
#include "cuda/words.cuh"
#include "views/lattice.cuh"

/* A share is a few runs of consecutive pairs, and the lanes' runs lie side by side. */
#ifdef MIXED
enum { IS_MIXED = true, RUN_PAIRS = 1 };
#else
enum { IS_MIXED = false, RUN_PAIRS = VECTOR_BYTES / DTYPE_BYTES };
#endif
enum {
    SHARE_PAIRS = ARRAY_SHARE_BYTES / DTYPE_BYTES,
    SHARE_RUNS = SHARE_PAIRS / RUN_PAIRS,
    SPAN_PAIRS = WARP_THREADS * SHARE_PAIRS,
    TILE_SPANS = COMPARE_THREADS / WARP_THREADS,
    TILE_PAIRS = TILE_SPANS * SPAN_PAIRS
};

/* A bit for each pair of a share. */
#if DTYPE_BYTES == 1
typedef uint64_t share_marks;
#else
typedef uint32_t share_marks;
#endif

DEVICE anyn_dtype a_dtype(const struct compare_launch *launch)
{
    return IS_MIXED ? launch->terms.rule.a_dtype : DTYPE;
}

DEVICE anyn_dtype b_dtype(const struct compare_launch *launch)
{
    return IS_MIXED ? launch->terms.rule.b_dtype : DTYPE;
}

/* Arrays of two types are always plain. */
DEVICE struct lattice if_one_type(struct lattice lattice)
{
    lattice.words = IS_MIXED ? 0 : lattice.words;
    return lattice;
}

DEVICE bool compares_integers(const struct compare_launch *launch)
{
    return IS_MIXED ? DTYPE == ANYN_F64 && are_integers(&launch->terms.rule) : !is_float(DTYPE);
}

/* Integers have one pattern of bits for each value, and bools are compared by value. */
DEVICE bool is_bitwise(const struct rule *rule)
{
    return !IS_MIXED && is_float(DTYPE) && (rule->flags & ANYN_BITWISE);
}

/* ---- Places -------------------------------------------------------------------------------- */

DEVICE uint32_t span_in(uint32_t tile)
{
    return tile * TILE_SPANS + threadIdx.x / WARP_THREADS;
}

/* Offsets count pairs from the launch's first. One before the arrays wraps round to a huge one. */
DEVICE uint64_t span_offset(const struct compare_launch *launch, uint32_t span)
{
    return (uint64_t)span * SPAN_PAIRS - launch->lead;
}

/* Of this lane's pair `i`, within the span. */
DEVICE unsigned position_in_span(unsigned i)
{
    return (i / RUN_PAIRS * WARP_THREADS + this_lane()) * RUN_PAIRS + i % RUN_PAIRS;
}

/* Whether the span at `offset` can be read as whole shares. */
DEVICE bool is_inside(const struct compare_launch *launch, uint64_t offset)
{
    return (int64_t)offset >= (int64_t)launch->margin &&
           offset + SPAN_PAIRS + launch->margin <= launch->count;
}

/* A lattice's elements are spread over more lines, so there every lane takes part. */
DEVICE void prefetch_lines(const char *array, struct lattice lattice, anyn_dtype dtype,
                           uint64_t offset)
{
    const unsigned line_bytes = 128;
    if (if_one_type(lattice).words != 0)
        prefetch_line((uint64_t)element_address(array, lattice, DTYPE_BYTES,
                                                offset + this_lane() * SHARE_PAIRS));
    else if (this_lane() * line_bytes < SPAN_PAIRS * size_of(dtype))
        prefetch_line((uint64_t)array + offset * size_of(dtype) + this_lane() * line_bytes);
}

DEVICE void prefetch_span(const struct compare_launch *launch, uint32_t span)
{
    uint64_t offset = span_offset(launch, span);
    if (is_inside(launch, offset)) {
        prefetch_lines(launch->a, launch->a_lattice, a_dtype(launch), offset);
        prefetch_lines(launch->b, launch->b_lattice, b_dtype(launch), offset);
    }
}

/* ---- Single pairs -------------------------------------------------------------------------- */

DEVICE struct witness load_pair(const struct compare_launch *launch, uint64_t offset)
{
    struct witness pair = {
        launch->first + offset,
        load_element(launch->a, if_one_type(launch->a_lattice), size_of(a_dtype(launch)), offset),
        load_element(launch->b, if_one_type(launch->b_lattice), size_of(b_dtype(launch)), offset)};
    return pair;
}

DEVICE struct verdict judge_pair(const struct compare_launch *launch, struct witness pair)
{
    return judge(&launch->terms.rule, a_dtype(launch), pair.a, b_dtype(launch), pair.b);
}

/* ---- Shares, of spans that are inside the arrays ------------------------------------------- */

enum { SHARE_WORDS = SHARE_PAIRS / WORD_ELEMENTS };

/* Elements of DTYPE. */
struct share {
    word a[SHARE_WORDS], b[SHARE_WORDS];
};

DEVICE word element_in(const word *words, int i)
{
    return element_of(words[i / WORD_ELEMENTS], i % WORD_ELEMENTS);
}

/* The same share, but the compiler does not know it. A pass that starts from this works out what
 * it needs again, where the compiler would keep an earlier pass's values, and run out of registers.
 */
DEVICE struct share afresh(const struct share *share)
{
    uint32_t registers[sizeof *share / sizeof(uint32_t)];
    struct share same;
    memcpy(registers, share, sizeof registers);
#pragma unroll
    for (unsigned i = 0; i < sizeof registers / sizeof *registers; i++)
        asm volatile("" : "+r"(registers[i]));
    memcpy(&same, registers, sizeof same);
    return same;
}

#ifdef MIXED

/* The type is chosen once for the share, so that its loads are all in flight together. */
DEVICE void load_reals(word *reals, const char *array, anyn_dtype dtype, uint64_t offset)
{
#pragma unroll
    for (int each = DTYPE_END - 1; each >= ANYN_BOOL; each--) {
        const anyn_dtype known = (anyn_dtype)each;
        if (dtype != known || (DTYPE == ANYN_F32 && !is_narrow_float(known)))
            continue;
        const char *first = array + (offset + this_lane()) * size_of(known);
#pragma unroll
        for (int i = 0; i < SHARE_PAIRS; i++) {
            uint64_t bits = load_aligned(first + i * WARP_THREADS * size_of(known), size_of(known));
            reals[i] = DTYPE == ANYN_F32 ? f32_bits(f32_of(known, (uint32_t)bits))
                                         : (word)f64_bits(real_of_element(known, bits));
        }
    }
}

DEVICE void load_share(struct share *share, const struct compare_launch *launch, uint64_t offset)
{
    memset(share, 0, sizeof *share);
    load_reals(share->a, launch->a, a_dtype(launch), offset);
    load_reals(share->b, launch->b, b_dtype(launch), offset);
}

#else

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

DEVICE void load_share(struct share *share, const struct compare_launch *launch, uint64_t offset)
{
    load_words(share->a, launch->a, launch->a_lattice, offset);
    load_words(share->b, launch->b, launch->b_lattice, offset);
}

#endif

#endif
