/* The passes over a block of one type. They work at the elements' own width where they can. */
#ifndef ANYN_COMPARE_CPU_STEPS_H
#define ANYN_COMPARE_CPU_STEPS_H

#include "compare/cpu_loops.h"
#include "cpu/element.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LANES = CACHE_LINE / DTYPE_BYTES };

/* Counts the pairs of a block. */
#if DTYPE_BYTES == 1
typedef uint16_t tally;
#else
typedef element tally;
#endif

/* real_of_element, in one instruction where there is one. */
SHARED double real_of(anyn_dtype dtype, element bits)
{
#ifdef __AVX512DQ__
    if (dtype == ANYN_I64 || dtype == ANYN_U64)
        return dtype == ANYN_I64 ? (double)(int64_t)bits : (double)bits;
#endif
    return real_of_element(dtype, bits);
}

/* steps_within, kept narrow. */
SHARED element steps_of(element a, element b)
{
    if (is_float(DTYPE)) {
        element x = a & (element)value_bits(DTYPE);
        element y = b & (element)value_bits(DTYPE);
        signed_element lead = (signed_element)(x - y);
        return (signed_element)(a ^ b) < 0 ? (element)(x + y) : (element)(lead < 0 ? -lead : lead);
    }
    element x = (element)key_of(DTYPE, a);
    element y = (element)key_of(DTYPE, b);
    return (element)((x > y ? x : y) - (x < y ? x : y));
}

/* The bits that count although the steps between them are none: those of the two zeros. */
SHARED element counted_bits(uint32_t flags)
{
    return is_float(DTYPE) && (flags & ANYN_BITWISE) ? (element)UINT64_MAX : 0;
}

static bool measure_steps(struct block *restrict block, const char *a, const char *b,
                          uint32_t flags)
{
    const loose_element *x = (const loose_element *)a;
    const loose_element *y = (const loose_element *)b;
    loose_element *to = (loose_element *)block->steps;
    size_t length = block->length / ROW_PAIRS * ROW_PAIRS;
    element counted = counted_bits(flags);
    element most = 0;
    element signs = 0;
    tally unequal = 0;
    for (size_t i = 0; i < length; i++) {
        element steps = to[i] = steps_of(x[i], y[i]);
        most = steps > most ? steps : most;
        unequal += (element)(steps | ((x[i] ^ y[i]) & counted)) != 0;
        if (is_float(DTYPE))
            signs |= (element)magnitudes_from(DTYPE, x[i], lowest_nonfinite(DTYPE)) |
                     (element)magnitudes_from(DTYPE, y[i], lowest_nonfinite(DTYPE));
    }
    block->most_steps = most;
    block->unequal = unequal;
    return signs_of(DTYPE, signs) == 0;
}

/* The quick way for a finite float of under 32 bits: its fields move to an f32's places. The
 * exponent keeps its own bias, which the scale then makes up for. */
SHARED double unscaled(element bits)
{
    if (!is_float(DTYPE) || DTYPE_BYTES >= 4)
        return real_of(DTYPE, bits);
    int shift = fraction_bits(ANYN_F32) - fraction_bits(DTYPE);
    uint32_t fields = (uint32_t)(sign_bit(ANYN_F32) | (sign_bit(DTYPE) - 1) << shift);
    return f32_from_bits((uint32_t)(signed_element)bits << shift & fields);
}

SHARED double scale(void)
{
    if (!is_float(DTYPE) || DTYPE_BYTES >= 4)
        return 1;
    return ldexp(1, exponent_bias(ANYN_F32) - exponent_bias(DTYPE));
}

SHARED double size_at(const struct block *block, const char *a, const char *b, size_t i)
{
    if (is_float(DTYPE))
        return scale() * fabs(unscaled(((const loose_element *)a)[i]) -
                              unscaled(((const loose_element *)b)[i]));
    element steps = ((const loose_element *)block->steps)[i];
    return real_of(DTYPE_BYTES == 8 ? ANYN_U64 : DTYPE_BYTES == 4 ? ANYN_U32 : ANYN_U16, steps);
}

