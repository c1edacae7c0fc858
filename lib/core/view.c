#include "core/view.h"

#include "core/status.h"

static anyn_status take_shape(struct view *view, const uint64_t *shape, const char *name)
{
    bool overflows = false;
    bool is_empty = false;
    int64_t count = 1;
    for (int axis = 0; axis < view->axes; axis++) {
        view->shape[axis] = shape[axis];
        overflows |= __builtin_mul_overflow(count, shape[axis], &count);
        is_empty |= shape[axis] == 0;
    }
    if (overflows && !is_empty)
        return FAIL(ANYN_OVERFLOW, "the shape of `%s` has 2^63 elements or more", name);
    view->count = is_empty ? 0 : count;
    return ANYN_OK;
}

/* `strides` is NULL for C order. */
static anyn_status take_strides(struct view *view, const int64_t *strides, const char *name)
{
    int128 in_c_order = size_of(view->dtype);
    int128 lowest = 0;
    int128 end = size_of(view->dtype);
    for (int axis = view->axes - 1; axis >= 0; axis--) {
        view->strides[axis] = 0;
        if (view->count == 0 || view->shape[axis] == 1)
            continue;
        int128 stride = strides ? strides[axis] : in_c_order;
        *(stride < 0 ? &lowest : &end) += stride * (view->shape[axis] - 1);
        view->strides[axis] = (int64_t)stride;
        in_c_order *= view->shape[axis];
    }
    int128 address = (uintptr_t)view->data;
    if (end - lowest > PTRDIFF_MAX || address + lowest < 0 || address + end > UINTPTR_MAX)
        return FAIL(ANYN_INVALID, "the shape and strides of `%s` reach outside memory", name);
    return ANYN_OK;
}

anyn_status view_of(struct view *view, const anyn_view *given, const char *name)
{
    TRY(check_on_host(given, name));
    TRY(check_elements(0, given->dtype));
    if (given->axes < 0 || given->axes > ANYN_MAX_AXES)
        return FAIL(ANYN_INVALID, "a view has 0 to %d axes, but `%s` has %d", ANYN_MAX_AXES, name,
                    given->axes);
    if (given->axes != 0)
        TRY(check_on_host(given->shape, "shape"));
    if (given->axes != 0 && given->strides)
        TRY(check_on_host(given->strides, "strides"));
    view->data = given->data;
    view->dtype = given->dtype;
    view->axes = given->axes;
    TRY(take_shape(view, given->shape, name));
    if (view->count != 0 && !view->data)
        return FAIL(ANYN_INVALID, "the data of `%s` is NULL", name);
    return take_strides(view, given->strides, name);
}

struct array_bytes view_span(const struct view *view)
{
    struct array_bytes span = {view->data, view->count != 0 ? size_of(view->dtype) : 0};
    for (int axis = 0; axis < view->axes && view->count != 0; axis++) {
        int64_t reach = view->strides[axis] * (int64_t)(view->shape[axis] - 1);
        if (reach < 0)
            span.data = (const char *)span.data + reach;
        span.bytes += reach < 0 ? -reach : reach;
    }
    return span;
}

static bool step_as_one(const struct view *views, int count, int outer, int inner)
{
    for (int i = 0; i < count; i++)
        if (views[i].strides[outer] != (int128)views[i].strides[inner] * views[i].shape[inner])
            return false;
    return true;
}

void view_merge_axes(struct view *views, int count)
{
    int kept = 0;
    for (int axis = 0; axis < views->axes && views->count != 0; axis++) {
        if (views->shape[axis] == 1)
            continue;
        bool joins = kept != 0 && step_as_one(views, count, kept - 1, axis);
        kept += !joins;
        for (struct view *view = views; view < views + count; view++) {
            view->shape[kept - 1] = view->shape[axis] * (joins ? view->shape[kept - 1] : 1);
            view->strides[kept - 1] = view->strides[axis];
        }
    }
    for (struct view *view = views; view < views + count; view++) {
        view->axes = kept != 0 ? kept : 1;
        if (kept == 0) {
            view->shape[0] = view->count;
            view->strides[0] = 0;
        }
    }
}

int64_t view_offset(const struct view *view, uint64_t index)
{
    int64_t offset = 0;
    for (int axis = view->axes - 1; axis >= 0 && index != 0; axis--) {
        offset += (int64_t)(index % view->shape[axis]) * view->strides[axis];
        index /= view->shape[axis];
    }
    return offset;
}
