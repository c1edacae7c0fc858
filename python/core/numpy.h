/* The first fields of NumPy's array and type objects. Every extension that is built against NumPy 1
 * or 2 reads them directly, so they cannot move within those versions. */
#ifndef ANYN_PYTHON_NUMPY_H
#define ANYN_PYTHON_NUMPY_H

#include <Python.h>

struct numpy_type {
    PyObject object;
    PyTypeObject *scalar_type;
    char kind, letter, byte_order, flags;
    int number;
};

enum { NUMPY_IN_C_ORDER = 1 };

struct numpy_array {
    PyObject object;
    const char *data;
    int axes;
    const Py_ssize_t *shape, *strides;
    PyObject *base;
    const struct numpy_type *type;
    int flags;
};

#endif
