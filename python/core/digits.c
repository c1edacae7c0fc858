/* Numbers for reports, written as the command line writes them. */
#include "python/core/functions.h"

#include "core/rounding.h"
#include "jobs/digits.h"

PyObject *py_float_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    double value;
    anyn_dtype dtype;
    if (!PyArg_ParseTuple(arguments, "dO&", &value, as_dtype, &dtype))
        return NULL;
    if (!is_float(dtype) || widen(dtype, nearest(dtype, value)).f != value)
        dtype = ANYN_F64;
    return PyUnicode_FromString(grouped(float_digits(value, dtype)).text);
}

PyObject *py_percent_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    uint64_t part;
    uint64_t whole;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_u64, &part, as_u64, &whole))
        return NULL;
    if (whole == 0 || part > whole)
        return PyErr_Format(PyExc_ValueError, "%llu is no share of %llu", part, whole);
    return PyUnicode_FromString(percent_digits(part, whole).text);
}
