/* What the kinds of reduction share. */
#ifndef ANYN_PYTHON_REDUCE_H
#define ANYN_PYTHON_REDUCE_H

#include "python/core/entry.h"

/* What to ask the library for, to get one figure. */
static inline unsigned figures_for(unsigned figure)
{
    return figure == ANYN_STD ? ANYN_VARIANCE : figure;
}

/* The two halves of a reduction, whose figure is the request's variant. */
PyObject *reduce_whole(struct request *request, struct py_view *x);
PyObject *reduce_along_axes(struct request *request, struct py_view *x);

#endif
