#include "formats/reading.h"

#include <fnmatch.h>
#include <inttypes.h>

uint64_t selection_matches(const struct selection *selection, const char *name)
{
    uint64_t matches = 0;
    for (int i = 0; name && i < selection->count; i++) {
        /* A name such as "x[0]" does not match itself as a pattern. */
        const char *pattern = selection->patterns[i];
        matches |= (uint64_t)(strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0) << i;
    }
    return matches;
}

bool reading_wants(const struct reading *reading, const char *name)
{
    return !name || reading->arrays.count == 0 || selection_matches(&reading->arrays, name) != 0;
}

static anyn_status check_storage_agrees(const struct reading *reading, const struct array *array)
{
    if (reading->endian && anyn_dtype_size(array->dtype) > 1 &&
        (reading->endian == ORDER_BIG) != array->big_endian)
        return FAIL(ANYN_INVALID, "its header says %s-endian, but --endian says otherwise",
                    array->big_endian ? "big" : "little");
    if (reading->offset && reading->offset != array->offset)
        return FAIL(ANYN_INVALID,
                    "its header puts the data at byte %" PRIu64 ", but --offset says %" PRIu64,
                    array->offset, reading->offset);
    return ANYN_OK;
}

anyn_status reading_check_agrees(const struct reading *reading, const struct array *array)
{
    if (reading->dtype && reading->dtype != array->dtype)
        return FAIL(ANYN_INVALID, "its content says %s, but --dtype says %s",
                    anyn_dtype_name(array->dtype), anyn_dtype_name(reading->dtype));
    if (reading->shape.axes && !shapes_equal(&reading->shape, &array->shape))
        return FAIL(ANYN_INVALID, "its content says %s, but --shape says %s",
                    shape_text(&array->shape).text, shape_text(&reading->shape).text);
    if (array->source)
        return check_storage_agrees(reading, array);
    if (reading->endian || reading->offset)
        return FAIL(ANYN_INVALID, "is decoded, so --endian and --offset do not apply to it");
    return ANYN_OK;
}
