/* Python objects from the library's values. Each is a new reference, or NULL with an exception. */
#ifndef ANYN_PYTHON_OBJECTS_H
#define ANYN_PYTHON_OBJECTS_H

#include <Python.h>

#include "anyn.h"

#include <stdbool.h>

PyObject *index_object(uint64_t index); /* None for ANYN_NO_INDEX */
PyObject *device_object(int device);
PyObject *dtype_object(anyn_dtype dtype);
PyObject *value_object(anyn_value value, anyn_dtype dtype);
PyObject *int128_object(anyn_int128 value);
PyObject *tuple_of(const uint64_t *numbers, int count, bool are_signed);

/* A string, or something that a module of the package defines. It is made or found on first use,
 * and kept: that takes longer than a small call does. */
struct named {
    const char *name;
    const char *module; /* NULL for the string itself */
    PyObject *object;
};

/* A borrowed reference. */
PyObject *look_up(struct named *named);

enum { MOST_FIELDS = 21 };

/* One of the package's Record classes. */
struct record_kind {
    struct named type;
    struct named fields[MOST_FIELDS + 1];
};

/* Takes over a reference to each value, in the order of the fields. Any may be NULL. */
PyObject *record_object(struct record_kind *kind, PyObject *const *values);

#endif
