/* Long work on contiguous arrays, whose calls report no progress, cut into slabs between which
 * Ctrl-C is heard. */
#ifndef ANYN_PYTHON_SLABS_H
#define ANYN_PYTHON_SLABS_H

#include "python/core/call.h"

/* The same stretch of one array, or of two. */
struct slab {
    const void *data[2];
    uint64_t count, first;
};

typedef anyn_status slab_step(const struct slab *slab, const anyn_options *options, void *context);

/* Whether the view is more than one slab. */
bool is_long(const struct py_view *view);

/* Takes the slabs in order, of views that are in C order and have one shape. `b` may be NULL. */
anyn_status for_each_slab(struct call *call, const struct py_view *a, const struct py_view *b,
                          slab_step *step, void *context);

#endif
