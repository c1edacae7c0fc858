/* Python keeps a partial in a bytearray, which pickles. An empty one stands for none yet. */
#ifndef ANYN_PYTHON_PARTIALS_H
#define ANYN_PYTHON_PARTIALS_H

#include "python/core/call.h"

#include <string.h>

static inline PyObject *partial_object(const void *partial, size_t bytes)
{
    return PyByteArray_FromStringAndSize(partial, (Py_ssize_t)bytes);
}

/* Copies it out, since a bytearray need not be aligned. Returns false with an exception set. */
static inline bool read_partial(void *partial, size_t bytes, PyObject *object)
{
    if (!PyByteArray_Check(object) || PyByteArray_Size(object) != (Py_ssize_t)bytes) {
        PyErr_SetString(PyExc_ValueError, "the running figures come from another version of anyn");
        return false;
    }
    memcpy(partial, PyByteArray_AsString(object), bytes);
    return true;
}

#endif
