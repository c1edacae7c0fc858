/* Reductions along axes. */
#include "python/core/functions.h"

#include "axes/axes.h"
#include "core/dtype.h"
#include "core/status.h"
#include "python/core/call.h"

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
    /* An array of any shape claims to be an index, but only one with an axis has a length. */
    bool is_several = PySequence_Check(given) && PySequence_Size(given) >= 0;
    PyErr_Clear();
    if (PyIndex_Check(given) && !is_several)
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
    int in_stream;
};

/* As in NumPy's nanmax and nanmean, a line left with too few values is a NaN. An index has no NaN,
 * and a figure of the whole array raises as it does with no axis. */
static bool excuses_empty_lines(const struct lines *lines, const anyn_options *options)
{
    return options->skip_nan && lines->x->count != 0 && is_float(lines->x->array.dtype) &&
           is_float(lines->out->array.dtype) && lines->out->array.axes != 0;
}

static anyn_status reduce_lines(struct call *call, const struct lines *lines)
{
    const anyn_view *x = &lines->x->array;
    const anyn_view *out = &lines->out->array;
    uint64_t count = 1;
    for (int axis = 0; axis < x->axes; axis++)
        count *= lines->axes >> axis & 1 ? 1 : x->shape[axis];
    if (lines->out->count != count)
        return FAIL(ANYN_INVALID, "`out` must have one element for each line");
    TRY(call_begin(call, (struct py_view *[]){lines->x, lines->out}, 2));
    anyn_status status = (lines->in_stream ? reduce_axes_in_stream : anyn_reduce_axes)(
        x, lines->axes, lines->figure, (void *)out->data, out->dtype, &call->options);
    return status == ANYN_EMPTY && excuses_empty_lines(lines, &call->options) ? ANYN_OK : status;
}

PyObject *py_reduce_axes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct lines lines;
    if (!PyArg_ParseTuple(arguments, "O&O&IO&p" RULES_FORMAT, as_view, &lines.x, as_u64,
                          &lines.axes, &lines.figure, as_output, &lines.out, &lines.in_stream,
                          RULES(call)))
        return NULL;
    return call_end_with_none(&call, reduce_lines(&call, &lines));
}
