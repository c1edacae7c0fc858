#include "jobs/stats/along.h"

#include "core/dtype.h"
#include "formats/blame.h"
#include "formats/mapping.h"

#include <stdlib.h>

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
static void find_strides(int64_t *strides, const struct array *array)
{
    int64_t stride = size_of(array->dtype);
    int axes = array->shape.axes;
    if (array->is_complex) {
        strides[--axes] = stride;
        stride *= 2;
    }
    for (int i = 0; i < axes; i++) {
        int axis = array->fortran_order ? i : axes - 1 - i;
        strides[axis] = stride;
        stride *= (int64_t)array->shape.extents[axis];
    }
}

/* Ranks divide an array on this axis, so that each has consecutive lines. There must be one. */
static int first_kept(uint64_t chosen)
{
    return trailing_zeros(~chosen);
}

/* Narrows the view, and the lines that it gives, to a portion. */
static void keep_to_portion(anyn_view *view, uint64_t *extent, int64_t stride, struct along *along,
                            struct portion portion)
{
    uint64_t from = (uint128)*extent * portion.from / portion.of;
    uint64_t to = (uint128)*extent * portion.to / portion.of;
    along->first_line = along->lines / *extent * from;
    along->end_line = along->lines / *extent * to;
    view->data = (const char *)view->data + from * stride;
    *extent = to - from;
}

/* One array's measuring, which reads it once for each figure. */
struct survey {
    struct along *along;
    const struct array *array;
    uint64_t axes;
    struct portion portion;
    struct scanner *scanner;
    struct mapping mapping; /* unless its data is NULL */
    int figure;
    uint64_t done_before; /* the scanner's progress */
};

static int hear_progress(double done, void *context)
{
    struct survey *survey = context;
    struct scanner *scanner = survey->scanner;
    bool is_mapped = survey->mapping.data != NULL;
    if (is_mapped && survey->mapping.source == survey->array->source && scanner->listener.notify) {
        double share = (survey->figure + done) / ALONG_FIGURES;
        scanner->progress.done =
            survey->done_before + (uint64_t)(share * (double)array_bytes(survey->array));
        scanner->listener.notify(scanner->listener.context, &scanner->progress);
    }
    return (is_mapped && mapping_is_spoilt(&survey->mapping)) ||
           check_not_stopped(&scanner->listener) != ANYN_OK;
}

static anyn_status find_figures(struct survey *survey, const void *elements)
{
    const struct array *array = survey->array;
    struct along *along = survey->along;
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
    struct shape shape = array->shape;
    find_strides(strides, array);
    anyn_view view = {elements, dtype, shape.axes, shape.extents, strides};
    anyn_options options = {.device = survey->scanner->device,
                            .skip_nan = true,
                            .progress = hear_progress,
                            .progress_context = survey};
    divide_axes(along, &array->shape, survey->axes);
    along->end_line = along->lines;
    if (survey->portion.of != 0) {
        int axis = first_kept(survey->axes);
        keep_to_portion(&view, &shape.extents[axis], strides[axis], along, survey->portion);
    }
    for (int i = 0; i < ALONG_FIGURES && along->lines != 0; i++) {
        survey->figure = i;
        along->dtypes[i] = calls[i].dtype;
        along->figures[i] = calloc(along->lines, size_of(calls[i].dtype));
        if (!along->figures[i])
            return out_of_memory();
        char *out = (char *)along->figures[i] + along->first_line * size_of(calls[i].dtype);
        anyn_status status =
            anyn_reduce_axes(&view, survey->axes, calls[i].figure, out, calls[i].dtype, &options);
        TRY(status == ANYN_EMPTY ? ANYN_OK : status);
    }
    return ANYN_OK;
}

/* A line can reach through the whole array. A mapping gives it all, without holding it in memory.
 */
static anyn_status find_figures_in(struct survey *survey, struct source *source, uint64_t offset)
{
    if (survey->array->count == 0)
        return find_figures(survey, NULL);
    TRY(mapping_open(&survey->mapping, source, offset, array_bytes(survey->array)));
    anyn_status status = find_figures(survey, survey->mapping.data);
    TRY(mapping_close(&survey->mapping));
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

/* For what is compressed, in a pipe, or in the other byte order. */
static anyn_status measure_copy(struct survey *survey, struct copy *copy,
                                const struct axis_list *axes, const struct route *route)
{
    const struct array *array = survey->array;
    TRY(scan(survey->scanner, route, scan_workers(survey->scanner, route), write_chunk, copy));
    if (copy->bytes != array_bytes(array))
        TRY(array_file_check_size(route->files[0]));
    if (copy->bytes != array_bytes(array))
        return FAIL(ANYN_INVALID, "ends before its array does");
    TRY(choose_axes(&survey->axes, axes, &array->shape));
    return find_figures_in(survey, &copy->file, 0);
}

static bool lies_ready(const struct array *array)
{
    const struct source *source = array->source;
    return !(array->big_endian && size_of(array->dtype) > 1) &&
           (!source || (!source->is_stream && array->offset <= source->size &&
                        array_bytes(array) <= source->size - array->offset));
}

anyn_status along_stays_whole(bool *stays, const struct axis_list *axes, const struct array *array,
                              unsigned ranks)
{
    enum { SHORTEST_RUN = 64 << 10 }; /* with shorter ones, every rank would read most of it */
    uint64_t chosen;
    TRY(choose_axes(&chosen, axes, &array->shape));
    *stays = axes->count == array->shape.axes || array->count == 0 || !lies_ready(array);
    if (*stays)
        return ANYN_OK;
    int64_t strides[MAX_AXES] = {0};
    find_strides(strides, array);
    uint64_t span = strides[first_kept(chosen)] * array->shape.extents[first_kept(chosen)];
    *stays = span != array_bytes(array) && span / ranks < SHORTEST_RUN;
    return ANYN_OK;
}

static anyn_status measure(struct along *along, const struct axis_list *axes,
                           struct array_file *file, struct item item, struct scanner *scanner)
{
    const struct array *array = item.arrays[0];
    struct survey survey = {along, array, .portion = item.portion, .scanner = scanner,
                            .done_before = scanner->progress.done};
    if (array->count != UNKNOWN_SIZE) /* a wrong axis need not wait for a copy */
        TRY(choose_axes(&survey.axes, axes, &array->shape));
    if (lies_ready(array)) {
        TRY(array->source ? find_figures_in(&survey, array->source, array->offset)
                          : find_figures(&survey, array->held));
        scanner->progress.done = survey.done_before + array_bytes(array);
        return ANYN_OK;
    }

    struct route route = {.files = {file}, .items = &item, .item_count = 1};
    struct copy copy = {0};
    TRY(source_open_temporary(&copy.file, 0));
    anyn_status status = measure_copy(&survey, &copy, axes, &route);
    source_close(&copy.file);
    return status;
}

anyn_status along_measure_item(struct along *along, const struct axis_list *axes,
                               struct array_file *file, struct item item, struct scanner *scanner)
{
    return blame(item.arrays[0]->name, measure(along, axes, file, item, scanner));
}

anyn_status along_measure(struct along *alongs, const struct axis_list *axes,
                          struct array_file *file, struct scanner *scanner)
{
    uint64_t *total = &scanner->progress.total;
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            *total += min_u64(array_bytes(&file->arrays[i]), UNKNOWN_SIZE - *total);
    for (size_t i = 0; i < file->array_count; i++) {
        struct array *array = &file->arrays[i];
        if (!array->not_numbers)
            TRY(along_measure_item(&alongs[i], axes, file, (struct item){.arrays = {array}},
                                   scanner));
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
