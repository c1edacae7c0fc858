/* Sums of integers and of their squares, in lanes just wide enough for one block. */
#ifndef ANYN_REDUCE_CPU_INTEGERS_H
#define ANYN_REDUCE_CPU_INTEGERS_H

#include "reduce/cpu_block.h"

#if DTYPE_BYTES == 1
typedef int16_t lane_sum;
typedef int32_t lane_square;
#elif DTYPE_BYTES == 2
typedef int32_t lane_sum;
typedef int64_t lane_square;
#else
typedef int64_t lane_sum;
typedef int64_t lane_square;
#endif

/* The columns of struct integer_sums that the type reaches. */
enum {
    SUM_COLUMNS = DTYPE_BYTES == 8 ? 2 : 1,
    SQUARE_COLUMNS = DTYPE_BYTES < 4 ? 1 : DTYPE_BYTES / 2
};

/* For elements of 8 and 16 bits. */
SHARED lane_sum small_value(element bits)
{
    if (DTYPE == ANYN_BOOL)
        return bits != 0;
    return is_signed_integer(DTYPE) ? (lane_sum)(signed_element)bits : (lane_sum)bits;
}

SHARED lane_sum column_of_value(element bits, int column)
{
    if (DTYPE_BYTES < 4)
        return small_value(bits);
    struct integer_sums one = {{0}, {0}};
    integer_add(DTYPE, &one, bits);
    return one.sum[column];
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

PASS void sum_integers(const struct block *block, int64_t *limbs)
{
    lane_sum sums[SUM_COLUMNS][LANES] = {{0}};
#pragma GCC unroll 2
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = fetch_row(block, r);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            for (int column = 0; column < SUM_COLUMNS; column++)
                sums[column][lane] += column_of_value(element_in(row, lane), column);
    }
    for (int column = 0; column < SUM_COLUMNS; column++) {
        lane_square total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t lane = 0; lane < LANES; lane++)
            total += sums[column][lane];
        exact_add(limbs, total, 32 * column);
    }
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
