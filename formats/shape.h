/* The extents of an array, or the coordinates of one of its elements. */
#ifndef ANYN_FORMATS_SHAPE_H
#define ANYN_FORMATS_SHAPE_H

#include "anyn.h"

#include <stdbool.h>

enum { MAX_AXES = ANYN_MAX_AXES }; /* as in NumPy */

struct shape {
    int axes;
    uint64_t extents[MAX_AXES];
};

anyn_status shape_append(struct shape *shape, uint64_t extent);
bool shapes_equal(const struct shape *a, const struct shape *b);

/* Fails if the extents other than 0 come to 2^63 bytes or more. */
anyn_status shape_count(const struct shape *shape, size_t element_bytes, uint64_t *count);

/* The coordinates of the element with a flat index in C order. */
struct shape shape_locate(const struct shape *shape, uint64_t index);

/* "[7, 11]" */
struct shape_text {
    char text[MAX_AXES * sizeof "18446744073709551615, "];
};
struct shape_text shape_text(const struct shape *shape);

#endif
