/* Primes. The library reports its progress, which is when Ctrl-C is heard. */
#include "python/core/functions.h"

#include "core/status.h"

static PyObject *conclude(struct call *call, anyn_status status, const anyn_primes *found)
{
    return call_end(call, status) ? PyLong_FromUnsignedLongLong(found->count) : NULL;
}

PyObject *py_primes_count(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    uint64_t lo;
    uint64_t hi;
    anyn_primes found = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&I" WHERE_FORMAT, as_u64, &lo, as_u64, &hi,
                          &call.options.count_method, WHERE(call)))
        return NULL;
    anyn_status status = call_begin(&call, NULL, 0);
    if (status == ANYN_OK)
        status = anyn_primes_count(lo, hi, &found, &call.options);
    return conclude(&call, status, &found);
}

PyObject *py_primes_nth(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    uint64_t n;
    uint64_t prime = 0;
    anyn_primes found;
    if (!PyArg_ParseTuple(arguments, "O&I" WHERE_FORMAT, as_u64, &n, &call.options.count_method,
                          WHERE(call)))
        return NULL;
    anyn_status status = call_begin(&call, NULL, 0);
    if (status == ANYN_OK)
        status = anyn_primes_nth(n, &prime, &found, &call.options);
    return call_end(&call, status) ? PyLong_FromUnsignedLongLong(prime) : NULL;
}

PyObject *py_primes_list(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {.is_long = true};
    uint64_t lo;
    uint64_t hi;
    struct py_view *out;
    anyn_primes found = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&" WHERE_FORMAT, as_u64, &lo, as_u64, &hi, as_output,
                          &out, WHERE(call)))
        return NULL;
    if (out->array.dtype != ANYN_U64 && (out->array.dtype != ANYN_I64 || hi > INT64_MAX))
        return PyErr_Format(PyExc_TypeError, "`out` must be u64, or i64 for primes below 2^63");
    anyn_status status = call_begin(&call, &out, 1);
    if (status == ANYN_OK)
        status = anyn_primes_list(lo, hi, (uint64_t *)out->array.data, out->count, &found,
                                  &call.options);
    return conclude(&call, status, &found);
}

PyObject *py_primes_test(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *views[2];
    anyn_primes found = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&" WHERE_FORMAT, as_flat_view, &views[0], as_output,
                          &views[1], WHERE(call)))
        return NULL;
    const struct py_view *numbers = views[0];
    const struct py_view *flags = views[1];
    if (flags->array.dtype != ANYN_BOOL || flags->count != numbers->count)
        return PyErr_Format(PyExc_TypeError, "`out` must have a bool for each number");
    anyn_status status = call_begin(&call, views, 2);
    if (status == ANYN_OK)
        status = anyn_primes_test(numbers->array.data, numbers->count, numbers->array.dtype,
                                  (uint8_t *)flags->array.data, &found, &call.options);
    return conclude(&call, status, &found);
}
