/* Finding a sample in an image. */
#include "python/core/functions.h"

#include "core/shared.h"

struct pictures {
    struct py_view *views[3]; /* the sample, the image and any map */
    int has_alpha;
    int metric;
};

#define PICTURES_FORMAT "O&O&pi"
#define PICTURES(p) as_view, &(p).views[0], as_view, &(p).views[1], &(p).has_alpha, &(p).metric

/* The package has seen to it that each row is in C order. */
static anyn_image image_of(const struct pictures *pictures, int which)
{
    const struct py_view *view = pictures->views[which];
    int axes = view->array.axes;
    uint16_t channels = axes > 2 ? min_u64(view->shape[2], UINT16_MAX) : 1;
    return (anyn_image){
        .data = view->array.data,
        .width = view->shape[axes > 1],
        .height = axes > 1 ? view->shape[0] : 1,
        .pitch = axes > 1 ? view->strides[0] : 0,
        .dtype = view->array.dtype == ANYN_BOOL ? ANYN_U8 : view->array.dtype,
        .channels = channels,
        .has_alpha = pictures->has_alpha && channels % 2 == 0,
    };
}

static bool read_threshold(anyn_search *search, PyObject *threshold)
{
    search->has_threshold = threshold != Py_None;
    if (!search->has_threshold)
        return true;
    if (search->metric != ANYN_NCC)
        return as_u64(threshold, &search->threshold.u);
    search->threshold.f = PyFloat_AsDouble(threshold);
    return !PyErr_Occurred();
}

static PyObject *list_of(const anyn_match *matches, uint64_t count, anyn_metric metric)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (uint64_t i = 0; list && i < count; i++) {
        anyn_match match = matches[i];
        PyObject *row =
            Py_BuildValue("KKNKd", match.x, match.y,
                          value_object(match.score, metric == ANYN_NCC ? ANYN_F64 : ANYN_U64),
                          match.equal_pixels, match.percent_equal);
        if (!row || PyList_SetItem(list, (Py_ssize_t)i, row) != 0)
            Py_CLEAR(list);
    }
    return list;
}

PyObject *py_find(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct pictures pictures;
    uint64_t capacity;
    PyObject *threshold;
    if (!PyArg_ParseTuple(arguments, PICTURES_FORMAT "O&O" WHERE_FORMAT, PICTURES(pictures), as_u64,
                          &capacity, &threshold, WHERE(call)))
        return NULL;
    anyn_search search = {.metric = pictures.metric};
    if (!read_threshold(&search, threshold))
        return NULL;
    anyn_match *matches = PyMem_New(anyn_match, capacity);
    if (!matches)
        return PyErr_NoMemory();

    anyn_image sample = image_of(&pictures, 0);
    anyn_image image = image_of(&pictures, 1);
    anyn_found found = {0};
    anyn_status status = call_begin(&call, pictures.views, 2);
    if (status == ANYN_OK)
        status = anyn_find(&sample, &image, &search, matches, capacity, &found, &call.options);
    PyObject *result = call_end(&call, status)
                           ? Py_BuildValue("NKN", list_of(matches, found.count, search.metric),
                                           found.pixels, device_object(found.device))
                           : NULL;
    PyMem_Free(matches);
    return result;
}

PyObject *py_find_map(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct pictures pictures;
    if (!PyArg_ParseTuple(arguments, PICTURES_FORMAT "O&" WHERE_FORMAT, PICTURES(pictures),
                          as_output, &pictures.views[2], WHERE(call)))
        return NULL;
    anyn_image sample = image_of(&pictures, 0);
    anyn_image image = image_of(&pictures, 1);
    const anyn_view *out = &pictures.views[2]->array;
    anyn_status status = call_begin(&call, pictures.views, 3);
    if (status == ANYN_OK)
        status = anyn_find_map(&sample, &image, pictures.metric, (void *)out->data, out->dtype,
                               &(anyn_found){0}, &call.options);
    return call_end_with_none(&call, status);
}
