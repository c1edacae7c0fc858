/* Sums of integers and of their squares, in lanes just wide enough for one block. */
#ifndef ANYN_REDUCE_CPU_INTEGERS_H
#define ANYN_REDUCE_CPU_INTEGERS_H

#include "core/packed.h"
#include "cpu/loose.h"
#include "reduce/cpu_block.h"

/* The halves of a pair are two elements, or the two columns of one of 64 bits. */
#if DTYPE_BYTES == 1
typedef uint16_t pair;
typedef int32_t lane_square;
#elif DTYPE_BYTES == 2
typedef uint32_t pair;
typedef int64_t lane_square;
#else
typedef uint64_t pair;
typedef int64_t lane_square;
#endif

enum {
    HALF_BITS = 4 * sizeof(pair),
    PAIR_LANES = ROW_BYTES / sizeof(pair),
    /* Those of struct integer_sums that the type reaches. */
    SQUARE_COLUMNS = DTYPE_BYTES < 4 ? 1 : DTYPE_BYTES / 2
};

/* For elements of 8 and 16 bits. */
SHARED int32_t small_value(element bits)
{
    if (DTYPE == ANYN_BOOL)
        return bits != 0;
    return is_signed_integer(DTYPE) ? (int32_t)(signed_element)bits : (int32_t)bits;
}

SHARED lane_square column_of_square(element bits, int column)
{
    if (DTYPE_BYTES == 1)
        return (uint16_t)(small_value(bits) * small_value(bits));
    if (DTYPE_BYTES == 2)
        return (uint32_t)small_value(bits) * (uint32_t)small_value(bits);
    struct integer_sums one = {{0}, {0}};
    /* gcc would not vectorise integer_add_square's own way to drop the sign. */
    element flip = is_signed_integer(DTYPE) ? (signed_element)bits >> (ELEMENT_BITS - 1) : 0;
    integer_add_square(DTYPE_BYTES == 8 ? ANYN_U64 : ANYN_U32, &one,
                       (element)((bits ^ flip) - flip));
    return one.squares[column];
}

/* With a signed element raised by half its range. */
SHARED pair unsigned_pair(const char *row, size_t lane)
{
    pair bits = (pair)load_loose(row, (int64_t)lane, sizeof bits);
    if (DTYPE == ANYN_BOOL)
        return (pair)((pair)signs_of(DTYPE, nonzeros(DTYPE, bits)) >> (ELEMENT_BITS - 1));
    return is_signed_integer(DTYPE) ? bits ^ (pair)repeated(DTYPE, SIGN_BIT) : bits;
}

/* Nothing is widened: the sum of the low halves is that of the pairs, which wraps round, less that
 * of the high ones. */
PASS void sum_integers(const struct block *block, int64_t *limbs)
{
    /* Raising a whole word is adding to it, which can wait. */
    const pair late = DTYPE == ANYN_I64 ? (pair)SIGN_BIT : 0;
    pair wholes[PAIR_LANES] = {0};
    pair highs[PAIR_LANES] = {0};
#pragma GCC unroll 2
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
#pragma omp simd
        for (size_t lane = 0; lane < PAIR_LANES; lane++) {
            wholes[lane] += unsigned_pair(row, lane) ^ late;
            highs[lane] += unsigned_pair(row, lane) >> HALF_BITS;
        }
    }
    lane_square low = 0;
    lane_square high = 0;
#pragma omp simd reduction(+ : low, high)
    for (size_t lane = 0; lane < PAIR_LANES; lane++) {
        low += (pair)(wholes[lane] + late * row_count(block) - (highs[lane] << HALF_BITS));
        high += highs[lane];
    }
    int64_t raised =
        is_signed_integer(DTYPE) ? (int64_t)row_count(block) * LANES << (HALF_BITS - 1) : 0;
    exact_add(limbs, low, 0);
    exact_add(limbs, high - raised, DTYPE_BYTES == 8 ? HALF_BITS : 0);
}

PASS void sum_integer_squares(const struct block *block, int64_t *limbs)
{
    lane_square sums[SQUARE_COLUMNS][LANES] = {{0}};
#pragma GCC unroll 2
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            for (int column = 0; column < SQUARE_COLUMNS; column++)
                sums[column][lane] += column_of_square(element_in(row, lane), column);
    }
    for (int column = 0; column < SQUARE_COLUMNS; column++) {
        lane_square total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t lane = 0; lane < LANES; lane++)
            total += sums[column][lane];
        exact_add(limbs, total, 32 * column);
    }
}

static void add_integers(struct partial *partial, struct block *block)
{
    sum_integers(block, partial->sum);
    end_pass(block);
    if (partial->question.figures & NEEDS_SQUARES)
        sum_integer_squares(block, partial->squares);
}

#endif
