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
    struct array array = {
        .dtype = reading->dtype,
        .shape = reading->shape,
        .count = UNKNOWN_SIZE,
        .offset = reading->offset,
        .big_endian = reading->endian == ORDER_BIG,
    };
    if (array.shape.axes != 0)
        TRY(shape_count(&array.shape, anyn_dtype_size(array.dtype), &array.count));
    return array_file_add(file, &array);
}

const struct format raw_format = {recognises, list_arrays, check_last_array_fills};
