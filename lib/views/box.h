/* A rectangular part of one or two views of one shape, with its axes in any order and direction.
 * A position counts in the box's own C order; an index, in that of the whole views. An index is
 * linear in the coordinates just as an offset is, so the two are carried along in the same way. */
#ifndef ANYN_VIEWS_BOX_H
#define ANYN_VIEWS_BOX_H

#include "core/view.h"

/* The maps are each view's offsets in bytes, and then the indices. */
enum { MAX_VIEWS = 2, INDICES = MAX_VIEWS, MAPS };

struct box {
    int axes;
    uint64_t count; /* 1 or more */
    int64_t origins[MAPS];
    struct box_axis {
        uint64_t extent;
        int64_t steps[MAPS];
    } along[ANYN_MAX_AXES];
};

/* All of `count` views, in index order. */
void box_of(struct box *box, const struct view *views, int count);

void box_copy(struct box *to, const struct box *from);

uint64_t box_index(const struct box *box, uint64_t position);

/* What the box covers of `whole`, which has this map, with merged axes. */
void box_view(struct view *view, const struct box *box, const struct view *whole, int map);

/* Sorts and turns the axes so that the addresses rise. Returns false if the views disagree. */
bool box_to_storage_order(struct box *box);

/* The same for one view, whatever the other. */
void box_to_order_of(struct box *box, int view);

void box_to_index_order(struct box *box);

/* Leaves out the axes along which no address changes. */
void box_drop_repeats(struct box *box);

/* Keeps the elements that come after a position and first differ from it on `axis`. Returns false
 * if there are none. */
bool box_keep_after(struct box *box, uint64_t position, int axis);

/* Of a box in index order, keeps at least the elements below an index; likewise. */
bool box_keep_below(struct box *box, uint64_t index);

/* A box cut into equal parts, but for those at its far sides. They are numbered in its C order. */
struct cut {
    uint64_t parts;
    uint64_t extents[ANYN_MAX_AXES];
};

/* Parts have at most `most` elements, in runs that are as long as can be in every view. */
void box_cut(struct cut *cut, const struct box *box, uint64_t most);

/* Parts have at most `most` elements, whose positions follow each other. */
void box_cut_slabs(struct cut *cut, const struct box *box, uint64_t most);

void box_part(struct box *part, const struct box *box, const struct cut *cut, uint64_t number);

#endif
