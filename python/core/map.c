/* Element-wise operations. */
#include "python/core/functions.h"

#include "map/rule.h"
#include "python/core/compare.h"

enum manner { BLOCKING, QUEUED };

static anyn_status begin(struct request *request, struct py_view *const *views, int count)
{
    request->call.is_queued = request->variant == QUEUED;
    return call_begin(&request->call, views, count);
}

static PyObject *conclude(struct request *request, anyn_status status)
{
    return call_end(&request->call, status) ? Py_NewRef(request->given.out) : NULL;
}

static bool check_operand(const struct py_view *x, const struct py_view *other)
{
    anyn_dtype dtype = x->array.dtype;
    if (!has_axpy(dtype))
        PyErr_Format(PyExc_TypeError, "axpy and add take f16, bf16, f32 or f64, not %s",
                     anyn_dtype_name(dtype));
    else if (dtype != other->array.dtype)
        PyErr_Format(PyExc_TypeError, "the types differ: %s and %s", anyn_dtype_name(dtype),
                     anyn_dtype_name(other->array.dtype));
    else
        return check_comparable(x, other);
    return false;
}

static PyObject *axpy(struct request *request)
{
    double a = request->given.a ? PyFloat_AsDouble(request->given.a) : 1;
    if (a == -1 && PyErr_Occurred())
        return NULL;
    struct loans *loans = &request->loans;
    bool is_in_place = request->given.out == request->given.y;
    struct py_view *x = borrow(loans, request->given.x, as_flat_view);
    struct py_view *y =
        x ? borrow(loans, request->given.y, is_in_place ? as_output : as_flat_view) : NULL;
    if (!y || !check_operand(x, y))
        return NULL;
    struct py_view *out = is_in_place ? y
                                      : borrow_result(loans, &request->given.out, request->given.x,
                                                      x->shape, x->array.axes, x->array.dtype);
    if (!out || !check_operand(x, out))
        return NULL;
    anyn_status status = begin(request, (struct py_view *[]){out, x, y}, 3);
    if (status == ANYN_OK)
        status = (request->call.is_queued ? anyn_axpy_async : anyn_axpy)(
            (void *)out->array.data, a, x->array.data, y->array.data, out->count, out->array.dtype,
            &request->call.options);
    return conclude(request, status);
}

/* An integer that no f64 holds becomes the odd one beside it, which a narrower type then rounds as
 * it would the integer. */
static double rounded_to_odd(PyObject *value)
{
    double number = PyFloat_AsDouble(value);
    if (fabs(number) < 0x1p53 || (f64_bits(number) & 1) || !PyIndex_Check(value))
        return number;
    PyObject *integer = PyNumber_Index(value);
    PyErr_Clear(); /* an array of floats claims to be an index too */
    PyObject *near = integer ? PyFloat_FromDouble(number) : NULL;
    if (near && PyObject_RichCompareBool(integer, near, Py_NE))
        number = nextafter(number,
                           PyObject_RichCompareBool(integer, near, Py_GT) ? INFINITY : -INFINITY);
    Py_XDECREF(integer);
    Py_XDECREF(near);
    return number;
}

/* A library's scalar gives its item, since NumPy's booleans are no index. */
static PyObject *as_integer(PyObject *value)
{
    if (PyLong_Check(value) || !PyObject_HasAttrString(value, "item"))
        return PyNumber_Index(value);
    PyObject *item = PyObject_CallMethod(value, "item", NULL);
    PyObject *integer = item ? PyNumber_Index(item) : NULL;
    Py_XDECREF(item);
    return integer;
}

/* These two return whether the value is in range, and set an exception if it is no such number. */
static bool float_bits(uint64_t *bits, PyObject *value, anyn_dtype dtype)
{
    double number = dtype == ANYN_F64 ? PyFloat_AsDouble(value) : rounded_to_odd(value);
    *bits = nearest(dtype, number);
    return isnan(number) || (isinf(number) ? !is_nan(dtype, *bits)
                                           : magnitude_of(dtype, *bits) < lowest_nonfinite(dtype));
}

static bool integer_bits(uint64_t *bits, PyObject *value, anyn_dtype dtype)
{
    PyObject *integer = as_integer(value);
    if (!integer)
        return false;
    int beyond;
    int128 number = PyLong_AsLongLongAndOverflow(integer, &beyond);
    if (beyond)
        number = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    bool has_64_bits = !PyErr_Occurred();
    PyErr_Clear();
    *bits = (uint64_t)number;
    return has_64_bits && holds_integer(dtype, number);
}

static PyObject *fill(struct request *request)
{
    struct py_view *out = borrow(&request->loans, request->given.out, as_output);
    if (!out)
        return NULL;
    anyn_dtype dtype = out->array.dtype;
    uint64_t bits = 0;
    bool fits = (is_float(dtype) ? float_bits : integer_bits)(&bits, request->given.value, dtype);
    if (PyErr_Occurred())
        return NULL;
    if (!fits)
        return PyErr_Format(PyExc_OverflowError, "%R does not fit %s", request->given.value,
                            anyn_dtype_name(dtype));
    anyn_status status = begin(request, &out, 1);
    if (status == ANYN_OK)
        status = (request->call.is_queued ? anyn_fill_async : anyn_fill)(
            (void *)out->array.data, &bits, out->count, dtype, &request->call.options);
    return conclude(request, status);
}

static PyObject *iota(struct request *request)
{
    long long first = request->given.first ? PyLong_AsLongLong(request->given.first) : 0;
    if (first == -1 && PyErr_Occurred())
        return NULL;
    struct py_view *out = borrow(&request->loans, request->given.out, as_output);
    if (!out)
        return NULL;
    anyn_status status = begin(request, &out, 1);
    if (status == ANYN_OK)
        status = (request->call.is_queued ? anyn_iota_async : anyn_iota)(
            (void *)out->array.data, first, out->count, out->array.dtype, &request->call.options);
    return conclude(request, status);
}

const struct entry map_entries[] = {
    {"axpy(a, x, y, *, out=None, " WHERE_PARAMETERS
     "a * x + y as one fused multiply-add, in a new array like `x`, or in `out`, which may be y.",
     axpy, BLOCKING},
    {"add(x, y, *, out=None, " WHERE_PARAMETERS
     "x + y, in a new array like `x`, or in `out`, which may be either.",
     axpy, BLOCKING},
    {"fill(out, value, *, " WHERE_PARAMETERS
     "Sets every element of `out`, and returns it. A value that does not fit is an error.",
     fill, BLOCKING},
    {"iota(out, first=0, *, " WHERE_PARAMETERS
     "Writes first, first + 1 and so on to `out`, and returns it.",
     iota, BLOCKING},
    {"queue_axpy(a, x, y, out=None)", axpy, QUEUED},
    {"queue_fill(out, value)", fill, QUEUED},
    {"queue_iota(out, first)", iota, QUEUED},
    {0},
};
