/* How a traversal goes through its views: in which order, in what blocks, and which of them it must
 * gather. */
#ifndef ANYN_VIEWS_ITINERARY_H
#define ANYN_VIEWS_ITINERARY_H

#include "views/traverse.h"

struct itinerary {
    struct traversal asked;
    struct placement placement; /* of each block */
    unsigned workers;
    struct box box;
    bool in_index_order;
    struct cut blocks;

    /* A view that may be gathered has `buffer_length` elements in each worker's buffer. */
    bool is_buffered[MAX_VIEWS];
    uint64_t buffer_length;
    bool in_place; /* no block is gathered, but for a review */
};

void itinerary_of(struct itinerary *itinerary, const struct traversal *traversal);

/* box_cut, within the tests' limit. */
void cut_into_blocks(struct cut *cut, const struct box *box, uint64_t most);

/* Finds each view's part of a block, and notes how it can be read where it lies. Returns a bit for
 * each that cannot. */
unsigned arrange(struct arrangement *arrangement, struct view *parts,
                 const struct itinerary *itinerary, const struct box *box);

/* Where a view starts in a buffer; and for `view_count`, the buffer's size. */
size_t buffer_offset(const struct itinerary *itinerary, int view);

/* The two ways to settle ties when the order is not that of the indices. */

static inline bool needs_review(const struct itinerary *itinerary)
{
    return itinerary->asked.has_leads && !itinerary->in_index_order &&
           itinerary->placement.device == ANYN_CPU;
}

static inline bool needs_ranking(const struct itinerary *itinerary)
{
    return itinerary->asked.has_leads && !itinerary->in_index_order &&
           itinerary->placement.device != ANYN_CPU;
}

#endif
