/* Comparing two views. */
#include "python/core/functions.h"

#include "compare/internal.h"
#include "compare/moduli.h"
#include "core/dtype.h"
#include "core/status.h"
#include "core/view.h"
#include "python/core/partials.h"
#include "python/core/slabs.h"

static anyn_status add_slab(const struct slab *slab, const anyn_options *options, void *partial)
{
    return anyn_compare_add(partial, slab->data[0], slab->data[1], slab->count, slab->first,
                            options);
}

static anyn_status begin(struct call *call, struct py_view *a, struct py_view *b)
{
    if (a->array.axes != b->array.axes ||
        memcmp(a->shape, b->shape, a->array.axes * sizeof *a->shape) != 0)
        return FAIL(ANYN_INVALID, "the shapes differ");
    return call_begin(call, (struct py_view *[]){a, b}, 2);
}

static bool needs_slabs(const struct py_view *a, const struct py_view *b)
{
    return is_long(a) && is_in_c_order(&a->array) && is_in_c_order(&b->array);
}

static anyn_status add_slabs(struct call *call, struct py_view *a, struct py_view *b,
                             anyn_comparison *comparison, anyn_compare_partial *partial)
{
    comparison->a_dtype = a->array.dtype;
    comparison->b_dtype = b->array.dtype;
    TRY(anyn_compare_start(partial, comparison));
    return for_each_slab(call, a, b, add_slab, partial);
}

static anyn_status compare(struct call *call, struct py_view *a, struct py_view *b,
                           anyn_comparison *comparison, anyn_report *report)
{
    anyn_compare_partial partial;
    TRY(begin(call, a, b));
    if (!needs_slabs(a, b))
        return anyn_compare_views(&a->array, &b->array, comparison, report, &call->options);
    comparison->axes = a->array.axes;
    comparison->shape = a->shape;
    TRY(add_slabs(call, a, b, comparison, &partial));
    TRY(anyn_compare_finish(&partial, report));
    report->device = worker_of(call, a, b);
    return ANYN_OK;
}

/* Of the arrays that a report is on. */
struct subject {
    anyn_dtype dtypes[2];
    int axes;
    const uint64_t *shape;
};

/* The fields of a Pair; or of an Error, given that. None if there is no such pair. */
static PyObject *pair_object(const anyn_pair *pair, const struct subject *subject, PyObject *error)
{
    uint64_t at[ANYN_MAX_AXES];
    uint64_t rest = pair->index;
    if (pair->index == ANYN_NO_INDEX) {
        Py_XDECREF(error);
        Py_RETURN_NONE;
    }
    for (int axis = subject->axes - 1; axis >= 0; axis--) {
        at[axis] = rest % subject->shape[axis];
        rest /= subject->shape[axis];
    }
    return Py_BuildValue(error ? "{sK sN sN sN sN}" : "{sK sN sN sN}", "index", pair->index, "at",
                         tuple_of(at, subject->axes, false), "a",
                         value_object(pair->a, subject->dtypes[0]), "b",
                         value_object(pair->b, subject->dtypes[1]), "error", error);
}

static PyObject *error_object(const anyn_error *error, bool is_integer,
                              const struct subject *subject)
{
    PyObject *size = is_integer ? int128_object(error->exact) : PyFloat_FromDouble(error->error);
    return size ? pair_object(&error->at, subject, size) : NULL;
}

static PyObject *region_object(const anyn_report *report, int axes)
{
    PyObject *region = PyTuple_New(axes);
    for (int axis = 0; region && axis < axes; axis++) {
        PyObject *ends = tuple_of(report->region[axis], 2, false);
        if (!ends || PyTuple_SetItem(region, axis, ends) != 0)
            Py_CLEAR(region);
    }
    return region;
}

static PyObject *report_object(const anyn_report *report, const struct subject *subject,
                               bool has_region)
{
    bool of_integers = !is_float(subject->dtypes[0]) && !is_float(subject->dtypes[1]);
    /* clang-format off */
    return Py_BuildValue("{sN sd sd sK sK sK sK sK sN sN sN sN sN sN sN}",
        "device", device_object(report->device),
        "rtol", report->rtol,
        "atol", report->atol,
        "count", report->count,
        "unequal", report->unequal,
        "mismatches", report->mismatches,
        "nonfinite_mismatches", report->nonfinite_mismatches,
        "matched_nans", report->matched_nans,
        "first", pair_object(&report->first, subject, NULL),
        "first_nonfinite", pair_object(&report->first_nonfinite, subject, NULL),
        "max_abs", error_object(&report->max_abs, of_integers, subject),
        "max_rel", error_object(&report->max_rel, false, subject),
        "max_ulps", error_object(&report->max_ulps, true, subject),
        "rmse", report->max_abs.at.index != ANYN_NO_INDEX ? PyFloat_FromDouble(report->rmse)
                                                          : Py_NewRef(Py_None),
        "region", has_region ? region_object(report, subject->axes) : Py_NewRef(Py_None));
    /* clang-format on */
}

