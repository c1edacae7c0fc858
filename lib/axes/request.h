/* A checked call, or a part of one. */
#ifndef ANYN_AXES_REQUEST_H
#define ANYN_AXES_REQUEST_H

#include "axes/lines.h"
#include "core/view.h"

struct request {
    struct query query;
    uint64_t axes; /* a bit for each that is reduced */
    void *out;
    struct view x; /* not empty */
};

/* Of the axes whose bits are set. It saturates, as it may if another axis is empty. */
uint64_t extent_product(const struct view *view, uint64_t axes);

/* A bit for each axis that only repeats an element. */
uint64_t repeating_axes(const struct view *view);

/* The elements of a line that have to be read. */
static inline uint64_t positions_of(const struct request *request)
{
    return extent_product(&request->x, request->axes & ~repeating_axes(&request->x));
}

/* Leaves only the first element along these axes. */
void keep_first(struct view *view, uint64_t axes);

/* Points a view at an array in C order, of its shape but for the axes that are to repeat. */
void point_at_packed(struct view *view, const void *array, uint64_t repeating);

/* Numbers the lines as they lie in memory. */
void arrange_lines(struct lines *lines, const struct request *request);

#endif
