/* Reductions of a whole view. */
#include "python/core/functions.h"

#include "core/dtype.h"

static PyObject *figure_object(const anyn_result *result, unsigned figure, anyn_dtype dtype)
{
    switch (figure) {
    case ANYN_MIN: return value_object(result->min, dtype);
    case ANYN_MAX: return value_object(result->max, dtype);
    case ANYN_ARGMIN: return PyLong_FromUnsignedLongLong(result->argmin);
    case ANYN_ARGMAX: return PyLong_FromUnsignedLongLong(result->argmax);
    case ANYN_SUM:
        return is_float(dtype) ? PyFloat_FromDouble(result->sum)
                               : int128_object(result->sum_integer);
    case ANYN_MEAN: return PyFloat_FromDouble(result->mean);
    case ANYN_VARIANCE: return PyFloat_FromDouble(result->variance);
    default: return PyFloat_FromDouble(result->std);
    }
}

PyObject *py_reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    unsigned figure;
    if (!PyArg_ParseTuple(arguments, "O&IpO&" WHERE_FORMAT, as_flat_view, &x, &figure,
                          &call.options.skip_nan, as_u32, &call.options.ddof, WHERE(call)))
        return NULL;
    anyn_result result;
    anyn_status status = call_begin(&call, &x, 1);
    if (status == ANYN_OK)
        status = anyn_reduce(x->array.data, x->count, x->array.dtype,
                             figure == ANYN_STD ? ANYN_VARIANCE : figure, &result, &call.options);
    return call_end(&call, status) ? figure_object(&result, figure, x->array.dtype) : NULL;
}
