/* Joining running figures. It holds the GIL throughout, so threads may share one. */
#include "python/core/partials.h"

#include "compare/internal.h"
#include "python/core/functions.h"
#include "reduce/internal.h"

union any_partial {
    anyn_partial stats;
    anyn_compare_partial comparison;
};

PyObject *py_append(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *whole;
    PyObject *part;
    union any_partial ours;
    union any_partial theirs;
    if (!PyArg_ParseTuple(arguments, "YY", &whole, &part))
        return NULL;
    bool is_stats = PyByteArray_Size(part) == sizeof theirs.stats;
    size_t bytes = is_stats ? sizeof theirs.stats : sizeof theirs.comparison;
    if (!read_partial(&theirs, bytes, part))
        return NULL;
    if (PyByteArray_Size(whole) == 0) {
        ours = theirs;
    } else if (!read_partial(&ours, bytes, whole) ||
               !call_end(&(struct call){0},
                         is_stats ? partial_append(&ours.stats, &theirs.stats)
                                  : compare_append(&ours.comparison, &theirs.comparison))) {
        return NULL;
    }
    if (PyByteArray_Resize(whole, (Py_ssize_t)bytes) != 0)
        return NULL;
    memcpy(PyByteArray_AsString(whole), &ours, bytes);
    Py_RETURN_NONE;
}
