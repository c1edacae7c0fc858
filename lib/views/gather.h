/* Copying a view, with merged axes and one element or more, to a plain array in C order. */
#ifndef ANYN_VIEWS_GATHER_H
#define ANYN_VIEWS_GATHER_H

#include "core/view.h"

#include <stdlib.h>

/* The axis along which the elements lie closest together, though not in one place. */
static inline int nearest_axis(const struct view *view)
{
    int best = view->axes - 1;
    for (int axis = best - 1; axis >= 0; axis--)
        if (view->strides[axis] != 0 && llabs(view->strides[axis]) < llabs(view->strides[best]))
            best = axis;
    return best;
}

/* Whether a few rows at a time can be gathered as quickly as all. */
static inline bool lies_in_rows(const struct view *view)
{
    return view->axes <= 2 && nearest_axis(view) == view->axes - 1;
}

/* `threads` is the most to use, or 0 for all. */
void gather_on_cpu(void *to, const struct view *view, unsigned threads);

/* Queues the copy on the placement's GPU and stream. The view is in that placement's array number
 * `array`, and has fewer than 2^31 bytes of elements. The GPU reaches `to`, aligned to 16. */
anyn_status gather_on_gpu(void *to, const struct view *view, const struct placement *placement,
                          int array);

#endif
