/* The CPU's gather. It copies a plane at a time: the last axis, and the best one to go with it. */
#include "cpu/prefetch.h"
#include "cpu/shares.h"
#include "views/gather.h"

/* The columns that are read side by side when each lies along memory. With a stride that is a power
 * of two they all fall in one set of the cache, which has at least this many ways. */
enum { STRIP = 8 };

/* The hardware does not see where the next short row starts. */
enum { ROWS_AHEAD = 8 };

struct plane {
    uint64_t rows, columns;
    int64_t row_stride, column_stride;
    uint64_t row_pitch; /* of the copy, in bytes */
    bool by_rows;
};

SHARED void copy_line(char *restrict to, const char *restrict from, int64_t stride, uint64_t count,
                      size_t size)
{
#pragma GCC unroll 8
    for (uint64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (int64_t)i * stride, size);
}

/* The common strides are constants, which lets their loops be vectorised. */
SHARED void copy_rows(char *to, const char *from, struct plane plane, size_t size)
{
    int64_t step = (int64_t)size;
    for (uint64_t row = 0; row < plane.rows; row++) {
        const char *start = from + (int64_t)row * plane.row_stride;
        char *copy = to + row * plane.row_pitch;
        prefetch((uintptr_t)start + ROWS_AHEAD * plane.row_stride);
        if (plane.column_stride == step)
            memcpy(copy, start, plane.columns * size);
        else if (plane.column_stride == -step)
            copy_line(copy, start, -step, plane.columns, size);
        else if (plane.column_stride == 2 * step)
            copy_line(copy, start, 2 * step, plane.columns, size);
        else
            copy_line(copy, start, plane.column_stride, plane.columns, size);
    }
}

/* Copies as many strips of this width as fit, from `column` on, and returns where they end. A
 * column is too short for the hardware to learn, so a full strip prefetches the next. */
SHARED uint64_t copy_strips(char *to, const char *from, struct plane plane, uint64_t column,
                            uint64_t width, size_t size)
{
    for (; column + width <= plane.columns; column += width) {
        for (uint64_t row = 0; row < plane.rows; row++) {
            const char *start =
                from + (int64_t)row * plane.row_stride + (int64_t)column * plane.column_stride;
            if (width == STRIP)
                prefetch((uintptr_t)start + (STRIP + row % STRIP) * plane.column_stride);
            copy_line(to + row * plane.row_pitch + column * size, start, plane.column_stride, width,
                      size);
        }
    }
    return column;
}

SHARED void copy_columns(char *to, const char *from, struct plane plane, size_t size)
{
    uint64_t column = copy_strips(to, from, plane, 0, STRIP, size);
#pragma GCC unroll 4
    for (uint64_t width = STRIP / 2; width != 0; width--)
        column = copy_strips(to, from, plane, column, width, size);
}

SHARED void copy_plane(char *to, const char *from, struct plane plane, size_t size)
{
    if (plane.by_rows)
        copy_rows(to, from, plane, size);
    else
        copy_columns(to, from, plane, size);
}

/* Gives each size loops with a load of their own. */
static void copy_plane_by_size(char *to, const char *from, struct plane plane, size_t size)
{
    switch (size) {
    case 1: copy_plane(to, from, plane, 1); break;
    case 2: copy_plane(to, from, plane, 2); break;
    case 4: copy_plane(to, from, plane, 4); break;
    default: copy_plane(to, from, plane, 8); break;
    }
}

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
        copy_plane_by_size(to, from, plane, size);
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
