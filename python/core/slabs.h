/* Long work on views, cut into slabs between which Ctrl-C is heard. It is for the calls that
 * report no progress: those on contiguous arrays, and along axes. */
#ifndef ANYN_PYTHON_SLABS_H
#define ANYN_PYTHON_SLABS_H

#include "python/core/call.h"

/* The same block of one view, or of two that have one shape. */
struct slab {
    anyn_view views[2];
    uint64_t count;
    uint64_t first; /* the index of its first element, in the C order of the axes that may be cut */
};

typedef anyn_status slab_step(const struct slab *slab, const anyn_options *options, void *context);

/* Whether the view is more than one slab. */
bool is_long(const struct py_view *view);

/* Takes the slabs in order. It never cuts the axes whose bits are set in `whole`. `b` may be NULL.
 */
anyn_status for_each_slab(struct call *call, const struct py_view *a, const struct py_view *b,
                          uint64_t whole, slab_step *step, void *context);

#endif
