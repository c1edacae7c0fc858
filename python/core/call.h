/* What surrounds every call into the library: options, streams, the GIL, signals and errors. */
#ifndef ANYN_PYTHON_CALL_H
#define ANYN_PYTHON_CALL_H

#include "python/core/objects.h"
#include "python/core/view.h"

/* Start from zeros, and parse the options into it. */
struct call {
    anyn_options options;
    bool is_long;          /* however small its views are */
    bool is_queued;        /* it must not wait, so all its views must share a stream */
    PyThreadState *thread; /* while the GIL is released */
    int64_t last_look;     /* for signals; 0 before the first chance */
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

/* From the integer that stands for it in Python. */
static inline void *stream_from(uint64_t handle)
{
    return (void *)(uintptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* Releases the GIL, unless the views are too small to be worth it, and chooses a stream that
 * follows all their owners' earlier work. Whatever it returns, call_end must follow. */
anyn_status call_begin(struct call *call, struct py_view *const *views, int count);

/* Between steps of long work: runs Python's signal handlers, and is ANYN_CANCELLED if one raises.
 */
anyn_status call_heed_signals(struct call *call);

/* Takes the GIL back. Returns whether the status is ANYN_OK, and otherwise sets an exception. */
bool call_end(struct call *call, anyn_status status);
PyObject *call_end_with_none(struct call *call, anyn_status status);

bool share_a_stream(const struct py_view *a, const struct py_view *b);

/* The device that works on these views. */
int worker_of(const struct call *call, const struct py_view *a, const struct py_view *b);

#endif
