/* Searches and integer sums of 8- and 16-bit elements, a word at a time. The even elements go to
 * one register and the odd ones to another, where each has twice its own width to work in. */
#ifndef ANYN_AXES_GPU_PACKED_CUH
#define ANYN_AXES_GPU_PACKED_CUH

#include "axes/gpu_loads.cuh"

enum : uint32_t {
    NARROW_BITS = DTYPE_BYTES == 1 ? 8 : 16,
    ONES = DTYPE_BYTES == 1 ? 0x01010101 : 0x00010001,
    TOPS = ONES << (NARROW_BITS - 1),
    WIDE_ONES = DTYPE_BYTES == 1 ? 0x00010001 : 1,
    EVENS = WIDE_ONES * ((1 << NARROW_BITS) - 1)
};

struct widened {
    uint32_t even, odd;
};

DEVICE uint32_t widened_element(struct widened both, int j)
{
    uint32_t wide = j % 2 ? both.odd : both.even;
    return DTYPE_BYTES == 1 ? wide >> j / 2 * 16 & 0xffff : wide;
}

/* score_of, for every element. With the top bits cleared, an addition carries into its own
 * element's top bit and no further, which makes it a comparison. */
DEVICE void score_packs(const struct query *query, struct batch *batch)
{
    const struct scoring *scoring = &query->scoring;
    const uint32_t flip = ONES * (uint32_t)scoring->flip_positive;
    if (scoring->float_sign) {
        const uint32_t to_nan = ~TOPS - ONES * (uint32_t)(scoring->highest_doubled / 2);
        const uint32_t to_negative = query->figure & NEEDS_INDEX ? ~TOPS : TOPS;
        const uint32_t nan_scores = ONES * (uint32_t)scoring->nan_score;
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++) {
            uint32_t magnitudes = (uint32_t)batch->words[i] & ~TOPS;
            uint32_t nans = (uint32_t)spread_signs(magnitudes + to_nan);
            uint32_t negatives =
                (uint32_t)spread_signs((uint32_t)batch->words[i] & (magnitudes + to_negative));
            uint32_t scores = magnitudes ^ (flip ^ TOPS) ^ negatives;
            batch->words[i] = (nan_scores & nans) | (scores & ~nans);
        }
    } else if (DTYPE_BYTES == 1 && query->dtype == ANYN_BOOL) {
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++) {
            batch->words[i] = ((uint32_t)nonzeros(DTYPE, batch->words[i]) >> 7 & ONES) ^ flip;
        }
    } else {
#pragma unroll
        for (int i = 0; i < BATCH && has_word(batch, i); i++)
            batch->words[i] ^= flip;
    }
}

DEVICE uint32_t wide_max(uint32_t a, uint32_t b)
{
    return DTYPE_BYTES == 1 ? __vmaxu2(a, b) : max(a, b);
}

/* A key is a score above the number of words that follow its own, so one max finds both. */
DEVICE void find_best_packs(const struct query *query, union tally *tallies, int lines,
                            struct batch batch, uint64_t first)
{
    struct widened keys = {0, 0};
    score_packs(query, &batch);
#pragma unroll
    for (int i = 0; i < BATCH && has_word(&batch, i); i++) {
        uint32_t scores = (uint32_t)batch.words[i];
        uint32_t places = WIDE_ONES * (BATCH - 1 - i);
        keys.even =
            wide_max(keys.even, __byte_perm(scores, places, DTYPE_BYTES == 1 ? 0x2604 : 0x1054));
        keys.odd =
            wide_max(keys.odd, __byte_perm(scores, places, DTYPE_BYTES == 1 ? 0x3614 : 0x3254));
    }
    uint32_t key = 0;
    int winner = 0;
#pragma unroll
    for (int j = 0; j < PACK; j++) {
        if (lines > 1 || j == 0 || (batch.is_packed && widened_element(keys, j) > key)) {
            key = widened_element(keys, j);
            winner = j;
        }
        union tally *tally = &tallies[lines > 1 ? j : 0];
        if ((lines > 1 || j == PACK - 1) && key >> NARROW_BITS > (uint32_t)tally->best.score) {
            tally->best.score = key >> NARROW_BITS;
            tally->best.index = first + (BATCH - 1 - key % BATCH) * PACK + winner;
        }
    }
}

/* An integer's score is itself, made unsigned by a bias that comes off at the end. */
DEVICE void add_integer_packs(const struct query *query, union tally *tallies, int lines,
                              struct batch batch)
{
    struct widened sums = {0, 0};
    score_packs(query, &batch);
#pragma unroll
    for (int i = 0; i < BATCH && has_word(&batch, i); i++) {
        sums.even += (uint32_t)batch.words[i] & EVENS;
        sums.odd += (uint32_t)batch.words[i] >> NARROW_BITS & EVENS;
    }
    int sum = 0;
#pragma unroll
    for (int j = 0; j < PACK; j++) {
        /* An element that does not count is 0. */
        sum += (int)widened_element(sums, j) - (int)query->scoring.flip_positive * batch.present;
        if (lines > 1 || j == PACK - 1) {
            union tally *tally = &tallies[lines > 1 ? j : 0];
            tally->integer = halves_of(whole_of(tally->integer) + sum);
            sum = 0;
        }
    }
}

/* For a variance of bytes, which their bias does not change. A line's sums never fill an f64. */
DEVICE void add_byte_squares(const struct query *query, union tally *tallies, int lines,
                             struct batch batch)
{
    score_packs(query, &batch);
#pragma unroll
    for (int j = 0; j < lines; j++) {
        const uint32_t ones = lines == 1 && batch.is_packed ? ONES : 1U << 8 * j;
        int sum = 0;
        int squares = 0;
#pragma unroll
        for (int i = 0; i < BATCH && has_word(&batch, i); i++) {
            uint32_t bytes = (uint32_t)batch.words[i];
            sum = dot(ANYN_U8, bytes, ones, sum);
            squares = dot(ANYN_U8, bytes, bytes & ones * UINT8_MAX, squares);
        }
        tallies[j].real.sum.head += sum;
        tallies[j].real.squares.head += squares;
    }
}

#endif
