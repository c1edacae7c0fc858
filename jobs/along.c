#include "jobs/along.h"

#include "core/dtype.h"
#include "formats/blame.h"

#include <stdlib.h>
#include <sys/mman.h>

static anyn_status add_axes(void *field, const char *text)
{
    struct axis_list *list = field;
    char *at = (char *)text;
    do {
        const char *start = at;
        long axis = strtol(start, &at, 10);
        if (at == start || (*at != '\0' && *at != ',') || axis < -MAX_AXES || axis >= MAX_AXES)
            return FAIL(ANYN_INVALID, "'%s' is not a list of axes, such as 0 or -1 or 0,1", text);
        if (list->count == MAX_AXES)
            return FAIL(ANYN_INVALID, "the limit is %d axes", MAX_AXES);
        list->axes[list->count++] = (int)axis;
    } while (*at++ == ',');
    return ANYN_OK;
}

const struct setting axis_settings[] = {
    {"axis", "0,1",
     "give the figures along these axes, for each place on the others;\n"
     "0 is the first, and -1 the last",
     add_axes, 0},
    {0},
};

static anyn_status choose_axes(uint64_t *chosen, const struct axis_list *list,
                               const struct shape *shape)
{
    *chosen = 0;
    for (int i = 0; i < list->count; i++) {
        int axis = list->axes[i] + (list->axes[i] < 0 ? shape->axes : 0);
        if (axis < 0 || axis >= shape->axes)
            return FAIL(ANYN_INVALID, "--axis: the shape %s has no axis %d", shape_text(shape).text,
                        list->axes[i]);
        if (*chosen >> axis & 1)
            return FAIL(ANYN_INVALID, "--axis: axis %d is named twice", axis);
        *chosen |= (uint64_t)1 << axis;
    }
    return ANYN_OK;
}

static void divide_axes(struct along *along, const struct shape *shape, uint64_t chosen)
{
    along->lines = along->length = 1;
    for (int axis = 0; axis < shape->axes; axis++) {
        if (chosen >> axis & 1) {
            along->axes.extents[along->axes.axes++] = axis;
            along->length *= shape->extents[axis];
        } else {
            along->kept.extents[along->kept.axes++] = shape->extents[axis];
            along->lines *= shape->extents[axis];
        }
    }
}

uint64_t along_line_count(const struct axis_list *axes, const struct shape *shape)
{
    struct along along = {0};
    uint64_t chosen;
    if (choose_axes(&chosen, axes, shape) == ANYN_OK)
        divide_axes(&along, shape, chosen);
    return along.lines;
}

/* A complex number's parts lie side by side, though they are the last axis. */
static void find_fortran_strides(int64_t *strides, const struct array *array)
{
    int64_t stride = size_of(array->dtype);
    int axes = array->shape.axes;
    if (array->is_complex) {
        strides[--axes] = stride;
        stride *= 2;
    }
    for (int axis = 0; axis < axes; axis++) {
        strides[axis] = stride;
        stride *= (int64_t)array->shape.extents[axis];
    }
}

static anyn_status find_figures(struct along *along, const struct array *array, uint64_t chosen,
                                const void *elements)
{
    anyn_dtype dtype = array->dtype;
    anyn_dtype sum_dtype = is_float(dtype) ? ANYN_F64 : dtype == ANYN_U64 ? ANYN_U64 : ANYN_I64;
    const struct {
        unsigned figure;
        anyn_dtype dtype;
    } calls[ALONG_FIGURES] = {{ANYN_MIN, dtype},     {ANYN_ARGMIN, ANYN_U64},
                              {ANYN_MAX, dtype},     {ANYN_ARGMAX, ANYN_U64},
                              {ANYN_SUM, sum_dtype}, {ANYN_MEAN, ANYN_F64},
                              {ANYN_STD, ANYN_F64}};
    int64_t strides[MAX_AXES];
    find_fortran_strides(strides, array);
    anyn_view view = {elements, dtype, array->shape.axes, array->shape.extents,
                      array->fortran_order ? strides : NULL};
    for (int i = 0; i < ALONG_FIGURES && along->lines != 0; i++) {
        along->dtypes[i] = calls[i].dtype;
        along->figures[i] = calloc(along->lines, size_of(calls[i].dtype));
        if (!along->figures[i])
            return out_of_memory();
        anyn_status status = anyn_reduce_axes(&view, chosen, calls[i].figure, along->figures[i],
                                              calls[i].dtype, &(anyn_options){.skip_nan = true});
        TRY(status == ANYN_EMPTY ? ANYN_OK : status);
    }
    return ANYN_OK;
}

