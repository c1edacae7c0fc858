/* Comparing two views. */
#include "python/core/functions.h"

#include "core/dtype.h"
#include "core/status.h"
#include "python/core/slabs.h"

static anyn_status add_slab(const struct slab *slab, const anyn_options *options, void *partial)
{
    return anyn_compare_add(partial, slab->views[0].data, slab->views[1].data, slab->count,
                            slab->first, options);
}

static anyn_status compare(struct call *call, struct py_view *a, struct py_view *b,
                           anyn_comparison *comparison, anyn_report *report)
{
    anyn_compare_partial partial;
    if (a->array.axes != b->array.axes ||
        memcmp(a->shape, b->shape, a->array.axes * sizeof *a->shape) != 0)
        return FAIL(ANYN_INVALID, "the shapes differ");
    TRY(call_begin(call, (struct py_view *[]){a, b}, 2));
    if (!is_long(a) || !is_in_c_order(&a->array) || !is_in_c_order(&b->array))
        return anyn_compare_views(&a->array, &b->array, comparison, report, &call->options);
    comparison->a_dtype = a->array.dtype;
    comparison->b_dtype = b->array.dtype;
    comparison->axes = a->array.axes;
    comparison->shape = a->shape;
    TRY(anyn_compare_start(&partial, comparison));
    TRY(for_each_slab(call, a, b, 0, add_slab, &partial));
    TRY(anyn_compare_finish(&partial, report));
    int holder = a->device == ANYN_CPU ? b->device : a->device;
    report->device = call->options.device == ANYN_AUTO ? holder : call->options.device;
    return ANYN_OK;
}

/* (index, a, b), or None. */
static PyObject *pair_object(const anyn_pair *pair, const anyn_dtype dtypes[2])
{
    if (pair->index == ANYN_NO_INDEX)
        Py_RETURN_NONE;
    return Py_BuildValue("KNN", pair->index, value_object(pair->a, dtypes[0]),
                         value_object(pair->b, dtypes[1]));
}

/* (pair, error), or None. */
static PyObject *error_object(const anyn_error *error, bool is_integer, const anyn_dtype dtypes[2])
{
    if (error->at.index == ANYN_NO_INDEX)
        Py_RETURN_NONE;
    return Py_BuildValue("NN", pair_object(&error->at, dtypes),
                         is_integer ? int128_object(error->exact)
                                    : PyFloat_FromDouble(error->error));
}

static PyObject *report_object(const anyn_report *report, const anyn_dtype dtypes[2], int axes)
{
    bool of_integers = !is_float(dtypes[0]) && !is_float(dtypes[1]);
    uint64_t bounds[2 * ANYN_MAX_AXES];
    memcpy(bounds, report->region, sizeof bounds);
    /* clang-format off */
    return Py_BuildValue("{sN sd sd sK sK sK sK sK sN sN sN sN sN sd sN}",
        "device", device_object(report->device),
        "rtol", report->rtol,
        "atol", report->atol,
        "count", report->count,
        "unequal", report->unequal,
        "mismatches", report->mismatches,
        "nonfinite_mismatches", report->nonfinite_mismatches,
        "matched_nans", report->matched_nans,
        "first", pair_object(&report->first, dtypes),
        "first_nonfinite", pair_object(&report->first_nonfinite, dtypes),
        "max_abs", error_object(&report->max_abs, of_integers, dtypes),
        "max_rel", error_object(&report->max_rel, false, dtypes),
        "max_ulps", error_object(&report->max_ulps, true, dtypes),
        "rmse", report->rmse,
        "region", tuple_of(bounds, 2 * axes, false));
    /* clang-format on */
}

PyObject *py_compare(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *a;
    struct py_view *b;
    anyn_comparison comparison = {0};
    anyn_report report = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&ddO&I" WHERE_FORMAT, as_any_view, &a, as_any_view, &b,
                          &comparison.rtol, &comparison.atol, as_u64, &comparison.ulps,
                          &comparison.flags, WHERE(call)) ||
        !call_end(&call, compare(&call, a, b, &comparison, &report)))
        return NULL;
    if (comparison.flags & ANYN_COUNT_ONLY)
        return PyLong_FromUnsignedLongLong(report.unequal);
    return report_object(&report, (anyn_dtype[]){a->array.dtype, b->array.dtype}, a->array.axes);
}
