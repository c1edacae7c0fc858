/* Lines that the CPU takes together, one to a lane. All of this needs the default floating-point
 * mode. */
#ifndef ANYN_AXES_CPU_BUNDLE_H
#define ANYN_AXES_CPU_BUNDLE_H

#include "axes/cpu_patch.h"
#include "axes/cpu_tile.h"

struct bundle {
    const struct lines *lines;
    size_t count;
    /* Its lines start at consecutive elements, so that tiles need no copying. If they are more
     * than COPIED_LANES, only the first's offset and slot are then listed. */
    bool adjacent;
    bool in_sequence; /* its slots are consecutive */
    int64_t offsets[COPIED_LANES];
    uint64_t slots[COPIED_LANES];
};

/* The most lines that a bundle takes. */
size_t bundle_width(const struct lines *lines);

/* Takes one or more of the lines from `line` up to `end`. */
void bundle_start(struct bundle *bundle, const struct lines *lines, uint64_t line, uint64_t end);

static inline struct spot bundle_spot(const struct bundle *bundle, size_t lane)
{
    const struct line_axis *axis = &bundle->lines->kept[0];
    if (!bundle->adjacent)
        return (struct spot){bundle->offsets[lane], bundle->slots[lane]};
    return (struct spot){bundle->offsets[0] + (int64_t)lane * axis->stride,
                         bundle->slots[0] + lane * axis->step};
}

/* Tallies that are being added to. A line may have several lanes, `count` apart. */
struct open_tallies {
    union tallies tallies;
    size_t lanes; /* those in use; start from 0 */
};

/* Chooses centres for the lanes that come into use, up to `lanes`, and for those that pad them.
 * Every thread chooses the same. */
typedef void centre_kernel(const struct bundle *bundle, struct open_tallies *open, size_t lanes);

/* Adds each line's positions from `from` up to `to`, which come after all that were added. */
void bundle_add(const struct bundle *bundle, struct open_tallies *open, uint64_t from, uint64_t to,
                struct misses *misses);

/* Leaves each line's tally in its first lane. */
void bundle_close(const struct bundle *bundle, struct open_tallies *open);

/* Both are closed, and only `other` must have had something added. */
void bundle_merge(const struct bundle *bundle, struct open_tallies *total,
                  const struct open_tallies *other);

/* Uses up the tallies, and returns the troubles of the lines that they settle. If no addition
 * overflowed, a sum that is not finite is an answer too. */
unsigned bundle_answer(const struct bundle *bundle, union tallies *tallies, bool overflowed,
                       struct chosen *unproven);

/* Tries the unproven lines again about their centres, with `open` as room. Leaves the rest of them
 * listed, and returns the others' troubles. Only f64 may be scaled, which takes another pass. */
unsigned bundle_centre(const struct bundle *bundle, struct open_tallies *open, bool is_scaled,
                       struct chosen *unproven);

/* Answers some of the lines from `line` up to `end`, if they are better done without tallies.
 * Returns how many, which may be none. */
size_t answer_at_once(const struct lines *lines, uint64_t line, uint64_t end, bool may_be_long,
                      struct misses *misses);

#endif
