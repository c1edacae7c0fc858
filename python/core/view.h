/* anyn._core.View: a caller's array, borrowed for as long as the view lives. */
#ifndef ANYN_PYTHON_VIEW_H
#define ANYN_PYTHON_VIEW_H

#include <Python.h>

#include "anyn.h"

#include <stdbool.h>
#include <string.h>

struct py_view {
    PyObject object;
    anyn_view array;
    uint64_t count;
    bool is_complex; /* read as reals, with a last axis of 2 */
    bool is_read_only;
    bool is_copy;      /* which the owner made for the loan */
    int device;        /* where the owner says that the memory is */
    void *stream;      /* on a GPU: the one that the owner's earlier work is ordered before */
    bool knows_stream; /* and that its next work will go to */

    PyObject *owner; /* one of these three keeps the memory alive */
    void (*give_back)(void *loan);
    void *loan;
    Py_buffer buffer; /* if its `obj` is set */

    uint64_t shape[ANYN_MAX_AXES];
    int64_t strides[ANYN_MAX_AXES];
};

extern PyTypeObject *view_type;
extern PyType_Spec view_spec;

/* Of one element in host memory, until it is described further. */
struct py_view *view_new(void);

/* Adds a last axis. These two return false with an exception set. */
bool view_add_axis(struct py_view *view, int64_t extent, int64_t stride);
bool view_split_complex(struct py_view *view);

/* Replaces the strides by those of C order. */
void view_pack(struct py_view *view);
bool is_in_c_order(const anyn_view *array);
bool has_shape(const struct py_view *view, const uint64_t *shape, int axes);

/* Converters for PyArg_ParseTuple's O&, to a struct py_view *. All but the first refuse complex. */
typedef int view_converter(PyObject *object, void *view);
view_converter as_any_view, as_view;
view_converter as_flat_view; /* in C order, with no gaps */
view_converter as_output;    /* that, and writable */

/* To an anyn_dtype, from a name such as "f32". */
int as_dtype(PyObject *object, void *dtype);

#endif
