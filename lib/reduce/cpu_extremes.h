/* Min and max. Indices stay out of the loop: a block's extremes are merged under the index of its
 * first element, and only the block that wins is searched. */
#ifndef ANYN_REDUCE_CPU_EXTREMES_H
#define ANYN_REDUCE_CPU_EXTREMES_H

#include "reduce/cpu_block.h"
#include "reduce/ties.h"

/* key_of with its top bit flipped, since x86 compares signed lanes best. It is its own inverse. */
SHARED element signed_key(element bits)
{
    if (is_float(DTYPE))
        return bits ^ ((element)((signed_element)bits >> (ELEMENT_BITS - 1)) & MAGNITUDE_BITS);
    return is_signed_integer(DTYPE) ? bits : bits ^ SIGN_BIT;
}

/* The NaNs have the keys at both ends. Adding this wraps them all round to the bottom, and taking
 * it away, to the top. So they lose or win, as the policy says, at the cost of one addition. */
SHARED element nan_rotation(bool skip_nan)
{
    element nans = is_float(DTYPE) ? sign_bit(DTYPE) - lowest_nan(DTYPE) : 0;
    return skip_nan ? nans : -nans;
}

SHARED void scan_sides(const struct block *block, bool low, bool high, bool skip_nan, element *best)
{
    element rotation = nan_rotation(skip_nan);
    signed_element lows[LANES];
    signed_element highs[LANES];
    size_t rows = row_count(block);
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
        element key = signed_key(element_in(block->data, lane));
        lows[lane] = (signed_element)(key - rotation);
        highs[lane] = (signed_element)(key + rotation);
    }
    /* Rows go in twos, so that fewer steps wait for the last. */
#pragma GCC unroll 2
    for (size_t r = rows % 2; r < rows; r += 2) {
        const char *row = fetch_row(block, r);
        const char *partner = fetch_row(block, r + 1);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            element key = signed_key(element_in(row, lane));
            element other = signed_key(element_in(partner, lane));
            if (low)
                lows[lane] = lower(lows[lane], lower((signed_element)(key - rotation),
                                                     (signed_element)(other - rotation)));
            if (high)
                highs[lane] = higher(highs[lane], higher((signed_element)(key + rotation),
                                                         (signed_element)(other + rotation)));
        }
    }
    if (low)
        best[LOW] = signed_key((element)lowest_lane(lows) + rotation);
    if (high)
        best[HIGH] = signed_key((element)highest_lane(highs) - rotation);
}

/* Sets the best element of each side that is asked for. It is a NaN if one propagates, or if there
 * is nothing else. */
PASS void scan_extremes(const struct block *block, const struct question *question, element *best)
{
    if (!needs_side(question->figures, LOW))
        scan_sides(block, false, true, question->skip_nan, best);
    else if (!needs_side(question->figures, HIGH))
        scan_sides(block, true, false, question->skip_nan, best);
    else
        scan_sides(block, true, true, question->skip_nan, best);
}

SHARED bool is_tie(struct ties ties, element bits)
{
    return (element)((bits & (element)ties.mask) - (element)ties.low) <= (element)ties.width;
}

/* The position of the first element that ties with `bits`. One of them must. */
PASS size_t find_first(const char *data, size_t length, element bits)
{
    struct ties ties = ties_with(DTYPE, bits);
    size_t start = 0;
    for (; start + LANES < length; start += LANES) {
        element found = 0;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            found |= is_tie(ties, element_in(data, start + lane));
        if (found)
            break;
    }
    while (!is_tie(ties, element_in(data, start)))
        start++;
    return start;
}

/* The block holds a NaN. */
static void note_first_nan(struct partial *partial, const struct block *block)
{
    if (block->first < partial->first_nan)
        partial->first_nan =
            block->first + find_first(block->data, block->length, lowest_nan(DTYPE));
}

/* Merges into `leaders`, whose indices are those of blocks. */
static void add_extremes(struct partial *partial, struct extreme *leaders, struct block *block)
{
    element best[SIDES];
    scan_extremes(block, &partial->question, best);
    end_pass(block);
    for (int side = LOW; side < SIDES; side++) {
        if (!needs_side(partial->question.figures, side))
            continue;
        struct extreme found = {side_key(DTYPE, side, key_of(DTYPE, best[side])), block->first};
        if (!is_nan(DTYPE, best[side]))
            extreme_merge(DTYPE, &leaders[side], found);
        else if (!partial->question.skip_nan)
            note_first_nan(partial, block);
    }
}

/* Finds each leader within its block, if that is asked for and it would win, and merges it. */
static void settle_extremes(struct partial *partial, struct extreme *leaders, const char *data,
                            uint64_t count, uint64_t first)
{
    for (int side = LOW; side < SIDES; side++) {
        struct extreme leader = leaders[side];
        struct extreme merged = partial->extremes[side];
        extreme_merge(DTYPE, &merged, leader);
        if ((partial->question.figures & (side == LOW ? ANYN_ARGMIN : ANYN_ARGMAX)) &&
            leader.index != ANYN_NO_INDEX && merged.index == leader.index) {
            uint64_t passed = leader.index - first;
            leader.index += find_first(data + passed * DTYPE_BYTES, count - passed,
                                       bits_of_key(DTYPE, side_key(DTYPE, side, leader.key)));
        }
        extreme_merge(DTYPE, &partial->extremes[side], leader);
    }
}

#endif
