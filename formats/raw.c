/* Elements with no header, described by the user. */
#include "core/status.h"
#include "formats/format.h"

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)source;
    return reading->dtype != 0;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    struct array *array;
    TRY(array_file_add(file, NULL, &array));
    array->source = &file->source;
    array->offset = reading->offset;
    array->dtype = reading->dtype;
    array->big_endian = reading->endian == ORDER_BIG;
    array->shape = reading->shape;
    array->count = UNKNOWN_SIZE;
    if (array->shape.axes != 0)
        TRY(shape_count(&array->shape, anyn_dtype_size(array->dtype), &array->count));
    return ANYN_OK;
}

const struct format raw_format = {
    .recognises = recognises, .list_arrays = list_arrays, .check_size = check_only_array_fills};
