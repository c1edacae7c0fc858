#include "python/core/call.h"

#include "core/clock.h"
#include "core/status.h"
#include "core/trust.h"

#include <ctype.h>
#include <stdlib.h>

enum { NANOSECONDS_BETWEEN_LOOKS = 40 * 1000 * 1000 };

/* Work on fewer takes microseconds, while winning the GIL back can take milliseconds. */
enum { ELEMENTS_WORTH_THE_GIL = 1 << 12 };

PyObject *gpu_error;

int as_device(PyObject *object, void *device)
{
    if (object == Py_None)
        return 1;
    Py_ssize_t length = 0;
    const char *name = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, &length) : "";
    if (!name)
        return 0;
    if (strlen(name) != (size_t)length)
        name = "";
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
    if (call->last_look == 0)
        call->last_look = now;
    if (!call->thread || now - call->last_look < NANOSECONDS_BETWEEN_LOOKS)
        return ANYN_OK;
    call->last_look = now;
    trust_next_call(TRUST_NOTHING); /* a handler may make calls of its own */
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
bool share_a_stream(const struct py_view *a, const struct py_view *b)
{
    return a->device == b->device &&
           (a->stream == b->stream || ((uintptr_t)a->stream | (uintptr_t)b->stream) == 1);
}

static anyn_status choose_stream(struct call *call, struct py_view *const *views, int count)
{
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

anyn_status call_begin(struct call *call, struct py_view *const *views, int count)
{
    bool is_on_host = call->options.device <= ANYN_AUTO;
    bool is_small = true;
    for (int i = 0; i < count; i++) {
        if (call->is_queued &&
            (views[i]->device == ANYN_CPU || !share_a_stream(views[i], views[0])))
            return FAIL(
                ANYN_INVALID,
                "the arrays of a queued call must all be on one GPU, with one current stream");
        is_on_host &= views[i]->device == ANYN_CPU;
        is_small &= views[i]->count < ELEMENTS_WORTH_THE_GIL;
    }
    bool works_on_views = count > 0 && !call->is_long;
    if (works_on_views)
        trust_next_call(is_on_host ? TRUST_ALL : TRUST_ALL_BUT_ARRAYS);
    if (works_on_views && is_on_host && is_small)
        return ANYN_OK;
    call->thread = PyEval_SaveThread();
    call->options.progress = hear_progress;
    call->options.progress_context = call;
    return choose_stream(call, views, count);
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
    trust_next_call(TRUST_NOTHING);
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

int worker_of(const struct call *call, const struct py_view *a, const struct py_view *b)
{
    int holder = a->device == ANYN_CPU ? b->device : a->device;
    return call->options.device == ANYN_AUTO ? holder : call->options.device;
}
