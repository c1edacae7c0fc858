/* What surrounds every call into the library: options, streams, the GIL, signals and errors. */
#ifndef ANYN_PYTHON_CALL_H
#define ANYN_PYTHON_CALL_H

#include "python/core/view.h"

/* Start from zeros, and parse the options into it. */
struct call {
    anyn_options options;
    bool is_long;          /* however small its views are */
    PyThreadState *thread; /* while the GIL is released */
    int64_t last_look;     /* for signals */
};

extern PyObject *gpu_error;

/* Converters for PyArg_ParseTuple's O&. Unlike its K and I, the last two refuse what does not fit.
 * A device is None, "auto", "cpu", "gpu" or "gpu:N", and becomes an int32_t. */
int as_device(PyObject *object, void *device);
int as_u64(PyObject *object, void *number);
int as_u32(PyObject *object, void *number);

/* The last arguments of most functions. */
#define WHERE_FORMAT "O&O&"
#define WHERE(call) as_device, &(call).options.device, as_u32, &(call).options.threads

/* Those of reductions: skip_nan and ddof come first. */
#define RULES_FORMAT "pO&" WHERE_FORMAT
#define RULES(call) &(call).options.skip_nan, as_u32, &(call).options.ddof, WHERE(call)

/* Releases the GIL, unless the views are too small to be worth it, and chooses a stream that
 * follows all their owners' earlier work. Whatever it returns, call_end must follow. */
anyn_status call_begin(struct call *call, struct py_view *const *views, int count);

/* Between steps of long work: runs Python's signal handlers, and is ANYN_CANCELLED if one raises.
 */
anyn_status call_heed_signals(struct call *call);

/* Takes the GIL back. Returns whether the status is ANYN_OK, and otherwise sets an exception. */
bool call_end(struct call *call, anyn_status status);
PyObject *call_end_with_none(struct call *call, anyn_status status);

PyObject *index_object(uint64_t index); /* None for ANYN_NO_INDEX */
PyObject *device_object(int device);
PyObject *value_object(anyn_value value, anyn_dtype dtype);
PyObject *int128_object(anyn_int128 value);

#endif
