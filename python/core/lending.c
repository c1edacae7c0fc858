#include "python/core/lending.h"

#include "python/core/functions.h"

/* Calls a method of the library that `x` belongs to. The arguments after `x` may be NULL. */
static PyObject *ask_library(struct named *method, PyObject *x, PyObject *second, PyObject *third)
{
    static struct named libraries = {.name = "libraries", .module = "anyn._libraries"};
    if (!look_up(&libraries) || !look_up(method))
        return NULL;
    PyObject *library = PyObject_GetItem(libraries.object, (PyObject *)Py_TYPE(x));
    PyObject *answer =
        library ? PyObject_CallMethodObjArgs(library, method->object, x, second, third, NULL)
                : NULL;
    Py_XDECREF(library);
    return answer;
}

static PyObject *lend(PyObject *x, bool is_output)
{
    static struct named methods[] = {{.name = "view"}, {.name = "output"}};
    anyn_dtype dtype = plain_numpy_dtype(x);
    if (dtype != 0)
        return numpy_view(x, dtype);
    return Py_IS_TYPE(x, view_type) ? Py_NewRef(x)
                                    : ask_library(&methods[is_output], x, NULL, NULL);
}

PyObject *py_view_of(PyObject *Py_UNUSED(module), PyObject *x)
{
    return lend(x, false);
}

static PyObject *hold(struct loans *loans, PyObject *object)
{
    if (object)
        loans->held[loans->count++] = object;
    return object;
}

struct py_view *borrow(struct loans *loans, PyObject *x, view_converter *converter)
{
    struct py_view *view;
    PyObject *lent = hold(loans, lend(x, converter == as_output));
    return lent && converter(lent, &view) ? view : NULL;
}

static struct py_view *borrow_new(struct loans *loans, PyObject **array, PyObject *like,
                                  const uint64_t *shape, int axes, anyn_dtype dtype)
{
    static struct named method = {.name = "new"};
    struct py_view *view;
    PyObject *name = dtype_object(dtype);
    PyObject *extents = name ? tuple_of(shape, axes, false) : NULL;
    PyObject *both = extents ? hold(loans, ask_library(&method, like, extents, name)) : NULL;
    Py_XDECREF(name);
    Py_XDECREF(extents);
    *array = both ? PyTuple_GetItem(both, 0) : NULL;
    PyObject *lent = *array ? PyTuple_GetItem(both, 1) : NULL;
    return lent && as_output(lent, &view) ? view : NULL;
}

static struct py_view *refuse_shape(const struct py_view *view, const uint64_t *shape, int axes)
{
    PyObject *has = tuple_of(view->shape, view->array.axes, false);
    PyObject *needs = has ? tuple_of(shape, axes, false) : NULL;
    if (needs)
        PyErr_Format(PyExc_ValueError, "`out` has the shape %R, but the result has %R", has, needs);
    Py_XDECREF(has);
    Py_XDECREF(needs);
    return NULL;
}

struct py_view *borrow_result(struct loans *loans, PyObject **out, PyObject *like,
                              const uint64_t *shape, int axes, anyn_dtype dtype)
{
    struct py_view *view =
        *out ? borrow(loans, *out, as_output) : borrow_new(loans, out, like, shape, axes, dtype);
    return !view || has_shape(view, shape, axes) ? view : refuse_shape(view, shape, axes);
}

/* For the package's own functions: (the array, its view). */
PyObject *py_destination(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *out;
    PyObject *like;
    PyObject *extents;
    anyn_dtype dtype;
    uint64_t shape[ANYN_MAX_AXES];
    if (!PyArg_ParseTuple(arguments, "OOO!O&", &out, &like, &PyTuple_Type, &extents, as_dtype,
                          &dtype))
        return NULL;
    int axes = 0;
    for (; axes < PyTuple_Size(extents) && axes < ANYN_MAX_AXES; axes++)
        if (!as_u64(PyTuple_GetItem(extents, axes), &shape[axes]))
            return NULL;
    struct loans loans = {0};
    out = out == Py_None ? NULL : out;
    struct py_view *view = borrow_result(&loans, &out, like, shape, axes, dtype);
    PyObject *both = view ? PyTuple_Pack(2, out, view) : NULL;
    end_loans(&loans);
    return both;
}
