/* Histograms, and the edges of equal bins. */
#include "python/core/functions.h"

#include "core/rounding.h"
#include "core/status.h"
#include "cuda/lent.h"

#include <math.h>

/* ---- Equal bins ---------------------------------------------------------------------------- */

/* The nearest f64 that takes in both a Python number and the element that would be stored for it.
 * `outwards` is an infinity. Returns false with an exception set. */
static bool enclose(double *edge, PyObject *end, anyn_dtype dtype, double outwards)
{
    PyObject *rounded = PyNumber_Float(end);
    if (!rounded)
        return false;
    int falls_short = PyObject_RichCompareBool(rounded, end, outwards > 0 ? Py_LT : Py_GT);
    double near = PyFloat_AsDouble(rounded);
    Py_DECREF(rounded);
    double stored = is_float(dtype) ? widen(dtype, nearest(dtype, near)).f : near;
    if (isfinite(stored) && (outwards > 0 ? stored > near : stored < near))
        *edge = stored;
    else
        *edge = falls_short ? nextafter(near, outwards) : near;
    return falls_short >= 0;
}

/* They are numpy.histogram's, for f64 elements. Returns whether they all differ. */
static bool cut_evenly(char *edges, double low, double high, Py_ssize_t bins)
{
    if (low == high)
        low -= 0.5, high += 0.5;
    double scale = isfinite(high - low) ? 1 : 4;
    double step = (high / scale - low / scale) / (double)bins;
    double last = -INFINITY;
    for (Py_ssize_t i = 0; i <= bins; i++) {
        double edge = i < bins ? scale * ((double)i * step + low / scale) : high;
        if (edge <= last)
            return false;
        memcpy(edges + i * sizeof edge, &edge, sizeof edge);
        last = edge;
    }
    return true;
}

/* As the bytes of f64s. */
PyObject *py_even_edges(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *ends[2];
    Py_ssize_t bins;
    struct py_view *x;
    double low;
    double high;
    if (!PyArg_ParseTuple(arguments, "O&OOn", as_view, &x, &ends[0], &ends[1], &bins) ||
        !enclose(&low, ends[0], x->array.dtype, -INFINITY) ||
        !enclose(&high, ends[1], x->array.dtype, INFINITY))
        return NULL;
    if (bins < 1 || bins >= INT32_MAX)
        return PyErr_Format(PyExc_ValueError, "a histogram has 1 to 2^31 - 2 bins, not %zd", bins);
    int rises = PyObject_RichCompareBool(ends[0], ends[1], Py_LE);
    if (rises < 0)
        return NULL;
    if (!rises || !isfinite(low) || !isfinite(high))
        return PyErr_Format(PyExc_ValueError,
                            "bins cannot divide %S to %S: give a finite, rising `range`", ends[0],
                            ends[1]);
    PyObject *edges = PyBytes_FromStringAndSize(NULL, (bins + 1) * (Py_ssize_t)sizeof(double));
    if (!edges || cut_evenly(PyBytes_AsString(edges), low, high, bins))
        return edges;
    Py_DECREF(edges);
    return PyErr_Format(
        PyExc_ValueError,
        "edges are f64, which cannot cut %S to %S into %zd bins: subtract an origin first", ends[0],
        ends[1], bins);
}

/* ---- Counting ------------------------------------------------------------------------------ */

enum { X, COUNTS, EDGES, VIEWS };

static anyn_status deliver(const struct py_view *to, const void *from, void *stream)
{
    size_t bytes = to->count * sizeof(uint64_t);
    if (to->device != ANYN_CPU)
        return queue_upload((void *)to->array.data, from, bytes, to->device, stream);
    memcpy((void *)to->array.data, from, bytes);
    return ANYN_OK;
}

/* `edges` and `counts` are on the host, where the library needs them. */
static anyn_status count(struct call *call, struct py_view *const *views, const double *edges,
                         uint64_t *counts)
{
    void *stream = call->options.stream;
    TRY(deliver(views[EDGES], edges, stream));
    TRY(anyn_histogram(&views[X]->array, edges, views[COUNTS]->count, counts, &call->options));
    return deliver(views[COUNTS], counts, stream);
}

/* Even after a failure no copy may be left running, since its array will be freed. */
static anyn_status count_and_wait(struct call *call, struct py_view *const *views, double *edges)
{
    TRY(call_begin(call, views, VIEWS));
    anyn_status status = count(call, views, edges, (uint64_t *)(edges + views[EDGES]->count));
    if (views[EDGES]->device != ANYN_CPU)
        TRY(anyn_synchronize(views[EDGES]->device, call->options.stream));
    return status;
}

static PyObject *histogram(struct request *request)
{
    char *given;
    Py_ssize_t bytes;
    if (PyBytes_AsStringAndSize(request->given.edges, &given, &bytes) != 0)
        return NULL;
    uint64_t edge_count = bytes / sizeof(double);
    if (edge_count < 2)
        return PyErr_Format(PyExc_ValueError, "there must be at least two edges");
    uint64_t bins = edge_count - 1;
    struct loans *loans = &request->loans;
    PyObject *like = request->given.like;
    PyObject *results[VIEWS] = {0};
    struct py_view *views[VIEWS] = {borrow(loans, request->given.x, as_view)};
    if (views[X])
        views[COUNTS] = borrow_result(loans, &results[COUNTS], like, &bins, 1, ANYN_I64);
    if (views[COUNTS])
        views[EDGES] = borrow_result(loans, &results[EDGES], like, &edge_count, 1, ANYN_F64);
    if (!views[EDGES])
        return NULL;

    double *edges = PyMem_New(double, edge_count + bins);
    if (!edges)
        return PyErr_NoMemory();
    memcpy(edges, given, edge_count * sizeof(double));
    bool is_counted = call_end(&request->call, count_and_wait(&request->call, views, edges));
    PyMem_Free(edges);
    return is_counted ? PyTuple_Pack(2, results[COUNTS], results[EDGES]) : NULL;
}

const struct entry histogram_entries[] = {
    {"histogram(x, like, edges, device, threads)", histogram, 0},
    {0},
};
