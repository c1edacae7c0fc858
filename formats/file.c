#include "formats/file.h"

#include "core/status.h"
#include "formats/format.h"

#include <inttypes.h>
#include <stdlib.h>

/* The first that recognises a file reads it. Raw takes anything, so it comes last. */
static const struct format *const formats[] = {&npy_format, &raw_format, NULL};

static anyn_status choose_format(struct array_file *file, const struct reading *reading)
{
    for (const struct format *const *format = formats; *format; format++) {
        if ((*format)->recognises(&file->source, reading)) {
            file->format = *format;
            return ANYN_OK;
        }
    }
    if (file->source.size == 0)
        return FAIL(ANYN_INVALID, "is empty");
    return FAIL(ANYN_INVALID, "is in no format that anyn knows; to read it as raw numbers, "
                              "give their type, such as --dtype f32");
}

static anyn_status check_agrees(const struct array *array, const struct reading *reading)
{
    if (array->not_numbers)
        return ANYN_OK;
    if (reading->dtype && reading->dtype != array->dtype)
        return FAIL(ANYN_INVALID, "its header says %s, but --dtype says %s",
                    anyn_dtype_name(array->dtype), anyn_dtype_name(reading->dtype));
    if (reading->shape.axes && !shapes_equal(&reading->shape, &array->shape))
        return FAIL(ANYN_INVALID, "its header says %s, but --shape says %s",
                    shape_text(&array->shape).text, shape_text(&reading->shape).text);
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

anyn_status array_file_open(struct array_file *file, const char *path,
                            const struct reading *reading)
{
    *file = (struct array_file){0};
    TRY(source_open(&file->source, path));
    TRY(choose_format(file, reading));
    TRY(file->format->list_arrays(file, reading));
    for (size_t i = 0; i < file->array_count; i++)
        TRY(check_agrees(&file->arrays[i], reading));
    return file->source.size == UNKNOWN_SIZE ? ANYN_OK : file->format->check_size(file);
}

anyn_status array_file_finish(struct array_file *file)
{
    TRY(file->format->check_size(file));
    source_close(&file->source);
    return ANYN_OK;
}

void array_file_free(struct array_file *file)
{
    source_close(&file->source);
    for (size_t i = 0; i < file->array_count; i++)
        free(file->arrays[i].name);
    free(file->arrays);
}

anyn_status array_file_add(struct array_file *file, const struct array *array)
{
    struct array *arrays = reallocarray(file->arrays, file->array_count + 1, sizeof *arrays);
    if (!arrays)
        return FAIL(ANYN_NO_MEMORY, "out of memory for the list of arrays");
    file->arrays = arrays;
    arrays[file->array_count++] = *array;
    return ANYN_OK;
}

anyn_status check_last_array_fills(struct array_file *file)
{
    struct array *last = &file->arrays[file->array_count - 1];
    return last->not_numbers ? ANYN_OK : array_check_fills(last, &file->source);
}
