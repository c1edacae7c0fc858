#include "axes/lines.h"

#include "core/view.h"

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

void arrange_lines(struct lines *lines, const struct view *x, uint64_t axes, bool in_slot_order)
{
    /* Only an index depends on the order in which a line is read. */
    bool in_any_order = !(lines->query.figure & NEEDS_INDEX);
    int kept = 0;
    int reduced = 0;
    lines->data = x->data;
    lines->first = 0;
    lines->count = 1;
    for (int i = x->axes - 1; i >= 0; i--) {
        struct line_axis axis = {x->shape[i], x->strides[i], 0};
        if (axis.extent == 1)
            continue;
        if (!(axes >> i & 1)) {
            axis.step = lines->count;
            lines->count *= axis.extent;
            lines->kept[kept++] = axis;
            continue;
        }
        if (in_any_order && axis.stride < 0) {
            lines->data += (int64_t)(axis.extent - 1) * axis.stride;
            axis.stride = -axis.stride;
        }
        lines->reduced[reduced++] = axis;
    }
    if (!in_slot_order)
        sort_by_stride(lines->kept, kept);
    if (in_any_order)
        sort_by_stride(lines->reduced, reduced);
    lines->kept_count = join_neighbours(lines->kept, kept);
    lines->reduced_count = join_neighbours(lines->reduced, reduced);
}
