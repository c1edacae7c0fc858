/* Takes views through an operation on plain arrays, a block at a time and in the order that suits
 * memory. A block is a box. It is read in place if it is contiguous, or on a GPU a lattice or a
 * stencil, and else gathered into a buffer.
 *
 * Most figures do not depend on the order. Those that do are leads: the first element with the best
 * score, such as an argmax. Storage order finds that score, and an element with it. A GPU then
 * settles each block's ties by its trail. The CPU notes the blocks that have the score, and reviews
 * them in index order, but only as far as that element. So a rare score costs part of one block,
 * and a common one a sliver of each. */
#ifndef ANYN_VIEWS_TRAVERSE_H
#define ANYN_VIEWS_TRAVERSE_H

#include "views/arrangement.h"
#include "views/box.h"

enum { MAX_LEADS = 5 };

/* The first element of a block that has its best score. */
struct lead {
    uint128 score; /* 0 if there is none */
    uint64_t position;
};

struct view_block {
    const struct box *box;
    const struct box
        *numbering; /* whose positions the leads come as: the same, but for a ranking */
    struct arrangement arrangement;
    const char *arrays[MAX_VIEWS];
    struct placement placement; /* of those; with no GPU, a block is one thread's and below 2^29 */
    unsigned worker;            /* below traversal_workers */
    bool in_index_order;
    bool is_review;               /* its elements have been counted, and only its leads matter */
    struct lead leads[MAX_LEADS]; /* zeros, for the operation to fill in */
};

/* Runs in the default floating-point mode, and with no GPU, on several threads at once. */
typedef anyn_status block_function(void *context, struct view_block *block);

struct traversal {
    const struct view *views;
    int view_count;
    const struct box *box; /* in index order */
    const struct placement *placement;
    bool has_leads;
    block_function *take;
    void *context;
    const anyn_options *options; /* for its progress function */
    bool takes_lattices;
    bool takes_stencils;    /* two views must then have the same strides */
    bool keeps_index_order; /* within each block, and so needs no leads */
    bool takes_rows; /* with no GPU, a block that lies_in_rows is left to it, with a NULL array */
};

unsigned traversal_workers(const struct traversal *traversal);

anyn_status traverse(const struct traversal *traversal);

/* For tests: makes blocks short, so that a small view has many. 0 ends that. */
void traversal_limit_blocks(uint32_t elements);

#endif
