#include "python/core/objects.h"

#include "core/dtype.h"
#include "cuda/gpu.h"

#include <stdio.h>

PyObject *index_object(uint64_t index)
{
    return index == ANYN_NO_INDEX ? Py_NewRef(Py_None) : PyLong_FromUnsignedLongLong(index);
}

PyObject *device_object(int device)
{
    static struct named usual[] = {{.name = "cpu"}, {.name = "gpu:0"}};
    return device > ANYN_GPU(0) ? PyUnicode_FromFormat("gpu:%d", gpu_ordinal(device))
                                : Py_XNewRef(look_up(&usual[device == ANYN_GPU(0)]));
}

PyObject *dtype_object(anyn_dtype dtype)
{
    static struct named names[DTYPE_END];
    names[dtype].name = anyn_dtype_name(dtype);
    return Py_XNewRef(look_up(&names[dtype]));
}

PyObject *value_object(anyn_value value, anyn_dtype dtype)
{
    if (is_float(dtype))
        return PyFloat_FromDouble(value.f);
    if (dtype == ANYN_BOOL)
        return PyBool_FromLong(value.i);
    return is_signed_integer(dtype) ? PyLong_FromLongLong(value.i)
                                    : PyLong_FromUnsignedLongLong(value.u);
}

PyObject *int128_object(anyn_int128 value)
{
    if (value.high == (int64_t)value.low >> 63)
        return PyLong_FromLongLong(value.low);
    /* The stable ABI makes a longer integer only from text. */
    uint128 bits = (uint128)value.high << 64 | value.low;
    uint128 size = value.high < 0 ? -bits : bits;
    char text[40];
    snprintf(text, sizeof text, "%s%llx%016llx", value.high < 0 ? "-" : "",
             (unsigned long long)(size >> 64), (unsigned long long)size);
    return PyLong_FromString(text, NULL, 16);
}

PyObject *tuple_of(const uint64_t *numbers, int count, bool are_signed)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number =
            are_signed ? PyLong_FromLongLong(numbers[i]) : PyLong_FromUnsignedLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *look_up(struct named *named)
{
    if (named->object)
        return named->object;
    if (!named->module)
        return named->object = PyUnicode_InternFromString(named->name);
    PyObject *module = PyImport_ImportModule(named->module);
    named->object = module ? PyObject_GetAttrString(module, named->name) : NULL;
    Py_XDECREF(module);
    return named->object;
}

PyObject *record_object(struct record_kind *kind, PyObject *const *values)
{
    PyObject *fields = PyDict_New();
    for (int i = 0; kind->fields[i].name; i++) {
        PyObject *name = fields && values[i] ? look_up(&kind->fields[i]) : NULL;
        if (!name || PyDict_SetItem(fields, name, values[i]) != 0)
            Py_CLEAR(fields);
        Py_XDECREF(values[i]);
    }
    PyObject *type = fields ? look_up(&kind->type) : NULL;
    PyObject *record = type ? PyType_GenericAlloc((PyTypeObject *)type, 0) : NULL;
    if (record && PyObject_GenericSetDict(record, fields, NULL) != 0)
        Py_CLEAR(record);
    Py_XDECREF(fields);
    return record;
}