static void measure_sizes(struct block *restrict block, const char *a, const char *b)
{
    double largest[LANES] = {0};
    uint64_t tiny[LANES] = {0};
    const struct ahead ahead = block->a_ahead;
    for (size_t start = 0, length = block->length; start < length; start += LANES) {
        prefetch_element(ahead, start);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = start + lane;
            double size = size_at(block, a, b, i);
            block->sizes[i] = size;
            block->references[i] = scale() * fabs(unscaled(((const loose_element *)b)[i]));
            if (is_float(DTYPE))
                largest[lane] = larger(largest[lane], size);
            if (DTYPE == ANYN_F64)
                tiny[lane] |= tiny_sign(size);
        }
    }
    double largest_size = 0;
    uint64_t tiny_signs = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        largest_size = larger(largest_size, largest[lane]);
        tiny_signs |= tiny[lane];
    }
    block->largest_size = is_float(DTYPE) ? largest_size : (double)block->most_steps;
    block->has_tiny_size = tiny_signs >> 63;
}

/* Gathers a row of bytes that are all zeros or all ones into bits. */
SHARED uint64_t marks_of(const uint8_t *flags)
{
    uint64_t marks = 0;
#ifdef __SSE2__
    for (int i = 0; i < ROW_PAIRS; i += 16)
        marks |= (uint64_t)_mm_movemask_epi8(_mm_load_si128((const __m128i *)(flags + i))) << i;
#else
    for (int i = 0; i < ROW_PAIRS; i++)
        marks |= (uint64_t)(flags[i] & 1) << i;
#endif
    return marks;
}

static void mark_steps(uint64_t *marks, const struct block *block, const char *a, const char *b,
                       const struct rule *rule)
{
    const loose_element *steps = (const loose_element *)block->steps;
    const loose_element *x = (const loose_element *)a;
    const loose_element *y = (const loose_element *)b;
    size_t rows = block->length / ROW_PAIRS;
    element allowed = (element)min_u64(rule->ulps, all_bits(DTYPE));
    element counted = counted_bits(rule->flags);
    _Alignas(CACHE_LINE) uint8_t is_beyond[BLOCK_PAIRS];
    for (size_t i = 0; i < rows * ROW_PAIRS; i++)
        is_beyond[i] = -((element)(steps[i] | ((x[i] ^ y[i]) & counted)) > allowed);
    for (size_t row = 0; row < rows; row++)
        marks[row] = marks_of(is_beyond + row * ROW_PAIRS);
}

/* Small integers multiply exactly, so quotients compare as cross products. */
static bool sum_small_squares(uint64_t *sum, const struct block *block, const char *b,
                              struct gap steepest)
{
#if DTYPE_BYTES == 1
    typedef uint16_t product;
    uint32_t squares = 0;
#else
    typedef uint32_t product;
    uint64_t squares = 0;
#endif
    element best_size = (element)steepest.size;
    element best_reference = (element)steepest.reference;
    product steeper = 0;
    element references = 0;
    for (size_t i = 0; i < block->length / ROW_PAIRS * ROW_PAIRS; i++) {
        element size = ((const loose_element *)block->steps)[i];
        element reference = steps_of(0, ((const loose_element *)b)[i]);
        element counted = reference != 0 ? size : 0;
        steeper |= (product)((uint32_t)counted * best_reference) >
                   (product)((uint32_t)reference * best_size);
        references |= reference;
        squares += (product)((uint32_t)size * size);
    }
    *sum = squares;
    return best_reference != 0 ? steeper == 0 : references == 0;
}

static size_t find(const void *array, uint64_t value)
{
    const loose_element *elements = array;
    size_t i = 0;
    for (;; i += ROW_PAIRS) {
        element found = 0;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < ROW_PAIRS; lane++)
            found |= elements[i + lane] == (element)value;
        if (found)
            break;
    }
    while (elements[i] != (element)value)
        i++;
    return i;
}

#endif
