/* A comparison's report, as the package's classes. */
#include "python/core/compare.h"

#include "core/dtype.h"

static struct record_kind pair_kind = {
    {.name = "Pair", .module = "anyn._comparison"},
    {{.name = "index"}, {.name = "at"}, {.name = "a"}, {.name = "b"}}};

static struct record_kind error_kind = {
    {.name = "Error", .module = "anyn._comparison"},
    {{.name = "index"}, {.name = "at"}, {.name = "a"}, {.name = "b"}, {.name = "error"}}};

/* A Pair; or an Error, given that. None if there is no such pair. */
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
    PyObject *values[] = {index_object(pair->index), tuple_of(at, subject->axes, false),
                          value_object(pair->a, subject->dtypes[0]),
                          value_object(pair->b, subject->dtypes[1]), error};
    return record_object(error ? &error_kind : &pair_kind, values);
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

PyObject *comparison_object(const anyn_report *report, const anyn_comparison *comparison,
                            const struct subject *subject)
{
    /* clang-format off */
    static struct record_kind kind = {
        {.name = "Comparison", .module = "anyn._comparison"},
        {{.name = "dtypes"}, {.name = "shape"}, {.name = "is_complex"}, {.name = "device"},
         {.name = "rtol"}, {.name = "atol"}, {.name = "ulps"}, {.name = "bitwise"},
         {.name = "equal_nan"}, {.name = "count"}, {.name = "unequal"}, {.name = "mismatches"},
         {.name = "nonfinite_mismatches"}, {.name = "matched_nans"}, {.name = "first"},
         {.name = "first_nonfinite"}, {.name = "max_abs"}, {.name = "max_rel"},
         {.name = "max_ulps"}, {.name = "rmse"}, {.name = "region"}}};
    /* clang-format on */
    const anyn_dtype *dtypes = subject->dtypes;
    bool has_finite = report->max_abs.at.index != ANYN_NO_INDEX;
    bool has_region = subject->has_region && report->mismatches > report->nonfinite_mismatches;
    PyObject *values[] = {
        Py_BuildValue("NN", dtype_object(dtypes[0]), dtype_object(dtypes[1])),
        tuple_of(subject->shape, subject->axes, false),
        PyBool_FromLong(subject->is_complex),
        device_object(report->device),
        PyFloat_FromDouble(report->rtol),
        PyFloat_FromDouble(report->atol),
        PyLong_FromUnsignedLongLong(comparison->ulps),
        PyBool_FromLong(comparison->flags & ANYN_BITWISE),
        PyBool_FromLong(!(comparison->flags & ANYN_NAN_DIFFERS)),
        PyLong_FromUnsignedLongLong(report->count),
        PyLong_FromUnsignedLongLong(report->unequal),
        PyLong_FromUnsignedLongLong(report->mismatches),
        PyLong_FromUnsignedLongLong(report->nonfinite_mismatches),
        PyLong_FromUnsignedLongLong(report->matched_nans),
        pair_object(&report->first, subject, NULL),
        pair_object(&report->first_nonfinite, subject, NULL),
        error_object(&report->max_abs, !is_float(dtypes[0]) && !is_float(dtypes[1]), subject),
        error_object(&report->max_rel, false, subject),
        error_object(&report->max_ulps, true, subject),
        has_finite ? PyFloat_FromDouble(report->rmse) : Py_NewRef(Py_None),
        has_region ? region_object(report, subject->axes) : Py_NewRef(Py_None)};
    return record_object(&kind, values);
}
