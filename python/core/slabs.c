#include "python/core/slabs.h"

#include "core/shared.h"
#include "core/status.h"

/* A slab thinner than this would share its cache lines and pages with the next. */
enum { THINNEST_BYTES = 4096 };

struct walk {
    struct call *call;
    uint64_t whole, most_elements;
    slab_step *step;
    void *context;
    int sides;
    uint64_t shape[ANYN_MAX_AXES]; /* of the slab in hand */
    uint64_t done;
};

/* Tens of milliseconds at the speed of memory, which makes the cost of a step negligible. */
static uint64_t most_elements(const struct py_view *view)
{
    return (uint64_t)1 << (view->device == ANYN_CPU ? 28 : 35);
}

bool is_long(const struct py_view *view)
{
    return view->count > most_elements(view);
}

static anyn_status take(struct walk *walk, struct slab slab)
{
    uint64_t places = 1;
    for (int axis = 0; axis < slab.views[0].axes; axis++)
        places *= walk->whole >> axis & 1 ? 1 : walk->shape[axis];
    slab.first = walk->done;
    walk->done += places;
    if (slab.first != 0)
        TRY(call_heed_signals(walk->call));
    return walk->step(&slab, &walk->call->options, walk->context);
}

/* Cuts along the first axis from `axis` on that may be cut. */
static anyn_status cut(struct walk *walk, struct slab slab, int axis)
{
    int axes = slab.views[0].axes;
    while (axis < axes && (walk->whole >> axis & 1 || walk->shape[axis] == 1))
        axis++;
    if (axis >= axes || slab.count <= walk->most_elements)
        return take(walk, slab);

    uint64_t extent = walk->shape[axis];
    uint64_t layer = slab.count / extent;
    int64_t stride = slab.views[0].strides[axis];
    uint64_t gap = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    uint64_t thinnest = gap == 0 ? 1 : (THINNEST_BYTES + gap - 1) / gap;
    uint64_t layers = max_u64(walk->most_elements / layer, thinnest);
    for (uint64_t start = 0; start < extent; start += layers) {
        struct slab part = slab;
        walk->shape[axis] = min_u64(layers, extent - start);
        part.count = walk->shape[axis] * layer;
        for (anyn_view *view = part.views; view < part.views + walk->sides; view++)
            view->data = (const char *)view->data + (int64_t)start * view->strides[axis];
        /* Cutting several layers any further would break the order of the indices. */
        TRY(cut(walk, part, walk->shape[axis] == 1 ? axis + 1 : axes));
    }
    walk->shape[axis] = extent;
    return ANYN_OK;
}

anyn_status for_each_slab(struct call *call, const struct py_view *a, const struct py_view *b,
                          uint64_t whole, slab_step *step, void *context)
{
    struct walk walk = {call, whole, most_elements(a), step, context, .sides = b ? 2 : 1};
    struct slab slab = {{a->array, (b ? b : a)->array}, .count = a->count};
    memcpy(walk.shape, a->shape, a->array.axes * sizeof *a->shape);
    slab.views[0].shape = slab.views[1].shape = walk.shape;
    return cut(&walk, slab, 0);
}
