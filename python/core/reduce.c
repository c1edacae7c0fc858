/* Reductions and histograms of a whole view. */
#include "python/core/functions.h"

#include "core/dtype.h"
#include "core/status.h"
#include "python/core/partials.h"
#include "python/core/slabs.h"
#include "reduce/internal.h"

static anyn_status add_slab(const struct slab *slab, const anyn_options *options, void *partial)
{
    return anyn_partial_add(partial, slab->data[0], slab->count, slab->first, options);
}

static anyn_status take_view(struct call *call, struct py_view *x, unsigned figures,
                             anyn_partial *partial)
{
    TRY(anyn_partial_start(partial, x->array.dtype, figures, &call->options));
    return is_in_c_order(&x->array) ? for_each_slab(call, x, NULL, add_slab, partial)
                                    : partial_take_view(partial, &x->array, &call->options);
}

static anyn_status reduce(struct call *call, struct py_view *x, unsigned figures,
                          anyn_result *result)
{
    anyn_partial partial;
    TRY(call_begin(call, &x, 1));
    if (!is_long(x) || !is_in_c_order(&x->array))
        return anyn_reduce_view(&x->array, figures, result, &call->options);
    TRY(take_view(call, x, figures, &partial));
    anyn_status status = anyn_partial_finish(&partial, result);
    result->device = worker_of(call, x, x);
    return status;
}

PyObject *figure_object(const anyn_result *result, unsigned figure, anyn_dtype dtype)
{
    if (result->missing & figures_for(figure))
        Py_RETURN_NONE;
    switch (figure) {
    case ANYN_MIN: return value_object(result->min, dtype);
    case ANYN_MAX: return value_object(result->max, dtype);
    case ANYN_ARGMIN: return index_object(result->argmin);
    case ANYN_ARGMAX: return index_object(result->argmax);
    case ANYN_SUM:
        return is_float(dtype) ? PyFloat_FromDouble(result->sum)
                               : int128_object(result->sum_integer);
    case ANYN_MEAN: return PyFloat_FromDouble(result->mean);
    case ANYN_VARIANCE: return PyFloat_FromDouble(result->variance);
    default: return PyFloat_FromDouble(result->std);
    }
}

PyObject *reduce_to_number(struct call *call, struct py_view *x, unsigned figure)
{
    anyn_result result = {0};
    if (!call_end(call, reduce(call, x, figures_for(figure), &result)))
        return NULL;
    return figure_object(&result, figure, x->array.dtype);
}

PyObject *py_reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    unsigned figure;
    if (!PyArg_ParseTuple(arguments, "O&I" RULES_FORMAT, as_view, &x, &figure, RULES(call)))
        return NULL;
    return reduce_to_number(&call, x, figure);
}

static PyObject *stats_object(struct call *call, anyn_status status, anyn_result result,
                              anyn_dtype dtype)
{
    if (!call_end(call, status == ANYN_EMPTY ? ANYN_OK : status))
        return NULL;
    /* clang-format off */
    return Py_BuildValue("{sN sK sK sK sN sN sN sN sN sN sN sN sN}",
        "device", device_object(result.device),
        "count", result.count,
        "nan_count", result.nan_count,
        "inf_count", result.inf_count,
        "first_nan", index_object(result.first_nan),
        "min", figure_object(&result, ANYN_MIN, dtype),
        "max", figure_object(&result, ANYN_MAX, dtype),
        "argmin", figure_object(&result, ANYN_ARGMIN, dtype),
        "argmax", figure_object(&result, ANYN_ARGMAX, dtype),
        "sum", figure_object(&result, ANYN_SUM, dtype),
        "mean", figure_object(&result, ANYN_MEAN, dtype),
        "var", figure_object(&result, ANYN_VARIANCE, dtype),
        "std", figure_object(&result, ANYN_STD, dtype));
    /* clang-format on */
}

PyObject *py_stats(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    anyn_result result = {0};
    if (!PyArg_ParseTuple(arguments, "O&" RULES_FORMAT, as_view, &x, RULES(call)))
        return NULL;
    anyn_status status = reduce(&call, x, ANYN_STATS, &result);
    return stats_object(&call, status, result, x->array.dtype);
}

PyObject *py_stats_partial(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    anyn_partial partial;
    if (!PyArg_ParseTuple(arguments, "O&" RULES_FORMAT, as_view, &x, RULES(call)))
        return NULL;
    anyn_status status = call_begin(&call, &x, 1);
    if (!call_end(&call, status == ANYN_OK ? take_view(&call, x, ANYN_STATS, &partial) : status))
        return NULL;
    return Py_BuildValue("NN", partial_object(&partial, sizeof partial),
                         device_object(worker_of(&call, x, x)));
}

PyObject *py_stats_finish(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *kept;
    anyn_dtype dtype;
    anyn_partial partial;
    anyn_result result = {0};
    if (!PyArg_ParseTuple(arguments, "OO&", &kept, as_dtype, &dtype) ||
        !read_partial(&partial, sizeof partial, kept))
        return NULL;
    anyn_status status = anyn_partial_finish(&partial, &result);
    return stats_object(&(struct call){0}, status, result, dtype);
}

PyObject *py_histogram(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    struct py_view *edges;
    struct py_view *counts;
    if (!PyArg_ParseTuple(arguments, "O&O&O&" WHERE_FORMAT, as_view, &x, as_flat_view, &edges,
                          as_output, &counts, WHERE(call)))
        return NULL;
    if (edges->array.dtype != ANYN_F64 || counts->array.dtype != ANYN_I64 ||
        edges->count != counts->count + 1)
        return PyErr_Format(PyExc_TypeError, "a histogram needs f64 edges, and one i64 fewer");
    anyn_status status = call_begin(&call, &x, 1);
    if (status == ANYN_OK)
        status = anyn_histogram(&x->array, edges->array.data, counts->count,
                                (uint64_t *)counts->array.data, &call.options);
    return call_end_with_none(&call, status);
}
