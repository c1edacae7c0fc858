/* The CPU's gather. It copies a plane at a time: the last axis, and the best one to go with it. */
#include "cpu/shares.h"
#include "cpu/variants.h"
#include "views/gather.h"
#include "views/gather_plane.h"

ISA_TABLE(copiers, plane_copier, gather_plane);

/* The nearest axis; or if that is the last, the longest of the others. -1 if there is none. */
static int row_axis(const struct view *view)
{
    int best = nearest_axis(view);
    if (best != view->axes - 1)
        return best;
    for (int axis = --best; axis >= 0; axis--)
        best = view->shape[axis] > view->shape[best] ? axis : best;
    return best;
}

static void gather(char *to, const struct view *view)
{
    size_t size = size_of(view->dtype);
    int last = view->axes - 1;
    int rows = row_axis(view);
    if (last < 0) /* merging leaves one axis */
        __builtin_unreachable();
    uint64_t pitches[ANYN_MAX_AXES];
    uint64_t coordinates[ANYN_MAX_AXES];
    for (int axis = last; axis >= 0; axis--) {
        pitches[axis] = axis == last ? size : pitches[axis + 1] * view->shape[axis + 1];
        coordinates[axis] = 0;
    }
    struct plane plane = {1, view->shape[last], 0, view->strides[last], 0, true};
    if (rows >= 0) {
        plane.rows = view->shape[rows];
        plane.row_stride = view->strides[rows];
        plane.row_pitch = pitches[rows];
        plane.by_rows = nearest_axis(view) == last && plane.columns >= STRIP;
    }
    const char *from = view->data;
    for (int axis = 0; axis >= 0;) {
        copiers[current_isa()](to, from, plane, size);
        for (axis = last - 1; axis >= 0; axis--) {
            if (axis == rows)
                continue;
            bool wraps = coordinates[axis] + 1 == view->shape[axis];
            int64_t move = wraps ? -(int64_t)coordinates[axis] : 1;
            coordinates[axis] += move;
            from += move * view->strides[axis];
            to += move * (int64_t)pitches[axis];
            if (!wraps)
                break;
        }
    }
}

/* Threads share out the first axis. */
struct job {
    char *to;
    const struct view *view;
    uint64_t slices; /* for each */
};

static void gather_share(void *context, uint64_t share, unsigned worker)
{
    (void)worker;
    const struct job *job = context;
    struct view part = *job->view;
    uint64_t first = share * job->slices;
    uint64_t slice = part.count / part.shape[0];
    part.data += (int64_t)first * part.strides[0];
    part.shape[0] = min_u64(part.shape[0] - first, job->slices);
    part.count = part.shape[0] * slice;
    gather(job->to + first * slice * size_of(part.dtype), &part);
}

void gather_on_cpu(void *to, const struct view *view, unsigned threads)
{
    threads = share_out(view->count * size_of(view->dtype), threads).threads;
    struct job job = {to, view, divide_up(view->shape[0], threads)};
    if (threads == 1)
        gather(to, view);
    else
        parallel_for(divide_up(view->shape[0], job.slices), threads, gather_share, &job);
}
