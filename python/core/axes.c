/* Reductions along axes. */
#include "python/core/functions.h"

#include "core/status.h"
#include "core/view.h"
#include "python/core/slabs.h"

/* These two return false with an exception set. */
static bool add_axis(uint64_t *bits, PyObject *given, int axes)
{
    if (PyBool_Check(given)) {
        PyErr_SetString(PyExc_TypeError, "an axis is an integer, not a bool");
        return false;
    }
    Py_ssize_t axis = PyNumber_AsSsize_t(given, NULL);
    if (axis == -1 && PyErr_Occurred())
        return false;
    if (axis < -axes || axis >= axes) {
        PyErr_Format(PyExc_ValueError, "there is no axis %S in an array with %d", given, axes);
        return false;
    }
    uint64_t bit = (uint64_t)1 << (axis < 0 ? axis + axes : axis);
    if (*bits & bit) {
        PyErr_Format(PyExc_ValueError, "axis %S is given twice", given);
        return false;
    }
    *bits |= bit;
    return true;
}

static bool read_axes(uint64_t *bits, PyObject *given, int axes)
{
    *bits = given == Py_None && axes != 0 ? UINT64_MAX >> (64 - axes) : 0;
    if (given == Py_None)
        return true;
    if (PyIndex_Check(given))
        return add_axis(bits, given, axes);
    PyObject *several = PySequence_Tuple(given);
    bool is_read = several != NULL;
    for (Py_ssize_t i = 0; is_read && i < PyTuple_Size(several); i++)
        is_read = add_axis(bits, PyTuple_GetItem(several, i), axes);
    Py_XDECREF(several);
    return is_read;
}

/* From NumPy's `axis` and `keepdims`, the bits of the axes and the shape of the result. */
PyObject *py_lines(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct py_view *x;
    PyObject *given;
    int keeps_axes;
    uint64_t bits;
    if (!PyArg_ParseTuple(arguments, "O&Op", as_view, &x, &given, &keeps_axes) ||
        !read_axes(&bits, given, x->array.axes))
        return NULL;
    uint64_t shape[ANYN_MAX_AXES];
    int axes = 0;
    for (int axis = 0; axis < x->array.axes; axis++)
        if (keeps_axes || !(bits >> axis & 1))
            shape[axes++] = bits >> axis & 1 ? 1 : x->shape[axis];
    return Py_BuildValue("KN", bits, tuple_of(shape, axes, false));
}

struct lines {
    struct py_view *x, *out;
    uint64_t axes;
    unsigned figure;
};

static anyn_status reduce_slab(const struct slab *slab, const anyn_options *options, void *context)
{
    const struct lines *lines = context;
    const anyn_view *out = &lines->out->array;
    return anyn_reduce_axes(&slab->views[0], lines->axes, lines->figure,
                            (char *)out->data + slab->first * size_of(out->dtype), out->dtype,
                            options);
}

/* One slab's results must not land on the elements of another, which the library would not see. */
static anyn_status check_output(const struct lines *lines)
{
    struct view x;
    TRY(view_of(&x, &lines->x->array, "x"));
    uint64_t count = 1;
    for (int axis = 0; axis < x.axes; axis++)
        count *= lines->axes >> axis & 1 ? 1 : x.shape[axis];
    if (lines->out->count != count)
        return FAIL(ANYN_INVALID, "`out` must have one element for each line");
    struct array_bytes span = view_span(&x);
    uintptr_t in = (uintptr_t)span.data;
    uintptr_t out = (uintptr_t)lines->out->array.data;
    if (span.bytes != 0 && in < out + count * size_of(lines->out->array.dtype) &&
        out < in + span.bytes)
        return FAIL(ANYN_INVALID, "`out` overlaps the array");
    return ANYN_OK;
}

static anyn_status reduce_lines(struct call *call, struct lines *lines)
{
    TRY(check_output(lines));
    TRY(call_begin(call, (struct py_view *[]){lines->x, lines->out}, 2));
    return for_each_slab(call, lines->x, NULL, lines->axes, reduce_slab, lines);
}

PyObject *py_reduce_axes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct lines lines;
    if (!PyArg_ParseTuple(arguments, "O&O&IO&" RULES_FORMAT, as_view, &lines.x, as_u64, &lines.axes,
                          &lines.figure, as_output, &lines.out, RULES(call)))
        return NULL;
    return call_end_with_none(&call, reduce_lines(&call, &lines));
}
