/* Element-wise operations, and copies. */
#include "python/core/functions.h"

#include "core/rounding.h"
#include "core/status.h"

#include <math.h>

static anyn_status check_alike(const struct py_view *a, const struct py_view *b)
{
    if (a->count != b->count || a->array.dtype != b->array.dtype)
        return FAIL(ANYN_INVALID, "the arrays must have one type and size");
    return ANYN_OK;
}

static anyn_status axpy(struct call *call, struct py_view *out, double a, struct py_view *x,
                        struct py_view *y)
{
    TRY(check_alike(out, x));
    TRY(check_alike(out, y));
    TRY(call_begin(call, (struct py_view *[]){out, x, y}, 3));
    return (call->is_queued ? anyn_axpy_async : anyn_axpy)((void *)out->array.data, a,
                                                           x->array.data, y->array.data, out->count,
                                                           out->array.dtype, &call->options);
}

PyObject *py_axpy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *out;
    struct py_view *x;
    struct py_view *y;
    double a;
    if (!PyArg_ParseTuple(arguments, "O&dO&O&" WHERE_FORMAT "|p", as_output, &out, &a, as_flat_view,
                          &x, as_flat_view, &y, WHERE(call), &call.is_queued))
        return NULL;
    return call_end_with_none(&call, axpy(&call, out, a, x, y));
}

/* These two return whether the value is in range, and set an exception if it is no such number. */
static bool float_bits(uint64_t *bits, PyObject *value, anyn_dtype dtype)
{
    double number = PyFloat_AsDouble(value);
    *bits = nearest(dtype, number);
    return isnan(number) || (isinf(number) ? !is_nan(dtype, *bits)
                                           : magnitude_of(dtype, *bits) < lowest_nonfinite(dtype));
}

static bool integer_bits(uint64_t *bits, PyObject *value, anyn_dtype dtype)
{
    PyObject *integer = PyNumber_Index(value);
    if (!integer)
        return false;
    int beyond;
    int128 number = PyLong_AsLongLongAndOverflow(integer, &beyond);
    if (beyond)
        number = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    *bits = (uint64_t)number;
    return holds_integer(dtype, number);
}

PyObject *py_fill(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *out;
    PyObject *value;
    uint64_t bits = 0;
    if (!PyArg_ParseTuple(arguments, "O&O" WHERE_FORMAT "|p", as_output, &out, &value, WHERE(call),
                          &call.is_queued))
        return NULL;
    anyn_dtype dtype = out->array.dtype;
    bool fits = (is_float(dtype) ? float_bits : integer_bits)(&bits, value, dtype);
    if (PyErr_Occurred())
        return NULL;
    if (!fits)
        return PyErr_Format(PyExc_OverflowError, "%R does not fit %s", value,
                            anyn_dtype_name(dtype));
    anyn_status status = call_begin(&call, &out, 1);
    if (status == ANYN_OK)
        status = (call.is_queued ? anyn_fill_async : anyn_fill)((void *)out->array.data, &bits,
                                                                out->count, dtype, &call.options);
    return call_end_with_none(&call, status);
}

PyObject *py_iota(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *out;
    long long first;
    if (!PyArg_ParseTuple(arguments, "O&L" WHERE_FORMAT "|p", as_output, &out, &first, WHERE(call),
                          &call.is_queued))
        return NULL;
    anyn_status status = call_begin(&call, &out, 1);
    if (status == ANYN_OK)
        status = (call.is_queued ? anyn_iota_async : anyn_iota)(
            (void *)out->array.data, first, out->count, out->array.dtype, &call.options);
    return call_end_with_none(&call, status);
}

static anyn_status upload(struct call *call, struct py_view *out, struct py_view *from)
{
    TRY(check_alike(out, from));
    TRY(call_begin(call, &out, 1));
    /* A copy follows only the legacy stream, and another may still use a recycled block. */
    if (out->stream)
        TRY(anyn_synchronize(out->device, out->stream));
    return anyn_copy((void *)out->array.data, from->array.data,
                     out->count * size_of(out->array.dtype));
}

PyObject *py_upload(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *out;
    struct py_view *from;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_output, &out, as_flat_view, &from))
        return NULL;
    return call_end_with_none(&call, upload(&call, out, from));
}
