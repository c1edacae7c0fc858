/* A view as the back ends see it: so many lines of one length, and where their answers go. */
#ifndef ANYN_AXES_LINES_H
#define ANYN_AXES_LINES_H

#include "axes/rule.h"

struct line_axis {
    uint64_t extent;
    int64_t stride; /* in bytes */
    uint64_t step;  /* in slots of the output; for a reduced axis, in the index if one is wanted */
};

/* The kept axes number the lines, and the reduced ones the positions in a line. There is at least
 * one of each, the fastest first. A run is the part of a line along its fastest axis.
 *
 * Reduced axes that only repeat an element are left out, so each position stands for `repeats`. */
struct lines {
    struct query query;
    const char *data;
    void *out;
    uint64_t count, positions, repeats;
    int kept_count, reduced_count;
    struct line_axis kept[ANYN_MAX_AXES], reduced[ANYN_MAX_AXES];
};

struct spot {
    int64_t offset; /* in bytes */
    uint64_t slot;
};

/* A GPU has no instruction for this, and a copy at each use would be a third of a kernel. */
SHARED_COLD uint64_t quotient_of(uint64_t number, uint64_t divisor)
{
    return number / divisor;
}

/* As if the first axis had no end, corrected for each time that an axis goes back to its start. */
SHARED struct spot locate(const struct line_axis *axes, int count, uint64_t number)
{
    uint64_t offset = number * axes[0].stride;
    uint64_t slot = number * axes[0].step;
    ROLLED
    for (int i = 1; i < count; i++) {
        const struct line_axis *inner = &axes[i - 1];
        number = quotient_of(number, inner->extent);
        offset += number * (axes[i].stride - inner->extent * inner->stride);
        slot += number * (axes[i].step - inner->extent * inner->step);
    }
    struct spot spot = {(int64_t)offset, slot};
    return spot;
}

SHARED struct spot locate_line(const struct lines *lines, uint64_t line)
{
    return locate(lines->kept, lines->kept_count, line);
}

SHARED int64_t locate_position(const struct lines *lines, uint64_t position)
{
    return locate(lines->reduced, lines->reduced_count, position).offset;
}

/* That of the first of a position's repeats. */
SHARED uint64_t index_of_position(const struct lines *lines, uint64_t position)
{
    return locate(lines->reduced, lines->reduced_count, position).slot;
}

/* Makes the tally of a line's positions that of all its elements. */
SHARED void tally_repeat(enum work work, const struct lines *lines, union tally *tally)
{
    if (work == FIND_BEST) {
        tally->best.index = index_of_position(lines, tally->best.index);
    } else if (work == ADD_INTEGERS) {
        tally->integer = halves_of(whole_of(tally->integer) * lines->repeats);
    } else {
        tally->real.sum = estimate_times(tally->real.sum, (double)lines->repeats);
        tally->real.sum.slack += is_countable(&lines->query) ? 0 : INFINITY;
        tally->real.skipped *= lines->repeats;
        if (work == ADD_SQUARES)
            tally->real.squares = estimate_times(tally->real.squares, (double)lines->repeats);
    }
}

SHARED uint64_t distance_of(int64_t stride)
{
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* Whether neighbouring lines lie closer together than a line's own elements do. */
SHARED bool lie_side_by_side(const struct lines *lines)
{
    return lines->kept[0].extent > 1 &&
           (lines->reduced[0].extent == 1 ||
            distance_of(lines->kept[0].stride) < distance_of(lines->reduced[0].stride));
}

#endif
