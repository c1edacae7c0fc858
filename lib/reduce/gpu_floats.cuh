/* Exact sums of floats, and of their squares. A thread's share is first added up in registers if
 * its magnitudes are close enough for that to be exact, which they nearly always are. If not, each
 * element goes to the abacus by itself. */
#ifndef ANYN_REDUCE_GPU_FLOATS_CUH
#define ANYN_REDUCE_GPU_FLOATS_CUH

#include "core/narrow_floats.h"
#include "core/slices.h"
#include "cuda/abacus.cuh"
#include "reduce/gpu_bounds.cuh"

enum { LOG2_SHARE = DTYPE_BYTES == 1 ? 7 : DTYPE_BYTES == 2 ? 6 : DTYPE_BYTES == 4 ? 5 : 4 };
static_assert(1 << LOG2_SHARE == SHARE_ELEMENTS, "the slices' bounds depend on this");

/* Other cards, and the PTX that they run, do f64 at as little as 1/64 of the integer rate. */
#if __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
enum { FAST_F64 = true };
#else
enum { FAST_F64 = false };
#endif

/* ---- NaNs and infinities ------------------------------------------------------------------- */

/* A thread has at most 2^31 elements. */
struct nonfinite {
    uint32_t nans, infs, low_infs;
    uint32_t nan_tile, nan_element; /* the first NaN's place, if there are any */
};

/* Counts those of the share's word `i`, and returns it with zeros in their place. */
DEVICE word take_from_word(struct nonfinite *found, word packed, int i, bool had_nans)
{
    word nonfinite = signs_of(DTYPE, magnitudes_from(DTYPE, packed, lowest_nonfinite(DTYPE)));
    word nans = signs_of(DTYPE, magnitudes_from(DTYPE, packed, lowest_nan(DTYPE)));
    found->nans += count_signs(nans);
    found->infs += count_signs(nonfinite ^ nans);
    found->low_infs += count_signs((nonfinite ^ nans) & packed);
    if (!had_nans && nans != 0)
        found->nan_element = i * WORD_ELEMENTS + first_sign(nans);
    return packed & ~spread_signs(nonfinite);
}

/* From the last word to the first, and half at a time: in one stretch of code this rare work would
 * take more registers than any other, and the loop's own would be spilled for it. */
DEVICE void take_nonfinite(struct nonfinite *found, struct words *words, uint32_t tile)
{
    enum { HALF = SHARE_WORDS / 2 };
    bool had_nans = found->nans != 0;
    found->nan_tile = had_nans ? found->nan_tile : tile;
    ROLLED
    for (int first = HALF; first >= 0; first -= HALF) {
#pragma unroll
        for (int i = HALF - 1; i >= 0; i--) {
            word taken = take_from_word(found, words->at[HALF + i], first + i, had_nans);
            words->at[HALF + i] = words->at[i];
            words->at[i] = taken;
        }
    }
}

/* ---- Sums in registers --------------------------------------------------------------------- */

/* f8_e4m3 is read as f16 without moving its exponent's bias, which makes it this much too small. */
DEVICE double reading_scale(void)
{
    return DTYPE == ANYN_F8_E4M3 ? 256 : 1;
}

/* For types of up to 32 bits; exact, but for reading_scale. */
DEVICE float narrow_value(const struct words *words, int element)
{
    uint32_t packed = (uint32_t)words->at[element / WORD_ELEMENTS];
    int at = element % WORD_ELEMENTS;
    switch (DTYPE) {
    case ANYN_F8_E5M2:
        return f16_value((at % 2 ? packed & 0xff00ff00 : permute_bytes(packed, 0x2404)) >>
                         at / 2 * 16);
    case ANYN_F8_E4M3:
        return f16_value((permute_bytes(packed, at / 2 ? 0xb3a2 : 0x9180) << 7 & 0xbf80bf80) >>
                         at % 2 * 16);
    case ANYN_F16: return f16_value(packed >> at * 16);
    case ANYN_BF16: return __uint_as_float(at ? packed & 0xffff0000 : packed << 16);
    default: return __uint_as_float(packed);
    }
}

/* The sum of every second element. f8_e4m3 spans 18 bits, so an f32 holds the sum of 64. f8_e5m2
 * spans 32, and needs a slice made of f32. */
DEVICE double half_sum_of_f8(const struct words *words, int first)
{
    const float start = 0x1.8p23F;
    float slice = start;
    float rest = 0;
#pragma unroll
    for (int i = first; i < SHARE_ELEMENTS; i += 2) {
        float value = narrow_value(words, i);
        float before = slice;
        slice += DTYPE == ANYN_F8_E5M2 ? value : 0;
        rest += DTYPE == ANYN_F8_E5M2 ? value + (before - slice) : value;
    }
    return DTYPE == ANYN_F8_E5M2 ? (double)(slice - start) + rest : rest;
}

DEVICE int type_span(void)
{
    return batch_span(DTYPE, lowest_nonfinite(DTYPE) - 1, 1);
}

DEVICE bool squares_fit_one_f64(void)
{
    return 2 * type_span() + LOG2_SHARE <= F64_PRECISION;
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
        if (squares_fit_one_f64())
            low_squares = fma(value, value, low_squares);
        else
            low_squares += slice_add_square(&high_squares, value);
    }
    if (DTYPE_BYTES == 1 && !with_squares)
        sum = half_sum_of_f8(words, 0) + half_sum_of_f8(words, 1);
    abacus_add(sums, sum * reading_scale(), F64_PRECISION);
    if (with_squares && !squares_fit_one_f64())
        abacus_add(squares, high_squares - start, F64_PRECISION);
    if (with_squares)
        abacus_add(squares, low_squares * (reading_scale() * reading_scale()), F64_PRECISION);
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
    return type_span() <= widest_span();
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
    const int precision = fraction_bits(DTYPE) + 1;
#pragma unroll
    for (int i = 0; i < SHARE_ELEMENTS; i++) {
        double value = DTYPE == ANYN_F64 ? f64_from_bits(words->at[i / WORD_ELEMENTS])
                                         : narrow_value(words, i);
        abacus_add(sums, value, precision);
        if (with_squares && DTYPE == ANYN_F64)
            abacus_add_f64_square(squares, f64_bits(value));
        else if (with_squares)
            abacus_add(squares, value * value, 2 * precision);
    }
}

DEVICE void add_floats(struct abacus sums, struct abacus squares, const struct words *words,
                       word largest, bool with_squares)
{
    if (is_always_close()) {
        add_close_narrow(sums, squares, words, magnitude_limit(DTYPE), with_squares);
        return;
    }
    word smallest = smallest_magnitude(words);
    bool all_zero = magnitude_of(DTYPE, smallest) >= lowest_nonfinite(DTYPE);
    int top = all_zero ? 0 : batch_top(DTYPE, largest);
    /* An f64 goes to the abacus as quickly as to slices, but its square does not. */
    bool worthwhile = DTYPE != ANYN_F64 || (FAST_F64 && with_squares);
    if (!worthwhile || !__all_sync(ALL_LANES, is_close(top, largest, smallest)))
        add_scattered(sums, squares, words, with_squares);
    else if (DTYPE == ANYN_F64)
        add_close_f64(sums, squares, words, top);
    else
        add_close_narrow(sums, squares, words, top, with_squares);
}

#endif
