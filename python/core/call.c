#include "python/core/call.h"

#include "core/clock.h"
#include "core/dtype.h"
#include "core/status.h"
#include "cuda/gpu.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { NANOSECONDS_BETWEEN_LOOKS = 40 * 1000 * 1000 };

PyObject *gpu_error;

int as_device(PyObject *object, void *device)
{
    if (object == Py_None)
        return 1;
    const char *name = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, NULL) : "";
    if (!name)
        return 0;
    char *end = NULL;
    bool is_numbered = strncmp(name, "gpu:", 4) == 0 && isdigit((unsigned char)name[4]);
    long ordinal = is_numbered ? strtol(name + 4, &end, 10) : 0;
    if (strcmp(name, "gpu") == 0 || (is_numbered && !*end && ordinal < INT32_MAX))
        *(int32_t *)device = ANYN_GPU(ordinal);
    else if (strcmp(name, "cpu") == 0)
        *(int32_t *)device = ANYN_CPU;
    else if (strcmp(name, "auto") != 0) {
        PyErr_Format(PyExc_ValueError, "%R is no device: use 'auto', 'cpu', 'gpu' or 'gpu:N'",
                     object);
        return 0;
    }
    return 1;
}

static int as_unsigned(PyObject *object, uint64_t *number, int bits)
{
    PyObject *integer = PyNumber_Index(object);
    if (!integer)
        return 0;
    *number = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    if (!(*number == UINT64_MAX && PyErr_Occurred()) && *number >> (bits - 1) <= 1)
        return 1;
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "%R is not from 0 to 2^%d - 1", object, bits);
    return 0;
}

int as_u64(PyObject *object, void *number)
{
    return as_unsigned(object, number, 64);
}

int as_u32(PyObject *object, void *number)
{
    uint64_t wide = 0;
    int fits = as_unsigned(object, &wide, 32);
    *(uint32_t *)number = wide;
    return fits;
}

anyn_status call_heed_signals(struct call *call)
{
    int64_t now = nanoseconds();
    if (!call->thread || now - call->last_look < NANOSECONDS_BETWEEN_LOOKS)
        return ANYN_OK;
    call->last_look = now;
    PyEval_RestoreThread(call->thread);
    int raised = PyErr_CheckSignals();
    call->thread = PyEval_SaveThread();
    return raised ? ANYN_CANCELLED : ANYN_OK;
}

static int hear_progress(double Py_UNUSED(done), void *call)
{
    return call_heed_signals(call) != ANYN_OK;
}

/* The legacy stream has two handles. */
static bool share_a_stream(const struct py_view *a, const struct py_view *b)
{
    return a->device == b->device &&
           (a->stream == b->stream || ((uintptr_t)a->stream | (uintptr_t)b->stream) == 1);
}

anyn_status call_begin(struct call *call, struct py_view *const *views, int count)
{
    for (int i = 0; call->is_queued && i < count; i++)
        if (views[i]->device == ANYN_CPU || !share_a_stream(views[i], views[0]))
            return FAIL(
                ANYN_INVALID,
                "the arrays of a queued call must all be on one GPU, with one current stream");
    bool is_brief = count > 0 && !call->is_long && call->options.device <= ANYN_AUTO;
    for (int i = 0; i < count; i++)
        is_brief &= views[i]->device == ANYN_CPU && views[i]->count < ELEMENTS_WORTH_THE_GIL;
    if (is_brief)
        return ANYN_OK;
    call->thread = PyEval_SaveThread();
    call->last_look = nanoseconds();
    call->options.progress = hear_progress;
    call->options.progress_context = call;

    const struct py_view *leader = NULL;
    for (int i = 0; i < count; i++) {
        if (views[i]->device == ANYN_CPU)
            continue;
        if (!leader) {
            /* A build without CUDA would take a GPU's address for the host's. */
            int gpus;
            TRY(anyn_gpu_count(&gpus));
            leader = views[i];
            call->options.stream = leader->stream;
        } else if (!share_a_stream(views[i], leader)) {
            TRY(anyn_synchronize(views[i]->device, views[i]->stream));
        }
    }
    return ANYN_OK;
}

static PyObject *exception_for(anyn_status status)
{
    switch (status) {
    case ANYN_OVERFLOW: return PyExc_OverflowError;
    case ANYN_NO_MEMORY: return PyExc_MemoryError;
    case ANYN_NO_GPU:
    case ANYN_GPU_FAILED: return gpu_error;
    default: return PyExc_ValueError;
    }
}

bool call_end(struct call *call, anyn_status status)
{
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    call->thread = NULL;
    if (status != ANYN_OK && !PyErr_Occurred())
        PyErr_Format(exception_for(status), "%s", anyn_message());
    return status == ANYN_OK && !PyErr_Occurred();
}

PyObject *call_end_with_none(struct call *call, anyn_status status)
{
    return call_end(call, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *index_object(uint64_t index)
{
    return index == ANYN_NO_INDEX ? Py_NewRef(Py_None) : PyLong_FromUnsignedLongLong(index);
}

PyObject *device_object(int device)
{
    return device > ANYN_AUTO ? PyUnicode_FromFormat("gpu:%d", gpu_ordinal(device))
                              : PyUnicode_FromString("cpu");
}

int worker_of(const struct call *call, const struct py_view *a, const struct py_view *b)
{
    int holder = a->device == ANYN_CPU ? b->device : a->device;
    return call->options.device == ANYN_AUTO ? holder : call->options.device;
}

PyObject *value_object(anyn_value value, anyn_dtype dtype)
{
    if (is_float(dtype))
        return PyFloat_FromDouble(value.f);
    if (dtype == ANYN_BOOL)
        return PyBool_FromLong(value.i);
    return is_signed_integer(dtype) ? PyLong_FromLongLong(value.i)
                                    : PyLong_FromUnsignedLongLong(value.u);
}

PyObject *int128_object(anyn_int128 value)
{
    if (value.high == (int64_t)value.low >> 63)
        return PyLong_FromLongLong(value.low);
    /* The stable ABI makes a longer integer only from text. */
    uint128 bits = (uint128)value.high << 64 | value.low;
    uint128 size = value.high < 0 ? -bits : bits;
    char text[40];
    snprintf(text, sizeof text, "%s%llx%016llx", value.high < 0 ? "-" : "",
             (unsigned long long)(size >> 64), (unsigned long long)size);
    return PyLong_FromString(text, NULL, 16);
}
