#include "axes/request.h"

uint64_t extent_product(const struct view *view, uint64_t axes)
{
    uint64_t product = 1;
    for (int axis = 0; axis < view->axes; axis++)
        if ((axes >> axis & 1) && __builtin_mul_overflow(product, view->shape[axis], &product))
            product = UINT64_MAX;
    return product;
}

uint64_t repeating_axes(const struct view *view)
{
    uint64_t axes = 0;
    for (int axis = 0; axis < view->axes; axis++)
        if (view->strides[axis] == 0 && view->shape[axis] > 1)
            axes |= 1ULL << axis;
    return axes;
}

void keep_first(struct view *view, uint64_t axes)
{
    view->count = extent_product(view, ~axes);
    for (int axis = 0; axis < view->axes; axis++) {
        if (axes >> axis & 1) {
            view->shape[axis] = 1;
            view->strides[axis] = 0;
        }
    }
}

void point_at_packed(struct view *view, const void *array, uint64_t repeating)
{
    int64_t stride = size_of(view->dtype);
    view->data = array;
    for (int axis = view->axes - 1; axis >= 0; axis--) {
        bool stays = (repeating >> axis & 1) || view->shape[axis] == 1;
        view->strides[axis] = stays ? 0 : stride;
        stride *= stays ? 1 : (int64_t)view->shape[axis];
    }
}

/* By insertion, since there are few. An axis that repeats one element goes last. */
static void sort_by_stride(struct line_axis *axes, int count)
{
    for (int i = 1; i < count; i++) {
        struct line_axis axis = axes[i];
        int at = i;
        for (; at > 0 && distance_of(axes[at - 1].stride) - 1 > distance_of(axis.stride) - 1; at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
    }
}

static bool continues(struct line_axis inner, struct line_axis outer)
{
    return (uint64_t)outer.stride == inner.extent * (uint64_t)inner.stride &&
           outer.step == inner.extent * inner.step;
}

/* Returns how many are left, which is at least one. */
static int join_neighbours(struct line_axis *axes, int count)
{
    int last = 0;
    if (count == 0)
        axes[0] = (struct line_axis){.extent = 1};
    for (int i = 1; i < count; i++) {
        if (continues(axes[last], axes[i]))
            axes[last].extent *= axes[i].extent;
        else
            axes[++last] = axes[i];
    }
    return last + 1;
}

void arrange_lines(struct lines *lines, const struct request *request)
{
    const struct view *x = &request->x;
    /* Only an index depends on the order in which a line is read. */
    bool in_any_order = !(request->query.figure & NEEDS_INDEX);
    int kept = 0;
    int reduced = 0;
    lines->query = request->query;
    lines->data = x->data;
    lines->out = request->out;
    lines->count = lines->positions = lines->repeats = 1;
    for (int i = x->axes - 1; i >= 0; i--) {
        struct line_axis axis = {x->shape[i], x->strides[i], 0};
        if (axis.extent == 1)
            continue;
        if (!(request->axes >> i & 1)) {
            axis.step = lines->count;
            lines->count *= axis.extent;
            lines->kept[kept++] = axis;
            continue;
        }
        if (axis.stride == 0) {
            lines->repeats *= axis.extent;
            continue;
        }
        if (!in_any_order) {
            axis.step = lines->positions * lines->repeats;
        } else if (axis.stride < 0) {
            lines->data += (int64_t)(axis.extent - 1) * axis.stride;
            axis.stride = -axis.stride;
        }
        lines->positions *= axis.extent;
        lines->reduced[reduced++] = axis;
    }
    sort_by_stride(lines->kept, kept);
    if (in_any_order)
        sort_by_stride(lines->reduced, reduced);
    lines->kept_count = join_neighbours(lines->kept, kept);
    lines->reduced_count = join_neighbours(lines->reduced, reduced);
}
