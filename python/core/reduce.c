/* Reductions of a whole view and along its axes, and histograms. */
#include "python/core/functions.h"

#include "core/status.h"
#include "core/view.h"
#include "python/core/slabs.h"

static anyn_status add_slab(const struct slab *slab, const anyn_options *options, void *partial)
{
    return anyn_partial_add(partial, slab->views[0].data, slab->count, slab->first, options);
}

static anyn_status reduce(struct call *call, struct py_view *x, unsigned figures,
                          anyn_result *result)
{
    anyn_partial partial;
    TRY(call_begin(call, &x, 1));
    if (!is_long(x) || !is_in_c_order(&x->array))
        return anyn_reduce_view(&x->array, figures, result, &call->options);
    TRY(anyn_partial_start(&partial, x->array.dtype, figures, &call->options));
    TRY(for_each_slab(call, x, NULL, 0, add_slab, &partial));
    anyn_status status = anyn_partial_finish(&partial, result);
    result->device = call->options.device == ANYN_AUTO ? x->device : call->options.device;
    return status;
}

static PyObject *figure_object(const anyn_result *result, unsigned figure, anyn_dtype dtype)
{
    if (result->missing & (figure == ANYN_STD ? ANYN_VARIANCE : figure))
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

#define RULES_FORMAT "pO&" WHERE_FORMAT
#define RULES(call) &(call).options.skip_nan, as_u32, &(call).options.ddof, WHERE(call)

PyObject *py_reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    unsigned figure;
    anyn_result result = {0};
    if (!PyArg_ParseTuple(arguments, "O&I" RULES_FORMAT, as_view, &x, &figure, RULES(call)) ||
        !call_end(&call, reduce(&call, x, figure == ANYN_STD ? ANYN_VARIANCE : figure, &result)))
        return NULL;
    return figure_object(&result, figure, x->array.dtype);
}

PyObject *py_stats(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *x;
    anyn_result result = {0};
    if (!PyArg_ParseTuple(arguments, "O&" RULES_FORMAT, as_view, &x, RULES(call)))
        return NULL;
    anyn_status status = reduce(&call, x, ANYN_STATS, &result);
    if (!call_end(&call, status == ANYN_EMPTY ? ANYN_OK : status))
        return NULL;
    anyn_dtype dtype = x->array.dtype;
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

struct lines {
    struct py_view *x, *out;
    uint64_t axes;
    unsigned figure;
};

static anyn_status reduce_slab(const struct slab *slab, const anyn_options *options, void *context)
{
    const struct lines *lines = context;
    const anyn_view *out = &lines->out->array;
    return anyn_reduce_axes(&slab->views[0], lines->axes, lines->figure,
                            (char *)out->data + slab->first * size_of(out->dtype), out->dtype,
                            options);
}

/* One slab's results must not land on the elements of another, which the library would not see. */
static anyn_status check_output(const struct lines *lines)
{
    struct view x;
    TRY(view_of(&x, &lines->x->array, "x"));
    uint64_t count = 1;
    for (int axis = 0; axis < x.axes; axis++)
        count *= lines->axes >> axis & 1 ? 1 : x.shape[axis];
    if (lines->out->count != count)
        return FAIL(ANYN_INVALID, "`out` must have one element for each line");
    struct array_bytes span = view_span(&x);
    uintptr_t in = (uintptr_t)span.data;
    uintptr_t out = (uintptr_t)lines->out->array.data;
    if (span.bytes != 0 && in < out + count * size_of(lines->out->array.dtype) &&
        out < in + span.bytes)
        return FAIL(ANYN_INVALID, "`out` overlaps the array");
    return ANYN_OK;
}

static anyn_status reduce_lines(struct call *call, struct lines *lines)
{
    TRY(check_output(lines));
    TRY(call_begin(call, (struct py_view *[]){lines->x, lines->out}, 2));
    return for_each_slab(call, lines->x, NULL, lines->axes, reduce_slab, lines);
}

PyObject *py_reduce_axes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct lines lines;
    if (!PyArg_ParseTuple(arguments, "O&O&IO&" RULES_FORMAT, as_view, &lines.x, as_u64, &lines.axes,
                          &lines.figure, as_output, &lines.out, RULES(call)))
        return NULL;
    return call_end_with_none(&call, reduce_lines(&call, &lines));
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
