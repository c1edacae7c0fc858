/* Exact sums of integers, and of their squares: in registers, until the thread's last tile. */
#ifndef ANYN_REDUCE_GPU_INTEGERS_CUH
#define ANYN_REDUCE_GPU_INTEGERS_CUH

#include "cuda/abacus.cuh"
#include "reduce/gpu_words.cuh"
#include "reduce/rule.h"

DEVICE int narrow_integer(word packed, int element)
{
    word bits = element_of(packed, element);
    return is_signed_integer(DTYPE) ? (int)sign_extend(DTYPE, bits) : (int)bits;
}

DEVICE void add_narrow_integers(struct integer_sums *sums, const struct words *words,
                                bool with_squares)
{
    int sum = 0;
    int byte_squares = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        uint32_t packed = (uint32_t)words->at[i];
        sum = dot(DTYPE, packed, 0x01010101, sum);
        if (with_squares && DTYPE_BYTES == 1)
            byte_squares = dot(DTYPE, packed, packed, byte_squares);
        for (int half = 0; with_squares && DTYPE_BYTES == 2 && half < 2; half++)
            sums->squares[0] +=
                (int64_t)narrow_integer(packed, half) * narrow_integer(packed, half);
    }
    sums->sum[0] += sum;
    sums->squares[0] += byte_squares;
}

DEVICE void add_integers(struct integer_sums *sums, const struct words *words, bool with_squares)
{
    if (WORD_ELEMENTS > 1) {
        add_narrow_integers(sums, words, with_squares);
        return;
    }
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        integer_add(DTYPE, sums, words->at[i]);
        if (with_squares)
            integer_add_square(DTYPE, sums, words->at[i]);
    }
}

DEVICE void abacus_add_columns(struct abacus abacus, const int64_t *columns, int count)
{
#pragma unroll
    for (int i = 0; i < count; i++)
        if (columns[i] != 0)
            abacus_add_digits(abacus, columns[i], 4, 2 * i);
}

#endif
