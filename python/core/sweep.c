/* Timing a kernel that Python launches, in many geometries. */
#include "python/core/functions.h"

struct launcher {
    struct call *call;
    PyObject *function;
};

/* After an exception every geometry is left out, and so the sweep soon ends. */
static int launch_from_python(unsigned blocks, unsigned threads, void *Py_UNUSED(stream),
                              void *context)
{
    struct launcher *launcher = context;
    PyEval_RestoreThread(launcher->call->thread);
    PyObject *answer =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(launcher->function, "II", blocks, threads);
    bool is_left_out = !answer || answer == Py_False;
    Py_XDECREF(answer);
    launcher->call->thread = PyEval_SaveThread();
    return is_left_out;
}

static PyObject *timings_object(const anyn_ranking *ranking)
{
    PyObject *timings = PyList_New(ranking->count);
    for (uint32_t i = 0; timings && i < ranking->count; i++) {
        const anyn_timing *each = &ranking->timings[i];
        PyObject *timing =
            Py_BuildValue("{sI sI sd sN sN}", "blocks", each->blocks, "threads", each->threads,
                          "seconds", each->seconds, "planned", PyBool_FromLong(each->planned),
                          "given", PyBool_FromLong(each->given));
        if (!timing || PyList_SetItem(timings, i, timing) != 0)
            Py_CLEAR(timings);
    }
    return timings;
}

PyObject *py_sweep(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct launcher launcher = {&call, NULL};
    anyn_launch launch;
    anyn_ranking ranking = {0};
    uint64_t stream;
    if (!PyArg_ParseTuple(arguments, "OO&O&O&", &launcher.function, as_launch, &launch, as_u64,
                          &stream, as_device, &call.options.device))
        return NULL;
    call.options.stream = stream_from(stream);
    anyn_status status = call_begin(&call, NULL, 0);
    if (status == ANYN_OK)
        status = anyn_launch_sweep(&launch, launch_from_python, &launcher, &ranking, &call.options);
    return call_end(&call, status)
               ? Py_BuildValue("NN", device_object(ranking.device), timings_object(&ranking))
               : NULL;
}
