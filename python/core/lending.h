/* From a caller's arrays to views. What C cannot read is asked of anyn._libraries. */
#ifndef ANYN_PYTHON_LENDING_H
#define ANYN_PYTHON_LENDING_H

#include "python/core/view.h"

/* What one call has borrowed, until it returns. Start from zeros. */
struct loans {
    int count;
    PyObject *held[4];
};

/* These return NULL with an exception set, also if `converter` refuses. A View is its own view. */
struct py_view *borrow(struct loans *loans, PyObject *x, view_converter *converter);

/* Of `*out`, which must have the shape; or if that is NULL, of a new array of the kind of `like`
 * and on its device, which the loans hold and `*out` becomes. */
struct py_view *borrow_result(struct loans *loans, PyObject **out, PyObject *like,
                              const uint64_t *shape, int axes, anyn_dtype dtype);

static inline void end_loans(struct loans *loans)
{
    while (loans->count != 0)
        Py_DECREF(loans->held[--loans->count]);
}

/* 0 unless `x` is an ndarray, and no subclass, of real numbers of one of NumPy's own types. */
anyn_dtype plain_numpy_dtype(PyObject *x);
PyObject *numpy_view(PyObject *x, anyn_dtype dtype);

#endif
