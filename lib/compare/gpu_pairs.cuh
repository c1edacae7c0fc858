/* Where a lane's pairs lie, and how they are read. One build of the kernels serves each DTYPE. Four
 * more, with MIXED defined, serve any two different types whose common_dtype is DTYPE. */
#ifndef ANYN_COMPARE_GPU_PAIRS_CUH
#define ANYN_COMPARE_GPU_PAIRS_CUH

#include "compare/kernel.h"
#include "cuda/walk.cuh"
#include "cuda/words.cuh"
#include "views/lattice.cuh"
#include "views/stencil.cuh"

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
    TILE_PAIRS = TILE_SPANS * SPAN_PAIRS,
    IS_BYTE_INTEGER = DTYPE == ANYN_BOOL || DTYPE == ANYN_U8 || DTYPE == ANYN_I8
};

/* A bit for each pair of a share. */
#if DTYPE_BYTES == 1
typedef uint64_t share_marks;
#else
typedef uint32_t share_marks;
#endif

/* Tells the compiler what it can of an array's type. */
DEVICE anyn_dtype narrowed(anyn_dtype dtype)
{
    __builtin_assume(is_float(DTYPE) || !is_float(dtype));
    return IS_MIXED ? dtype : DTYPE;
}

DEVICE anyn_dtype a_dtype(const struct compare_launch *launch)
{
    return narrowed(launch->terms.rule.a_dtype);
}

DEVICE anyn_dtype b_dtype(const struct compare_launch *launch)
{
    return narrowed(launch->terms.rule.b_dtype);
}

DEVICE int a_size(const struct compare_launch *launch)
{
    return IS_MIXED ? launch->a_size : DTYPE_BYTES;
}

DEVICE int b_size(const struct compare_launch *launch)
{
    return IS_MIXED ? launch->b_size : DTYPE_BYTES;
}

/* Arrays of two types are always plain. */
DEVICE struct lattice if_one_type(struct lattice lattice)
{
    lattice.words = IS_MIXED ? 0 : lattice.words;
    return lattice;
}

/* The compiler cannot see for itself which scores fit 64 bits. */
DEVICE uint128 score_in(enum error error, struct gap gap)
{
    uint128 score = score_of(error, gap, !is_float(DTYPE));
    bool is_wide = is_float(DTYPE) ? IS_MIXED && error == STEPS : DTYPE_BYTES == 8;
    return is_wide && error != RELATIVE ? score : (uint64_t)score;
}

/* Integers have one pattern of bits for each value, and bools are compared by value. */
DEVICE bool is_bitwise(const struct rule *rule)
{
    return !IS_MIXED && is_float(DTYPE) && (rule->flags & ANYN_BITWISE);
}

/* ---- Places -------------------------------------------------------------------------------- */

