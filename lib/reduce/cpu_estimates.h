/* Sums of floats that are spread too widely to be quick, for a caller who can read them again. They
 * take one slice, and a plain sum of the rest that may round. A bound on that rounding goes into a
 * second partial, the slack, by which cpu_proof.c then judges whether any figure could have moved.
 */
#ifndef ANYN_REDUCE_CPU_ESTIMATES_H
#define ANYN_REDUCE_CPU_ESTIMATES_H

#include "reduce/cpu_slices.h"

enum {
    /* With 2^k terms below 1, each rest is below 2^(k - 52), and a lane's sum of them below
     * 2^(2k - 55). Adding to that loses under 2^(2k - 108); all other losses come to far less. */
    LOG2_SLACK = 2 * LOG2_BLOCK_LENGTH - 106,
    /* An f64 this many binades down counts as zero, lest scaling make it subnormal, which is slow.
     */
    DROPPED_BINADES = 120
};

struct estimate {
    int top;                    /* the guess: all values are below 2^top */
    element largest;            /* magnitude */
    double slices[2], rests[2]; /* scaled, of the values and of their squares */
};

SHARED int estimate_shift(const struct estimate *estimate)
{
    return log2_scale((struct window){estimate->top, 0});
}

/* Where an f64's square is rounded before it is added, the error must follow it. */
SHARED double square_into_slice(double *slice, double value)
{
#ifndef FP_FAST_FMA
    if (DTYPE == ANYN_F64)
        return slice_add_square(slice, value) + square_error(value);
#endif
    return slice_add_square(slice, value);
}

SHARED real decode_above(const char *row, size_t lane, int part, signed_element floor)
{
    if (DTYPE != ANYN_F64)
        return decode(row, lane, part);
    element bits = element_in(row, lane);
    return real_of((signed_element)(bits & MAGNITUDE_BITS) < floor ? 0 : bits);
}

SHARED void estimate_terms(const struct block *block, bool with_squares, struct estimate *estimate)
{
    size_t passes = 1 + with_squares; /* that this one stands for */
    int shift = estimate_shift(estimate);
    double scale = power_of_two(shift);
    int floor_field = estimate->top - DROPPED_BINADES + REAL_BIAS;
    signed_element floor =
        (signed_element)((real_word)(floor_field > 0 ? floor_field : 0) << REAL_FRACTION_BITS);
    double starts[2] = {start_of(0, estimate->top + shift),
                        start_of(0, 2 * (estimate->top + shift))};
    double slices[2][REAL_LANES];
    double rests[2][REAL_LANES] = {{0}};
    signed_element highs[LANES] = {0};
#pragma omp simd
    for (size_t lane = 0; lane < REAL_LANES; lane++) {
        slices[VALUE][lane] = starts[VALUE];
        slices[SQUARE][lane] = starts[SQUARE];
    }
    for (size_t r = 0; r < row_count(block); r++) {
        const char *row = block->data + r * ROW_BYTES;
        for (size_t pass = 0; pass < passes; pass++)
            give_hint(block->hints, r * passes + pass);
#pragma omp simd
        for (size_t lane = 0; lane < REAL_LANES; lane++) {
            for (int part = 0; part < PARTS; part++) {
                double value = decode_above(row, lane, part, floor) * scale;
                rests[VALUE][lane] += slice_add(&slices[VALUE][lane], value);
                if (with_squares)
                    rests[SQUARE][lane] += square_into_slice(&slices[SQUARE][lane], value);
            }
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            highs[lane] =
                higher(highs[lane], (signed_element)(element_in(row, lane) & MAGNITUDE_BITS));
    }
    for (int term = VALUE; term <= (with_squares ? SQUARE : VALUE); term++) {
        estimate->slices[term] = total_of(slices[term], starts[term]);
        estimate->rests[term] = total_of(rests[term], 0);
    }
    estimate->largest = highest_lane(highs);
}

PASS void estimate_sums(const struct block *block, bool with_squares, struct estimate *estimate)
{
    if (with_squares)
        estimate_terms(block, true, estimate);
    else
        estimate_terms(block, false, estimate);
}

SHARED void add_estimate(int64_t *limbs, int64_t *slack, const struct estimate *estimate,
                         enum term term, size_t length)
{
    int power = term == VALUE ? 1 : 2;
    int origin = power * (real_origin() - estimate_shift(estimate));
    int position = power * (real_origin() + estimate->top) + LOG2_SLACK;
    add_total(limbs, estimate->slices[term], origin);
    add_total(limbs, estimate->rests[term], origin);
    exact_add(slack, (int64_t)length, position > 0 ? position : 0);
}

/* `top` is a guess, which only rises. Returns false, and adds nothing, if the block is not finite.
 */
static bool add_estimates(struct partial *partial, struct partial *slack, struct block block,
                          int *top)
{
    bool with_squares = partial->question.figures & NEEDS_SQUARES;
    struct estimate estimate = {.top = *top};
    estimate_sums(&block, with_squares, &estimate);
    if (estimate.largest >= lowest_nonfinite(DTYPE))
        return false;
    if (top_of(estimate.largest) > *top) {
        estimate.top = *top = top_of(estimate.largest);
        estimate_sums(&block, with_squares, &estimate);
    }
    slack->count += block.length;
    add_estimate(partial->sum, slack->sum, &estimate, VALUE, block.length);
    if (with_squares)
        add_estimate(partial->squares, slack->squares, &estimate, SQUARE, block.length);
    return true;
}

#endif
