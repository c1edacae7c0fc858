/* The box around the finite mismatches. An index's coordinate on an axis is (index % period) /
 * stride, so it is enough to keep the lowest and highest remainder, and divide at the end. */
#ifndef ANYN_COMPARE_REGION_H
#define ANYN_COMPARE_REGION_H

#include "core/shared.h"

/* Axes longer than 1. On a GPU, each lane of a warp looks after one. */
enum { LONG_AXES = 32 };

struct layout {
    uint64_t long_axes; /* a bit for each axis of the caller's shape that is one of these */
    uint64_t axes;      /* 1 or more */
    uint64_t periods[LONG_AXES + 1]; /* the first is the array's length; each next is the stride */
};

/* Of remainders. It is empty while low > high. */
struct range {
    uint64_t low, high;
};

SHARED struct range empty_range(void)
{
    struct range range = {UINT64_MAX, 0};
    return range;
}

SHARED void range_add(struct range *range, uint64_t low, uint64_t high)
{
    range->low = min_u64(range->low, low);
    range->high = max_u64(range->high, high);
}

/* The least that reaches both ends of an axis. */
SHARED struct range whole_range(uint64_t period, uint64_t stride)
{
    struct range range = {stride - 1, period - stride};
    return range;
}

SHARED bool range_covers(struct range range, struct range other)
{
    return range.low <= other.low && range.high >= other.high;
}

/* The quick way to add a run of pairs that starts and ends with a mismatch: its ends say all unless
 * the axis starts again between them. Returns false if its marks must be looked at. */
SHARED bool range_add_run(struct range *range, uint64_t remainder, uint64_t width, uint64_t period,
                          struct range whole)
{
    if (remainder + width >= period)
        return range_covers(*range, whole);
    range_add(range, remainder, remainder + width);
    return true;
}

/* `marks` has a bit for each of up to 64 consecutive pairs, of which the first has `remainder`. */
SHARED void range_add_marks(struct range *range, uint64_t marks, uint64_t remainder,
                            uint64_t period)
{
    for (; marks != 0; remainder = 0) {
        uint64_t room = period - remainder;
        uint64_t here = room < 64 ? marks & (((uint64_t)1 << room) - 1) : marks;
        if (here != 0)
            range_add(range, remainder + trailing_zeros(here), remainder + highest_bit(here));
        marks = room < 64 ? marks >> room : 0;
    }
}

#endif
