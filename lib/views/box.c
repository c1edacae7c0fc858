#include "views/box.h"

#include <stdlib.h>

void box_of(struct box *box, const struct view *views, int count)
{
    uint64_t index_step = views->count;
    box->axes = 0;
    box->count = views->count;
    memset(box->origins, 0, sizeof box->origins);
    for (int axis = 0; axis < views->axes; axis++) {
        if (views->shape[axis] == 1)
            continue;
        index_step /= views->shape[axis];
        struct box_axis *along = &box->along[box->axes++];
        *along = (struct box_axis){views->shape[axis], {[INDICES] = (int64_t)index_step}};
        for (int map = 0; map < count; map++)
            along->steps[map] = views[map].strides[axis];
    }
}

void box_copy(struct box *to, const struct box *from)
{
    memcpy(to, from, offsetof(struct box, along) + from->axes * sizeof *from->along);
}

uint64_t box_index(const struct box *box, uint64_t position)
{
    int64_t index = box->origins[INDICES];
    for (int axis = box->axes - 1; axis >= 0 && position != 0; axis--) {
        index += (int64_t)(position % box->along[axis].extent) * box->along[axis].steps[INDICES];
        position /= box->along[axis].extent;
    }
    return index;
}

void box_view(struct view *view, const struct box *box, const struct view *whole, int map)
{
    view->data = whole->data + box->origins[map];
    view->dtype = whole->dtype;
    view->axes = box->axes;
    view->count = box->count;
    for (int axis = 0; axis < box->axes; axis++) {
        view->shape[axis] = box->along[axis].extent;
        view->strides[axis] = box->along[axis].steps[map];
    }
    view_merge_axes(view, 1);
}

static void move_origin(struct box *box, int axis, uint64_t coordinate)
{
    for (int map = 0; map < MAPS; map++)
        box->origins[map] += (int64_t)coordinate * box->along[axis].steps[map];
}

static void narrow(struct box *box, int axis, uint64_t from, uint64_t most)
{
    uint64_t extent = min_u64(box->along[axis].extent - from, most);
    move_origin(box, axis, from);
    box->count = box->count / box->along[axis].extent * extent;
    box->along[axis].extent = extent;
}

/* ---- Orders -------------------------------------------------------------------------------- */

static int128 joint_step(const struct box_axis *along, int first_map, int end_map)
{
    int128 step = 0;
    for (int map = first_map; map < end_map; map++)
        step += along->steps[map];
    return step;
}

/* Makes these maps' joint steps positive and falling. */
static void sort_axes(struct box *box, int first_map, int end_map)
{
    for (int axis = 0; axis < box->axes; axis++) {
        struct box_axis moved = box->along[axis];
        if (joint_step(&moved, first_map, end_map) < 0) {
            move_origin(box, axis, moved.extent - 1);
            for (int map = 0; map < MAPS; map++)
                moved.steps[map] = -moved.steps[map];
        }
        int128 step = joint_step(&moved, first_map, end_map);
        int to = axis;
        for (; to > 0 && joint_step(&box->along[to - 1], first_map, end_map) < step; to--)
            box->along[to] = box->along[to - 1];
        box->along[to] = moved;
    }
}

bool box_to_storage_order(struct box *box)
{
    sort_axes(box, 0, MAX_VIEWS);
    for (int map = 0; map < MAX_VIEWS; map++) {
        int64_t outer = INT64_MAX;
        for (int axis = 0; axis < box->axes; axis++) {
            int64_t step = box->along[axis].steps[map];
            if (step < 0 || step > outer)
                return false;
            outer = step != 0 ? step : outer;
        }
    }
    return true;
}

void box_to_order_of(struct box *box, int view)
{
    sort_axes(box, view, view + 1);
}

void box_to_index_order(struct box *box)
{
    sort_axes(box, INDICES, MAPS);
}

/* ---- Parts --------------------------------------------------------------------------------- */

void box_drop_repeats(struct box *box)
{
    int kept = 0;
    for (int axis = 0; axis < box->axes; axis++) {
        if (box->along[axis].steps[0] != 0 || box->along[axis].steps[1] != 0)
            box->along[kept++] = box->along[axis];
        else
            box->count /= box->along[axis].extent;
    }
    box->axes = kept;
}

bool box_keep_after(struct box *box, uint64_t position, int axis)
{
    for (int inner = box->axes - 1; inner > axis; inner--)
        position /= box->along[inner].extent;
    for (int outer = axis; outer >= 0; outer--) {
        uint64_t extent = box->along[outer].extent;
        uint64_t from = position % extent + (outer == axis);
        if (from == extent)
            return false;
        narrow(box, outer, from, outer == axis ? UINT64_MAX : 1);
        position /= extent;
    }
    return true;
}

bool box_keep_below(struct box *box, uint64_t index)
{
    uint64_t lowest = box->origins[INDICES];
    if (index <= lowest)
        return false;
    for (int axis = 0; axis < box->axes; axis++)
        narrow(box, axis, 0, divide_up(index - lowest, box->along[axis].steps[INDICES]));
    return true;
}

/* Of the axes that a part does not yet span, the one with this map's shortest step; or -1. */
static int axis_to_grow(const struct cut *cut, const struct box *box, int map)
{
    int best = -1;
    for (int axis = 0; axis < box->axes; axis++) {
        int64_t step = llabs(box->along[axis].steps[map]);
        if (step != 0 && cut->extents[axis] < box->along[axis].extent &&
            (best < 0 || step <= llabs(box->along[best].steps[map])))
            best = axis;
    }
    return best;
}

static void count_parts(struct cut *cut, const struct box *box)
{
    cut->parts = 1;
    for (int axis = 0; axis < box->axes; axis++)
        cut->parts *= divide_up(box->along[axis].extent, cut->extents[axis]);
}

/* The views take turns to double a part along their nearest axes. If they agree, that gives a slab,
 * and if not, a square tile. Axes along which neither moves come last. */
void box_cut(struct cut *cut, const struct box *box, uint64_t most)
{
    bool is_whole = box->count <= most;
    for (int axis = 0; axis < box->axes; axis++)
        cut->extents[axis] = is_whole ? box->along[axis].extent : 1;
    for (uint64_t count = 1, turn = 0; !is_whole && 2 * count <= most; turn++) {
        int maps[] = {(int)(turn % MAX_VIEWS), (int)((turn + 1) % MAX_VIEWS), INDICES};
        int axis = -1;
        for (int i = 0; i < MAPS && axis < 0; i++)
            axis = axis_to_grow(cut, box, maps[i]);
        if (axis < 0)
            break;
        count /= cut->extents[axis];
        cut->extents[axis] = min_u64(2 * cut->extents[axis], box->along[axis].extent);
        count *= cut->extents[axis];
    }
    count_parts(cut, box);
}

void box_cut_slabs(struct cut *cut, const struct box *box, uint64_t most)
{
    for (int axis = box->axes - 1; axis >= 0; axis--) {
        cut->extents[axis] = min_u64(box->along[axis].extent, most);
        most /= cut->extents[axis];
    }
    count_parts(cut, box);
}

void box_part(struct box *part, const struct box *box, const struct cut *cut, uint64_t number)
{
    box_copy(part, box);
    for (int axis = box->axes - 1; axis >= 0 && cut->parts != 1; axis--) {
        uint64_t across = divide_up(box->along[axis].extent, cut->extents[axis]);
        narrow(part, axis, number % across * cut->extents[axis], cut->extents[axis]);
        number /= across;
    }
}
