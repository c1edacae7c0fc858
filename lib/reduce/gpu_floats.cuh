/* Exact sums of floats, and of their squares. A thread's share is first added up in registers if
 * that is quicker, and its magnitudes are close enough for it to be exact, which they nearly always
 * are. If not, each element goes by itself to a bin, or to the abacus. */
#ifndef ANYN_REDUCE_GPU_FLOATS_CUH
#define ANYN_REDUCE_GPU_FLOATS_CUH

#include "core/slices.h"
#include "reduce/gpu_bins.cuh"
#include "reduce/gpu_bounds.cuh"

enum { LOG2_SHARE = DTYPE_BYTES == 1 ? 7 : DTYPE_BYTES == 2 ? 6 : DTYPE_BYTES == 4 ? 5 : 4 };
static_assert(1 << LOG2_SHARE == SHARE_ELEMENTS, "the slices' bounds depend on this");

/* Other cards, and the PTX that they run, do f64 at as little as 1/64 of the integer rate. */
#if __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
enum { FAST_F64 = true };
#else
enum { FAST_F64 = false };
#endif

/* ---- Sums in registers --------------------------------------------------------------------- */

/* For floats of 16 and 32 bits. */
DEVICE float narrow_value(const struct words *words, int element)
{
    uint32_t packed = (uint32_t)words->at[element / WORD_ELEMENTS];
    int at = element % WORD_ELEMENTS;
    return DTYPE == ANYN_BF16 && at ? f32_from_bits(packed & 0xffff0000)
                                    : f32_of(DTYPE, packed >> at * ELEMENT_BITS);
}

DEVICE void add_close_narrow(struct abacus sums, struct abacus squares, const struct words *words,
                             int top, bool with_squares)
{
    double start = slice_start(2 * top, LOG2_SHARE);
    double sum = 0;
    double high_squares = start;
    double low_squares = 0;
#pragma unroll
    for (int i = 0; i < SHARE_ELEMENTS; i++) {
        double value = narrow_value(words, i);
        sum += value;
        low_squares += slice_add_square(&high_squares, value);
    }
    abacus_add(sums, sum, F64_PRECISION);
    if (with_squares) {
        abacus_add(squares, high_squares - start, F64_PRECISION);
        abacus_add(squares, low_squares, F64_PRECISION);
    }
}

/* A square is two f64s, so its lower slices take twice as many values as there are elements. */
DEVICE void add_close_f64(struct abacus sums, struct abacus squares, const struct words *words,
                          int top)
{
    double sum_start = slice_start(top, LOG2_SHARE);
    double high_start = slice_start(2 * top, LOG2_SHARE);
    double middle_start = slice_start(2 * top - slice_bits(LOG2_SHARE), LOG2_SHARE + 1);
    double high_sum = sum_start, low_sum = 0;
    double high = high_start, middle = middle_start, low = 0;
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        double value = f64_from_bits(words->at[i]);
        double square = value * value;
        low_sum += slice_add(&high_sum, value);
        low += slice_add(&middle, slice_add(&high, square));
        low += slice_add(&middle, fma(value, value, -square));
    }
    abacus_add(sums, high_sum - sum_start, F64_PRECISION);
    abacus_add(sums, low_sum, F64_PRECISION);
    abacus_add(squares, high - high_start, F64_PRECISION);
    abacus_add(squares, middle - middle_start, F64_PRECISION);
    abacus_add(squares, low, F64_PRECISION);
}

/* ---- The choice ---------------------------------------------------------------------------- */

/* The widest span of bits that the sums in registers hold exactly. Squares span twice as many, in
 * three slices for f64 and two for the rest. */
DEVICE int widest_span(void)
{
    if (DTYPE == ANYN_F64)
        return (slice_bits(LOG2_SHARE) + 2 * slice_bits(LOG2_SHARE + 1) + 1) / 2;
    return slice_bits(LOG2_SHARE);
}

DEVICE bool is_always_close(void)
{
    return batch_span(DTYPE, lowest_nonfinite(DTYPE) - 1, 1) <= widest_span();
}

/* Whether those sums are exact for a share, if they are given this top. */
DEVICE bool is_close(int top, word largest, word smallest)
{
    /* Within this range, no part of an f64's square overflows or underflows. */
    bool squarable = DTYPE != ANYN_F64 || abs(top) <= 450;
    return squarable && batch_span(DTYPE, largest, smallest) <= widest_span();
}

DEVICE void add_scattered(struct abacus sums, struct abacus squares, const struct words *words,
                          bool with_squares)
{
#pragma unroll
    for (int i = 0; DTYPE != ANYN_F64 && i < SHARE_ELEMENTS; i++)
        add_to_bin(squares, narrow_value(words, i), with_squares);
#pragma unroll
    for (int i = 0; DTYPE == ANYN_F64 && i < SHARE_WORDS; i++) {
        abacus_add(sums, f64_from_bits(words->at[i]), F64_PRECISION);
        if (with_squares)
            abacus_add_f64_square(squares, words->at[i]);
    }
}

DEVICE void add_floats(struct abacus sums, struct abacus squares, const struct words *words,
                       word largest, bool with_squares)
{
    if (HAS_VALUE_BINS) {
        count_values(words);
        return;
    }
    if (is_always_close()) {
        add_close_narrow(sums, squares, words, magnitude_limit(DTYPE), with_squares);
        return;
    }
    word smallest = smallest_magnitude(words);
    bool all_zero = magnitude_of(DTYPE, smallest) >= lowest_nonfinite(DTYPE);
    int top = all_zero ? 0 : batch_top(DTYPE, largest);
    /* An element goes by itself as quickly as in a sum, but its square does not. */
    bool worthwhile = with_squares && (DTYPE != ANYN_F64 || FAST_F64);
    if (!worthwhile || !__all_sync(ALL_LANES, is_close(top, largest, smallest)))
        add_scattered(sums, squares, words, with_squares);
    else if (DTYPE == ANYN_F64)
        add_close_f64(sums, squares, words, top);
    else
        add_close_narrow(sums, squares, words, top, with_squares);
}

#endif
