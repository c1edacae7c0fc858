/* The functions of anyn._core. python/anyn/_core.pyi gives their arguments. */
#ifndef ANYN_PYTHON_FUNCTIONS_H
#define ANYN_PYTHON_FUNCTIONS_H

#include "python/core/call.h"

typedef PyObject *function(PyObject *module, PyObject *arguments);

function py_view_buffer, py_view_bits;      /* buffer.c */
function py_view_capsule, py_view_exchange; /* dlpack.c */
function py_reduce;                         /* reduce.c */

#endif