PyObject *py_compare(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *a;
    struct py_view *b;
    anyn_comparison comparison = {0};
    anyn_report report = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&" RULE_FORMAT WHERE_FORMAT, as_any_view, &a, as_any_view,
                          &b, RULE(comparison), WHERE(call)) ||
        !call_end(&call, compare(&call, a, b, &comparison, &report)))
        return NULL;
    if (comparison.flags & ANYN_COUNT_ONLY)
        return PyLong_FromUnsignedLongLong(report.unequal);
    struct subject subject = {{a->array.dtype, b->array.dtype}, a->array.axes, a->shape};
    return report_object(&report, &subject, report.mismatches > report.nonfinite_mismatches);
}

PyObject *py_compare_partial(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *a;
    struct py_view *b;
    anyn_comparison comparison = {0};
    anyn_compare_partial partial;
    if (!PyArg_ParseTuple(arguments, "O&O&" RULE_FORMAT WHERE_FORMAT, as_view, &a, as_view, &b,
                          RULE(comparison), WHERE(call)))
        return NULL;
    anyn_status status = begin(&call, a, b);
    if (status == ANYN_OK)
        status = needs_slabs(a, b) ? add_slabs(&call, a, b, &comparison, &partial)
                                   : compare_take_views(&partial, &a->array, &b->array, &comparison,
                                                        &call.options);
    if (!call_end(&call, status))
        return NULL;
    return Py_BuildValue("NN", partial_object(&partial, sizeof partial),
                         device_object(worker_of(&call, a, b)));
}

PyObject *py_compare_finish(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *kept;
    anyn_dtype dtypes[2];
    anyn_compare_partial partial;
    anyn_report report = {0};
    if (!PyArg_ParseTuple(arguments, "OO&O&", &kept, as_dtype, &dtypes[0], as_dtype, &dtypes[1]) ||
        !read_partial(&partial, sizeof partial, kept) ||
        !call_end(&(struct call){0}, anyn_compare_finish(&partial, &report)))
        return NULL;
    return report_object(&report, &(struct subject){{dtypes[0], dtypes[1]}, 1, &report.count},
                         false);
}

static anyn_status fetch_number(struct complex_number *z, const struct py_view *from,
                                uint64_t index)
{
    struct view view;
    char parts[2 * sizeof(double)];
    TRY(view_of(&view, &from->array, "the array"));
    TRY(anyn_copy(parts, view.data + view_offset(&view, 2 * index),
                  2 * (size_t)size_of(view.dtype)));
    *z = (struct complex_number){real_of_element(view.dtype, element_at(view.dtype, parts, 0)),
                                 real_of_element(view.dtype, element_at(view.dtype, parts, 1))};
    return ANYN_OK;
}

/* (index, a, b), or None. */
static PyObject *miss_object(uint64_t index, const struct py_view *a, const struct py_view *b)
{
    struct complex_number pair[2] = {{0, 0}, {0, 0}};
    if (index == ANYN_NO_INDEX)
        Py_RETURN_NONE;
    anyn_status status = fetch_number(&pair[0], a, index);
    if (!call_end(&(struct call){0}, status == ANYN_OK ? fetch_number(&pair[1], b, index) : status))
        return NULL;
    return Py_BuildValue("KNN", index, PyComplex_FromDoubles(pair[0].real, pair[0].imaginary),
                         PyComplex_FromDoubles(pair[1].real, pair[1].imaginary));
}

PyObject *py_compare_moduli(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *a;
    struct py_view *b;
    anyn_comparison comparison = {0};
    struct misses misses = no_misses();
    if (!PyArg_ParseTuple(arguments, "O&O&" RULE_FORMAT, as_any_view, &a, as_any_view, &b,
                          RULE(comparison)))
        return NULL;
    anyn_status status = begin(&call, a, b);
    if (status == ANYN_OK)
        status = compare_moduli(&misses, &a->array, &b->array, &comparison, &call.options);
    if (!call_end(&call, status))
        return NULL;
    return Py_BuildValue("KNNd", misses.count, miss_object(misses.first, a, b),
                         miss_object(misses.worst, a, b), misses.distance);
}
