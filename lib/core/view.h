/* Strided arrays: checking a caller's view, and putting it in the form that is quickest to walk. */
#ifndef ANYN_CORE_VIEW_H
#define ANYN_CORE_VIEW_H

#include "core/dtype.h"
#include "core/placement.h"

/* A checked anyn_view that holds its own shape and strides. Its count is below 2^63, and if that
 * is not 0, each element's offset from `data` fits an int64_t. */
struct view {
    const char *data; /* the element whose coordinates are all 0 */
    anyn_dtype dtype;
    int axes;
    uint64_t count;
    uint64_t shape[ANYN_MAX_AXES];
    int64_t strides[ANYN_MAX_AXES]; /* in bytes; 0 on an axis of one element, or in an empty view */
};

/* Keeps the axes as they are. `name` is the argument's. */
anyn_status view_of(struct view *view, const anyn_view *given, const char *name);

/* From the lowest byte of any element to the highest: what `place` needs. A kernel's address for
 * `data` is as far past its address for the span. An empty view spans no bytes. */
struct array_bytes view_span(const struct view *view);

/* Drops the axes of one element, and joins neighbours that step as one in all `count` views, which
 * have one shape. Each element keeps its index. At least one axis is left. */
void view_merge_axes(struct view *views, int count);

/* Whether a view with merged axes is a plain array. */
static inline bool view_is_contiguous(const struct view *view)
{
    return view->axes == 1 && (view->count <= 1 || view->strides[0] == size_of(view->dtype));
}

/* The bytes from `data` to the element with this index. */
int64_t view_offset(const struct view *view, uint64_t index);

#endif
