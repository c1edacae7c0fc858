/* Reductions of a whole array. */
#include "python/core/functions.h"

#include "core/dtype.h"
#include "core/status.h"
#include "python/core/partials.h"
#include "python/core/reduce.h"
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
    if (!is_in_c_order(&x->array))
        return anyn_reduce_view(&x->array, figures, result, &call->options);
    if (!is_long(x))
        return anyn_reduce(x->array.data, x->count, x->array.dtype, figures, result,
                           &call->options);
    TRY(take_view(call, x, figures, &partial));
    anyn_status status = anyn_partial_finish(&partial, result);
    result->device = worker_of(call, x, x);
    return status;
}

static PyObject *figure_object(const anyn_result *result, unsigned figure, anyn_dtype dtype)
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

PyObject *reduce_whole(struct request *request, struct py_view *x)
{
    anyn_result result;
    result.missing = 0;
    anyn_status status = reduce(&request->call, x, figures_for(request->variant), &result);
    return call_end(&request->call, status)
               ? figure_object(&result, request->variant, x->array.dtype)
               : NULL;
}

static PyObject *one_figure(struct request *request)
{
    struct py_view *x = borrow(&request->loans, request->given.x, as_view);
    bool is_bare = !request->given.axis && !request->given.keepdims && !request->given.out &&
                   !request->given.dtype;
    return x ? (is_bare ? reduce_whole : reduce_along_axes)(request, x) : NULL;
}

static PyObject *stats_object(const anyn_result *result, const anyn_view *x, bool skip_nan)
{
    /* clang-format off */
    static struct record_kind kind = {
        {.name = "Stats", .module = "anyn._stats"},
        {{.name = "dtype"}, {.name = "shape"}, {.name = "device"}, {.name = "skip_nan"},
         {.name = "count"}, {.name = "nan_count"}, {.name = "inf_count"}, {.name = "first_nan"},
         {.name = "min"}, {.name = "max"}, {.name = "argmin"}, {.name = "argmax"},
         {.name = "sum"}, {.name = "mean"}, {.name = "var"}, {.name = "std"}}};
    /* clang-format on */
    PyObject *values[] = {dtype_object(x->dtype),
                          tuple_of(x->shape, x->axes, false),
                          device_object(result->device),
                          PyBool_FromLong(skip_nan),
                          PyLong_FromUnsignedLongLong(result->count),
                          PyLong_FromUnsignedLongLong(result->nan_count),
                          PyLong_FromUnsignedLongLong(result->inf_count),
                          index_object(result->first_nan),
                          figure_object(result, ANYN_MIN, x->dtype),
                          figure_object(result, ANYN_MAX, x->dtype),
                          figure_object(result, ANYN_ARGMIN, x->dtype),
                          figure_object(result, ANYN_ARGMAX, x->dtype),
                          figure_object(result, ANYN_SUM, x->dtype),
                          figure_object(result, ANYN_MEAN, x->dtype),
                          figure_object(result, ANYN_VARIANCE, x->dtype),
                          figure_object(result, ANYN_STD, x->dtype)};
    return record_object(&kind, values);
}

/* A figure that is missing is None. */
static bool end_stats(struct call *call, anyn_status status)
{
    return call_end(call, status == ANYN_EMPTY ? ANYN_OK : status);
}

static PyObject *stats(struct request *request)
{
    anyn_result result = {0};
    struct py_view *x = borrow(&request->loans, request->given.x, as_view);
    if (!x || !end_stats(&request->call, reduce(&request->call, x, ANYN_STATS, &result)))
        return NULL;
    return stats_object(&result, &x->array, request->call.options.skip_nan);
}

static PyObject *stats_partial(struct request *request)
{
    struct call *call = &request->call;
    anyn_partial partial;
    struct py_view *x = borrow(&request->loans, request->given.x, as_view);
    if (!x)
        return NULL;
    anyn_status status = call_begin(call, &x, 1);
    if (!call_end(call, status == ANYN_OK ? take_view(call, x, ANYN_STATS, &partial) : status))
        return NULL;
    return Py_BuildValue("N(N)N", partial_object(&partial, sizeof partial),
                         dtype_object(x->array.dtype), device_object(worker_of(call, x, x)));
}

PyObject *py_stats_finish(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *kept;
    anyn_partial partial;
    anyn_result result = {0};
    anyn_view whole = {.axes = 1, .shape = &result.count};
    int skip_nan;
    if (!PyArg_ParseTuple(arguments, "OO&p", &kept, as_dtype, &whole.dtype, &skip_nan) ||
        !read_partial(&partial, sizeof partial, kept) ||
        !end_stats(&(struct call){0}, anyn_partial_finish(&partial, &result)))
        return NULL;
    return stats_object(&result, &whole, skip_nan);
}

#define REDUCTION(name, summary)                                                                   \
    name "(x, axis=None, *, keepdims=False, out=None, dtype=None, skip_nan=False, "                \
         "ddof=0, " WHERE_PARAMETERS summary "\n\n"                                                \
         "Of the whole of `x` it is a Python number. With `axis`, an integer or several, it is\n"  \
         "an array of x's own kind on x's device, or `out`; `keepdims` leaves those axes in,\n"    \
         "with length 1. `dtype` chooses the result's type. One NaN makes the result NaN,\n"       \
         "unless `skip_nan`. `device` is \"cpu\", \"gpu\" or \"gpu:N\"; by default the work\n"     \
         "runs where the data is. `threads` limits the CPU's."

const struct entry reduce_entries[] = {
    {REDUCTION("min", "The smallest element; -0 is below +0."), one_figure, ANYN_MIN},
    {REDUCTION("max", "The largest element; +0 is above -0."), one_figure, ANYN_MAX},
    {REDUCTION("argmin", "The index, in C order, of the first smallest element."), one_figure,
     ANYN_ARGMIN},
    {REDUCTION("argmax", "The index, in C order, of the first largest element."), one_figure,
     ANYN_ARGMAX},
    {REDUCTION("sum", "The sum: exact for integers, and the true sum rounded once for floats."),
     one_figure, ANYN_SUM},
    {REDUCTION("mean", "The true mean, rounded once."), one_figure, ANYN_MEAN},
    {REDUCTION("var", "The variance, which divides by the number of values less `ddof`."),
     one_figure, ANYN_VARIANCE},
    {REDUCTION("std", "The square root of the variance, with the same `ddof`."), one_figure,
     ANYN_STD},
    {"stats(x, *, skip_nan=False, ddof=0, " WHERE_PARAMETERS
     "Min, max, their indices, exact sum, mean, variance and the counts of NaNs and infinities.",
     stats, 0},
    {"stats_partial(x, skip_nan, ddof, device, threads)", stats_partial, 0},
    {0},
};
