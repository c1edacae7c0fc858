/* Comparing two arrays. */
#include "python/core/functions.h"

#include "compare/internal.h"
#include "core/status.h"
#include "python/core/compare.h"
#include "python/core/partials.h"
#include "python/core/slabs.h"

/* ---- Arguments ----------------------------------------------------------------------------- */

/* As the array's owner has it. */
static PyObject *shape_list(const struct py_view *view)
{
    PyObject *shape = tuple_of(view->shape, view->array.axes - view->is_complex, false);
    PyObject *list = shape ? PySequence_List(shape) : NULL;
    Py_XDECREF(shape);
    return list;
}

static bool are_comparable(const struct py_view *a, const struct py_view *b)
{
    return a->is_complex == b->is_complex && has_shape(a, b->shape, b->array.axes);
}

static PyObject *why_not_comparable(const struct py_view *a, const struct py_view *b)
{
    PyObject *ours = shape_list(a);
    PyObject *theirs = ours ? shape_list(b) : NULL;
    PyObject *why = NULL;
    if (theirs)
        why = PyObject_RichCompareBool(ours, theirs, Py_EQ)
                  ? PyUnicode_FromString("only one of them is complex")
                  : PyUnicode_FromFormat("the shapes differ: %R and %R", ours, theirs);
    Py_XDECREF(ours);
    Py_XDECREF(theirs);
    return why;
}

bool check_comparable(const struct py_view *a, const struct py_view *b)
{
    if (are_comparable(a, b))
        return true;
    PyObject *why = why_not_comparable(a, b);
    if (why)
        PyErr_SetObject(PyExc_ValueError, why);
    Py_XDECREF(why);
    return false;
}

PyObject *py_why_not_comparable(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct py_view *a;
    struct py_view *b;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_any_view, &a, as_any_view, &b))
        return NULL;
    return are_comparable(a, b) ? Py_NewRef(Py_None) : why_not_comparable(a, b);
}

static bool read_tolerance(double *tolerance, PyObject *given)
{
    *tolerance = given ? PyFloat_AsDouble(given) : 0;
    return *tolerance != -1 || !PyErr_Occurred();
}

/* The request's variant is a flag of the rule. */
static bool read_rule(anyn_comparison *rule, const struct request *request)
{
    PyObject *tol = request->given.tol;
    bool is_bitwise = false;
    bool equal_nan = true;
    if (tol && !(PyUnicode_Check(tol) && PyUnicode_CompareWithASCIIString(tol, "auto") == 0)) {
        PyErr_Format(PyExc_ValueError, "`tol` can only be 'auto', not %R: use rtol and atol", tol);
        return false;
    }
    if (!read_flag(&is_bitwise, request->given.bitwise) ||
        !read_flag(&equal_nan, request->given.equal_nan))
        return false;
    *rule = (anyn_comparison){.flags = request->variant | (tol ? ANYN_AUTO_TOLERANCE : 0) |
                                       (is_bitwise ? ANYN_BITWISE : 0) |
                                       (equal_nan ? 0 : ANYN_NAN_DIFFERS)};
    return read_tolerance(&rule->rtol, request->given.rtol) &&
           read_tolerance(&rule->atol, request->given.atol) &&
           (!request->given.ulps || as_u64(request->given.ulps, &rule->ulps));
}

/* A rule that one pair of types allows, all do. */
static bool check_rule(anyn_comparison rule)
{
    anyn_compare_partial partial;
    rule.a_dtype = rule.b_dtype = ANYN_F64;
    return call_end(&(struct call){0}, anyn_compare_start(&partial, &rule));
}

/* In the form that RULE_FORMAT reads. */
static PyObject *rule_of(struct request *request)
{
    anyn_comparison rule;
    return read_rule(&rule, request) && check_rule(rule)
               ? Py_BuildValue("ddKI", rule.rtol, rule.atol, rule.ulps, rule.flags)
               : NULL;
}

struct job {
    struct call *call;
    struct py_view *a, *b;
    anyn_comparison comparison;
};

static bool borrow_pair(struct job *job, struct request *request, view_converter *converter)
{
    job->call = &request->call;
    job->a = borrow(&request->loans, request->given.a, converter);
    job->b = job->a ? borrow(&request->loans, request->given.b, converter) : NULL;
    if (!job->b || !check_comparable(job->a, job->b))
        return false;
    job->comparison.a_dtype = job->a->array.dtype;
    job->comparison.b_dtype = job->b->array.dtype;
    return true;
}

/* ---- The work ------------------------------------------------------------------------------ */

static anyn_status add_slab(const struct slab *slab, const anyn_options *options, void *partial)
{
    return anyn_compare_add(partial, slab->data[0], slab->data[1], slab->count, slab->first,
                            options);
}

static bool are_flat(const struct job *job)
{
    return is_in_c_order(&job->a->array) && is_in_c_order(&job->b->array);
}