/* The shuffle shows the compiler that a warp takes each branch on its span as one. */
DEVICE uint32_t span_in(uint32_t tile)
{
    return __shfl_sync(ALL_LANES, tile * TILE_SPANS + threadIdx.x / WARP_THREADS, 0);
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

DEVICE bool is_past_end(const struct compare_launch *launch, uint64_t offset)
{
    return (int64_t)offset >= (int64_t)launch->count;
}

/* It is a constant where the build takes no stencils. */
DEVICE bool has_stencil(const struct compare_launch *launch)
{
    return reads_stencils(DTYPE) && launch->stencil.pitch != 0;
}

DEVICE bool is_in_gap(const struct compare_launch *launch, uint64_t offset)
{
    return has_stencil(launch) &&
           stencil_phase(launch->stencil, (uint32_t)offset * DTYPE_BYTES) >= launch->stencil.run;
}

DEVICE bool has_pair_at(const struct compare_launch *launch, uint64_t offset)
{
    return offset < launch->count && !is_in_gap(launch, offset);
}

/* A lattice's elements are spread over more lines, so there every lane takes part. */
DEVICE void prefetch_lines(const char *array, struct lattice lattice, int size, uint64_t offset)
{
    const unsigned line_bytes = 128;
    if (if_one_type(lattice).words != 0)
        prefetch_line((uint64_t)element_address(array, lattice, DTYPE_BYTES,
                                                offset + this_lane() * SHARE_PAIRS));
    else if (this_lane() * line_bytes < SPAN_PAIRS * size)
        prefetch_line((uint64_t)array + offset * size + this_lane() * line_bytes);
}

DEVICE void prefetch_span(const struct compare_launch *launch, uint32_t span)
{
    uint64_t offset = span_offset(launch, span);
    if (is_inside(launch, offset)) {
        prefetch_lines(launch->a, launch->a_lattice, a_size(launch), offset);
        prefetch_lines(launch->b, launch->b_lattice, b_size(launch), offset);
    }
}

/* ---- Single pairs -------------------------------------------------------------------------- */

DEVICE struct witness load_pair(const struct compare_launch *launch, uint64_t offset)
{
    struct witness pair = {
        launch->first + offset,
        load_element(launch->a, if_one_type(launch->a_lattice), a_size(launch), offset),
        load_element(launch->b, if_one_type(launch->b_lattice), b_size(launch), offset)};
    return pair;
}

/* Out of line, since it holds the code of every type. */
SHARED_COLD struct verdict judge_any(struct rule rule, uint64_t a, uint64_t b)
{
    return judge(&rule, narrowed(rule.a_dtype), a, narrowed(rule.b_dtype), b);
}

DEVICE struct verdict judge_pair(const struct compare_launch *launch, struct witness pair)
{
    const struct rule *rule = &launch->terms.rule;
    return IS_MIXED ? judge_any(*rule, pair.a, pair.b) : judge(rule, DTYPE, pair.a, DTYPE, pair.b);
}

/* ---- Shares -------------------------------------------------------------------------------- */

/* Passes take a share in groups, whose f64s the registers can hold. */
enum {
    SHARE_WORDS = SHARE_PAIRS / WORD_ELEMENTS,
    GROUP_PAIRS = SHARE_PAIRS < 16 ? SHARE_PAIRS : 16,
    GROUP_WORDS = GROUP_PAIRS / WORD_ELEMENTS
};

/* Elements of DTYPE. */
struct share {
    word a[SHARE_WORDS], b[SHARE_WORDS];
};

DEVICE word element_in(const word *words, int i)
{
    return element_of(words[i / WORD_ELEMENTS], i % WORD_ELEMENTS);
}

DEVICE uint32_t top_word(word packed)
{
    return (uint32_t)(packed >> (8 * sizeof(word) - 32));
}

/* Moves the first words to the end. A rare pass turns the share right round, and so needs the code
 * for only those. */
DEVICE void turn(struct share *share, int words)
{
    struct share before = *share;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        share->a[i] = before.a[(i + words) % SHARE_WORDS];
        share->b[i] = before.b[(i + words) % SHARE_WORDS];
    }
}

/* Leaves the share as it is, but the compiler does not know it. A rare pass then works out what it
 * needs again, where the compiler would keep an earlier pass's values, and run out of registers. */
DEVICE void start_afresh(struct share *share)
{
    word zero = (word)((uint64_t)blockIdx.y << 32 | blockIdx.y);
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        share->a[i] ^= zero;
        share->b[i] ^= zero;
    }
}

/* The same for no instruction, though it does not deceive the assembler. */
DEVICE void forget_values(struct share *share)
{
    uint32_t registers[sizeof *share / sizeof(uint32_t)];
    memcpy(registers, share, sizeof registers);
#pragma unroll
    for (unsigned i = 0; i < sizeof registers / sizeof *registers; i++)
        asm volatile("" : "+r"(registers[i]));
    memcpy(share, registers, sizeof registers);
}

#endif
