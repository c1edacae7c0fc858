/* Lines that go through the whole-array reduction: the long, and the unproven. */
#ifndef ANYN_AXES_CPU_EXACT_H
#define ANYN_AXES_CPU_EXACT_H

#include "axes/lines.h"

/* Whether the runs are dense, and long enough for the whole-array reduction to be quicker. */
bool suits_single_lines(const struct lines *lines);

/* Unproven lines are read again this many at a time, since they may share cache lines. */
enum { EXACT_LINES = 16 };

/* Adds the positions from `from` up to `to`, of the lines at these offsets, to started partials. */
void add_exactly(struct partial *partials, const struct lines *lines, const int64_t *offsets,
                 size_t count, uint64_t from, uint64_t to);

#endif