static anyn_status add_slabs(struct job *job, anyn_compare_partial *partial)
{
    TRY(anyn_compare_start(partial, &job->comparison));
    return for_each_slab(job->call, job->a, job->b, add_slab, partial);
}

static anyn_status take_whole(struct job *job, anyn_report *report)
{
    const anyn_view *a = &job->a->array;
    const anyn_view *b = &job->b->array;
    const anyn_options *options = &job->call->options;
    anyn_compare_partial partial;
    TRY(call_begin(job->call, (struct py_view *[]){job->a, job->b}, 2));
    if (!are_flat(job))
        return anyn_compare_views(a, b, &job->comparison, report, options);
    job->comparison.axes = a->axes;
    job->comparison.shape = a->shape;
    if (!is_long(job->a))
        return anyn_compare(a->data, b->data, job->a->count, &job->comparison, report, options);
    TRY(add_slabs(job, &partial));
    TRY(anyn_compare_finish(&partial, report));
    report->device = worker_of(job->call, job->a, job->b);
    return ANYN_OK;
}

static anyn_status take_chunk(struct job *job, anyn_compare_partial *partial)
{
    TRY(call_begin(job->call, (struct py_view *[]){job->a, job->b}, 2));
    return are_flat(job) ? add_slabs(job, partial)
                         : compare_take_views(partial, &job->a->array, &job->b->array,
                                              &job->comparison, &job->call->options);
}

/* ---- The functions ------------------------------------------------------------------------- */

static PyObject *compare(struct request *request)
{
    struct job job;
    anyn_report report;
    bool only_counts = request->variant == ANYN_COUNT_ONLY;
    report.unequal = 0;
    if (!read_rule(&job.comparison, request) ||
        !borrow_pair(&job, request, only_counts ? as_view : as_any_view) ||
        !call_end(job.call, take_whole(&job, &report)))
        return NULL;
    if (only_counts)
        return PyLong_FromUnsignedLongLong(report.unequal);
    struct subject subject = {.dtypes = {job.a->array.dtype, job.b->array.dtype},
                              .axes = job.a->array.axes,
                              .shape = job.a->shape,
                              .is_complex = job.a->is_complex,
                              .has_region = true};
    return comparison_object(&report, &job.comparison, &subject);
}

static PyObject *compare_partial(struct request *request)
{
    struct job job = {0};
    anyn_compare_partial partial;
    if (!PyArg_Parse(request->given.rule, RULE_FORMAT, RULE(job.comparison)) ||
        !borrow_pair(&job, request, as_view) || !call_end(job.call, take_chunk(&job, &partial)))
        return NULL;
    return Py_BuildValue("N(NN)N", partial_object(&partial, sizeof partial),
                         dtype_object(job.a->array.dtype), dtype_object(job.b->array.dtype),
                         device_object(worker_of(job.call, job.a, job.b)));
}

PyObject *py_compare_finish(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *kept;
    anyn_compare_partial partial;
    anyn_comparison comparison = {0};
    anyn_report report = {0};
    struct subject subject = {.axes = 1, .shape = &report.count};
    if (!PyArg_ParseTuple(arguments, "O(O&O&)" RULE_FORMAT, &kept, as_dtype, &subject.dtypes[0],
                          as_dtype, &subject.dtypes[1], RULE(comparison)) ||
        !read_partial(&partial, sizeof partial, kept) ||
        !call_end(&(struct call){0}, anyn_compare_finish(&partial, &report)))
        return NULL;
    return comparison_object(&report, &comparison, &subject);
}

#define RULE_PARAMETERS "rtol=0.0, atol=0.0, ulps=0, tol=None, bitwise=False, equal_nan=True"

const struct entry compare_entries[] = {
    {"compare(a, b, *, " RULE_PARAMETERS ", " WHERE_PARAMETERS
     "How many elements of `a` differ from the reference `b`, by how much, and where.\n\n"
     "It is by exact value, even between types. A pair also matches if\n"
     "|a - b| <= atol + rtol * |b|, or if it is within `ulps` steps of the coarser type.\n"
     "tol=\"auto\" picks rtol and atol to suit that type. With `bitwise`, -0 differs from +0.\n"
     "The shapes must be equal: nothing is broadcast.",
     compare, 0},
    {"count_unequal(a, b, *, bitwise=False, equal_nan=True, " WHERE_PARAMETERS
     "How many pairs differ in exact value. It is quicker than a full comparison.",
     compare, ANYN_COUNT_ONLY},
    {"compare_partial(a, b, rule, device, threads)", compare_partial, 0},
    {"rule_of(" RULE_PARAMETERS ")", rule_of, 0},
    {"counting_rule(bitwise, equal_nan)", rule_of, ANYN_COUNT_ONLY},
    {0},
};
