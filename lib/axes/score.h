/* In a file that is built once per size of element: the score of one. */
#ifndef ANYN_AXES_SCORE_H
#define ANYN_AXES_SCORE_H

#include "axes/rule.h"
#include "cpu/element.h"

SHARED bool has_nan_bits(const struct scoring *scoring, element bits)
{
    return (element)(bits << 1) > (element)scoring->highest_doubled;
}

/* Any true bool counts as 1. */
SHARED element counted_as(const struct scoring *scoring, element bits)
{
    element highest = (element)scoring->highest_bits;
    return DTYPE_BYTES == 1 && bits > highest ? highest : bits;
}

SHARED element score_of(const struct scoring *scoring, element bits)
{
    bits = counted_as(scoring, bits);
    element positive = (bits | (element)scoring->float_sign) ^ (element)scoring->flip_positive;
    element negative = bits ^ (element)scoring->flip_negative;
    element score = bits > (element)scoring->highest_positive ? negative : positive;
    element nan_score = (element)scoring->nan_score;
    return has_nan_bits(scoring, bits) ? nan_score : score;
}

/* best_answer for a min or max, kept narrow. */
SHARED element element_of_score(const struct scoring *scoring, element score)
{
    element sign = (element)scoring->float_sign;
    element positive = score ^ (element)scoring->flip_positive;
    element negative = score ^ (element)scoring->flip_negative;
    element bits = (positive & sign) == sign ? positive ^ sign : negative;
    bool is_nan = (sign != 0) & (score == (element)scoring->nan_score);
    return is_nan ? (element)scoring->nan : bits;
}

#endif
