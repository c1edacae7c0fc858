/* Reductions along axes. */
#include "python/core/functions.h"

#include "axes/axes.h"
#include "core/rounding.h"
#include "core/status.h"
#include "python/core/reduce.h"

/* These two return false with an exception set. */
static bool add_axis(uint64_t *bits, PyObject *given, int axes)
{
    if (PyBool_Check(given)) {
        PyErr_SetString(PyExc_TypeError, "an axis is an integer, not a bool");
        return false;
    }
    Py_ssize_t axis = PyNumber_AsSsize_t(given, NULL);
    if (axis == -1 && PyErr_Occurred())
        return false;
    if (axis < -axes || axis >= axes) {
        PyErr_Format(PyExc_ValueError, "there is no axis %S in a %d-dimensional array", given,
                     axes);
        return false;
    }
    uint64_t bit = (uint64_t)1 << (axis < 0 ? axis + axes : axis);
    if (*bits & bit) {
        PyErr_Format(PyExc_ValueError, "axis %S is given twice", given);
        return false;
    }
    *bits |= bit;
    return true;
}

static bool read_axes(uint64_t *bits, PyObject *given, int axes)
{
    *bits = !given && axes != 0 ? UINT64_MAX >> (64 - axes) : 0;
    if (!given)
        return true;
    /* An array of any shape claims to be an index, but only one with an axis has a length. */
    bool is_several = PySequence_Check(given) && PySequence_Size(given) >= 0;
    PyErr_Clear();
    if (!is_several && PyNumber_Check(given))
        return add_axis(bits, given, axes);
    PyObject *several = PySequence_Tuple(given);
    bool is_read = several != NULL;
    for (Py_ssize_t i = 0; is_read && i < PyTuple_Size(several); i++)
        is_read = add_axis(bits, PyTuple_GetItem(several, i), axes);
    Py_XDECREF(several);
    return is_read;
}

/* Those that a result may have, the default first. */
struct choices {
    anyn_dtype dtypes[5]; /* the rest are 0 */
    const char *text;
};

static struct choices choices_for(unsigned figure, anyn_dtype dtype)
{
    if (figure == ANYN_MIN || figure == ANYN_MAX)
        return (struct choices){{dtype}, anyn_dtype_name(dtype)};
    if (figure == ANYN_ARGMIN || figure == ANYN_ARGMAX)
        return (struct choices){{ANYN_I64, ANYN_U64}, "i64 or u64"};
    if (figure != ANYN_SUM || is_float(dtype))
        return (struct choices){{ANYN_F64, ANYN_F32}, "f64 or f32"};
    return (struct choices){
        {dtype == ANYN_U64 ? ANYN_U64 : ANYN_I64, ANYN_I64, ANYN_U64, ANYN_F64, ANYN_F32},
        "i64, u64, f64 or f32"};
}

static bool check_choice(const struct choices *choices, anyn_dtype dtype, const char *what)
{
    for (size_t i = 0; i < sizeof choices->dtypes / sizeof *choices->dtypes; i++)
        if (choices->dtypes[i] == dtype)
            return true;
    PyErr_Format(PyExc_TypeError, "%s must be %s, not %s", what, choices->text,
                 anyn_dtype_name(dtype));
    return false;
}

/* Leaves only the one that the caller names, if any. */
static bool choose(struct choices *choices, PyObject *given)
{
    static struct named names = {.name = "names", .module = "anyn._dtypes"};
    if (!given)
        return true;
    anyn_dtype dtype;
    PyObject *name = look_up(&names) ? PyObject_GetItem(names.object, given) : NULL;
    bool is_named = name && as_dtype(name, &dtype);
    Py_XDECREF(name);
    if (!is_named || !check_choice(choices, dtype, "`dtype`"))
        return false;
    *choices = (struct choices){{dtype}, anyn_dtype_name(dtype)};
    return true;
}

/* As in NumPy's nanmax and nanmean, a line left with too few values is a NaN. An index has no NaN,
 * and a figure of the whole array raises as it does with no axis. */
static bool excuses_empty_lines(const struct py_view *x, const struct py_view *out,
                                const anyn_options *options)
{
    return options->skip_nan && x->count != 0 && is_float(x->array.dtype) &&
           is_float(out->array.dtype) && out->array.axes != 0;
}

static anyn_status reduce_lines(struct request *request, struct py_view *x, uint64_t axes,
                                struct py_view *out)
{
    const anyn_options *options = &request->call.options;
    bool in_stream = x->knows_stream && out->knows_stream && share_a_stream(x, out);
    TRY(call_begin(&request->call, (struct py_view *[]){x, out}, 2));
    anyn_status status = (in_stream ? reduce_axes_in_stream : anyn_reduce_axes)(
        &x->array, axes, request->variant, (void *)out->array.data, out->array.dtype, options);
    return status == ANYN_EMPTY && excuses_empty_lines(x, out, options) ? ANYN_OK : status;
}

/* Of all the axes, in a type of the caller's choice. */
static PyObject *reduce_to_number(struct request *request, struct py_view *x, uint64_t axes,
                                  anyn_dtype dtype)
{
    uint64_t bits = 0;
    struct py_view number = {.array = {.data = &bits, .dtype = dtype}, .device = ANYN_CPU};
    return call_end(&request->call, reduce_lines(request, x, axes, &number))
               ? value_object(widen(dtype, bits), dtype)
               : NULL;
}

PyObject *reduce_along_axes(struct request *request, struct py_view *x)
{
    struct choices choices = choices_for(request->variant, x->array.dtype);
    bool keeps_axes = false;
    uint64_t axes;
    if (!read_axes(&axes, request->given.axis, x->array.axes) ||
        !read_flag(&keeps_axes, request->given.keepdims) || !choose(&choices, request->given.dtype))
        return NULL;
    uint64_t shape[ANYN_MAX_AXES];
    int kept = 0;
    for (int axis = 0; axis < x->array.axes; axis++)
        if (keeps_axes || !(axes >> axis & 1))
            shape[kept++] = axes >> axis & 1 ? 1 : x->shape[axis];
    if (kept == 0 && !request->given.out)
        return request->given.dtype && !(request->variant & (ANYN_MIN | ANYN_MAX))
                   ? reduce_to_number(request, x, axes, choices.dtypes[0])
                   : reduce_whole(request, x);

    struct py_view *out = borrow_result(&request->loans, &request->given.out, request->given.x,
                                        shape, kept, choices.dtypes[0]);
    if (!out || !check_choice(&choices, out->array.dtype, "`out`") ||
        !call_end(&request->call, reduce_lines(request, x, axes, out)))
        return NULL;
    return Py_NewRef(request->given.out);
}