static anyn_status find_figures_on(int device, struct along *along, const struct array *array,
                                   uint64_t chosen, const void *elements)
{
    if (device == ANYN_CPU)
        return find_figures(along, array, chosen, elements);
    void *moved;
    TRY(anyn_alloc(&moved, array_bytes(array), device));
    anyn_status status = anyn_copy(moved, elements, array_bytes(array));
    if (status == ANYN_OK)
        status = find_figures(along, array, chosen, moved);
    anyn_free(moved);
    return status;
}

struct copy {
    struct source file;
    _Atomic uint64_t bytes;
};

static anyn_status write_chunk(void *context, struct chunk chunk, unsigned worker)
{
    (void)worker;
    struct copy *copy = context;
    size_t size = size_of(chunk.item->arrays[0]->dtype);
    copy->bytes += chunk.count * size;
    return source_write(&copy->file, chunk.first * size, chunk.data[0], chunk.count * size);
}

/* A line can reach through the whole array. A mapped copy gives it all at once, in this machine's
 * byte order, without holding it in memory; and unlike the file, it cannot shrink meanwhile. */
static anyn_status measure_through(struct copy *copy, struct along *along,
                                   const struct axis_list *axes, const struct route *route,
                                   struct scanner *scanner)
{
    const struct array *array = route->items->arrays[0];
    uint64_t chosen;
    if (array->count != UNKNOWN_SIZE) /* a wrong axis need not wait for the copy */
        TRY(choose_axes(&chosen, axes, &array->shape));
    TRY(scan(scanner, route, scan_workers(scanner, route), write_chunk, copy));
    if (copy->bytes != array_bytes(array))
        TRY(array_file_check_size(route->files[0]));
    if (copy->bytes != array_bytes(array))
        return FAIL(ANYN_INVALID, "ends before its array does");
    TRY(choose_axes(&chosen, axes, &array->shape));
    divide_axes(along, &array->shape, chosen);

    size_t bytes = max_u64(copy->bytes, 1);
    void *elements = mmap(NULL, bytes, PROT_READ, MAP_SHARED, copy->file.descriptor, 0);
    if (elements == MAP_FAILED)
        return FAIL(ANYN_NO_MEMORY, "cannot map a temporary copy: %m");
    anyn_status status = find_figures_on(scanner->device, along, array, chosen, elements);
    munmap(elements, bytes);
    return status;
}

anyn_status along_measure(struct along *alongs, const struct axis_list *axes,
                          struct array_file *file, struct scanner *scanner)
{
    for (size_t i = 0; i < file->array_count; i++) {
        struct item item = {.arrays = {&file->arrays[i]}};
        struct route route = {.files = {file}, .items = &item, .item_count = 1};
        struct copy copy = {0};
        if (file->arrays[i].not_numbers)
            continue;
        TRY(source_open_temporary(&copy.file, 0));
        anyn_status status = measure_through(&copy, &alongs[i], axes, &route, scanner);
        source_close(&copy.file);
        TRY(blame(file->arrays[i].name, status));
    }
    return array_file_finish(file);
}

void alongs_free(struct along *alongs, size_t count)
{
    for (size_t i = 0; alongs && i < count; i++)
        for (int figure = 0; figure < ALONG_FIGURES; figure++)
            free(alongs[i].figures[figure]);
    free(alongs);
}
