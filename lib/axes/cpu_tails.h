/* Sums of one tile whose tails add up the heads' errors plainly. What a tail loses in turn is
 * bounded once a tile, which takes about half the steps of measuring it at each row. */
#ifndef ANYN_AXES_CPU_TAILS_H
#define ANYN_AXES_CPU_TAILS_H

#include "axes/cpu_tile.h"

/* Neither term is negative, so their order tells which loses bits, and three additions do for six.
 * Returns what was rounded off. */
SHARED double add_magnitude(double *head, double value)
{
    const double larger = *head > value ? *head : value;
    const double smaller = *head < value ? *head : value;
    *head = larger + smaller;
    return (larger - *head) + smaller;
}

/* What a tail can reach, and what it can lose, as parts of the most that its head can be. It grows
 * by at most 2^-52 a row, and each addition loses 2^-53 of it. The 3 covers a row's own roundings.
 */
SHARED double tail_reach(double rows)
{
    return rows * 0x1p-52;
}

SHARED double tail_loss(double rows)
{
    return (rows + 3) * (rows + 3) * 0x1p-106;
}

/* A line's first tile has nothing to be added to. */
SHARED void add_to_tally(bool is_first, struct estimates *totals, size_t lane, struct estimate more)
{
    if (!is_first)
        estimate_merge(&more, lane_estimate(totals, lane));
    set_lane_estimate(totals, lane, more);
}

#endif
