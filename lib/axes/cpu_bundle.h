/* Lines that the CPU takes together, one to a lane. All of this needs the default floating-point
 * mode, and what returns a number returns the lines' troubles. */
#ifndef ANYN_AXES_CPU_BUNDLE_H
#define ANYN_AXES_CPU_BUNDLE_H

#include "axes/cpu_tile.h"
#include "axes/lines.h"

struct bundle {
    const struct lines *lines;
    size_t count;
    bool adjacent; /* its lines start at consecutive elements, so that tiles need no copying */
    int64_t offsets[TILE_LANES];
    uint64_t slots[TILE_LANES];
};

/* The most lines that a bundle takes. */
size_t bundle_width(const struct lines *lines);

/* Takes one or more of the lines from `line` up to `end`. */
void bundle_start(struct bundle *bundle, const struct lines *lines, uint64_t line, uint64_t end);

/* Sets a tally for each line, of its positions from `from` up to `to`. There is room for
 * TILE_LANES. */
void bundle_tally(const struct bundle *bundle, uint64_t from, uint64_t to, union tally *tallies);

void bundle_merge(const struct bundle *bundle, union tally *tallies, const union tally *others);

unsigned bundle_answer(const struct bundle *bundle, const union tally *tallies);

/* Whether the runs are dense, and long enough for the whole-array reduction to be quicker. */
bool suits_single_lines(const struct lines *lines);

/* Does one such line, with at most so many threads. */
unsigned answer_single_line(const struct lines *lines, uint64_t line, unsigned threads);

#endif
