#include "formats/shape.h"

#include "core/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

anyn_status shape_append(struct shape *shape, uint64_t extent)
{
    if (shape->axes == MAX_AXES)
        return FAIL(ANYN_INVALID, "the shape has more than the limit of %d axes", MAX_AXES);
    shape->extents[shape->axes++] = extent;
    return ANYN_OK;
}

bool shapes_equal(const struct shape *a, const struct shape *b)
{
    return a->axes == b->axes && memcmp(a->extents, b->extents, a->axes * sizeof *a->extents) == 0;
}

anyn_status shape_count(const struct shape *shape, size_t element_bytes, uint64_t *count)
{
    int64_t bytes = (int64_t)element_bytes;
    bool empty = false;
    for (int axis = 0; axis < shape->axes; axis++) {
        if (shape->extents[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(bytes, shape->extents[axis], &bytes))
            return FAIL(ANYN_OVERFLOW, "the shape is too large: the limit is 2^63 bytes");
    }
    *count = empty ? 0 : bytes / element_bytes;
    return ANYN_OK;
}

struct shape shape_locate(const struct shape *shape, uint64_t index)
{
    struct shape coordinates = {.axes = shape->axes};
    for (int axis = shape->axes - 1; axis >= 0; axis--) {
        coordinates.extents[axis] = index % shape->extents[axis];
        index /= shape->extents[axis];
    }
    return coordinates;
}

struct shape_text shape_text(const struct shape *shape)
{
    struct shape_text out;
    char *end = stpcpy(out.text, "[");
    for (int axis = 0; axis < shape->axes; axis++)
        end += sprintf(end, "%s%" PRIu64, axis ? ", " : "", shape->extents[axis]);
    stpcpy(end, "]");
    return out;
}
