#include "views/pair.h"

#include "core/status.h"

#include <inttypes.h>

static anyn_status check_same_shape(const struct view *a, const struct view *b)
{
    if (a->axes != b->axes)
        return FAIL(ANYN_INVALID, "the shapes differ: `a` has %d axes, and `b` %d", a->axes,
                    b->axes);
    for (int axis = 0; axis < a->axes; axis++)
        if (a->shape[axis] != b->shape[axis])
            return FAIL(ANYN_INVALID,
                        "the shapes differ: on axis %d, `a` has %" PRIu64
                        " elements, and `b` %" PRIu64,
                        axis, a->shape[axis], b->shape[axis]);
    return ANYN_OK;
}

anyn_status view_pair_of(struct view_pair *pair, const anyn_view *a, const anyn_view *b,
                         const anyn_options *options)
{
    struct view *views = pair->views;
    TRY(view_of(&views[0], a, "a"));
    TRY(view_of(&views[1], b, "b"));
    TRY(check_same_shape(&views[0], &views[1]));
    TRY(check_options(&options));
    if (views->count != 0)
        box_of(&pair->box, views, 2);
    view_merge_axes(views, 2);
    pair->options = options;
    struct array_bytes spans[] = {view_span(&views[0]), view_span(&views[1])};
    return place(&pair->placement, spans, 2, options);
}
