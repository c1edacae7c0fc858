/* Views of NumPy's arrays, which take longer to lend a buffer than the library to reduce one. */
#include "python/core/functions.h"

/* The first fields of NumPy's type and array objects. Every extension that is built against NumPy 1
 * or 2 reads them directly, so they cannot move within those versions. */
struct numpy_type {
    PyObject object;
    PyTypeObject *scalar_type;
    char kind, letter, byte_order, flags;
    int number;
};

struct numpy_array {
    PyObject object;
    const char *data;
    int axes;
    const Py_ssize_t *shape, *strides;
    PyObject *base;
    const struct numpy_type *type;
    unsigned flags;
};

/* The second marks a broadcast array, which NumPy lends only for reading. */
static const unsigned writable = 1U << 10, warns_if_written = 1U << 31;

static PyObject *array_type; /* once one has been met */

PyObject *py_meet_numpy(PyObject *Py_UNUSED(module), PyObject *type)
{
    array_type = Py_NewRef(type);
    Py_RETURN_NONE;
}

anyn_dtype plain_numpy_dtype(PyObject *x)
{
    static const uint8_t dtypes[] = {ANYN_BOOL, ANYN_I8,  ANYN_U8,    ANYN_I16,       ANYN_U16,
                                     ANYN_I32,  ANYN_U32, ANYN_LONG_, ANYN_ULONG_,    ANYN_I64,
                                     ANYN_U64,  ANYN_F32, ANYN_F64,   [23] = ANYN_F16};
    if ((PyObject *)Py_TYPE(x) != array_type)
        return 0;
    const struct numpy_type *type = ((const struct numpy_array *)x)->type;
    return (unsigned)type->number < sizeof dtypes && type->byte_order != '>' ? dtypes[type->number]
                                                                             : 0;
}

PyObject *numpy_view(PyObject *x, anyn_dtype dtype)
{
    const struct numpy_array *array = (const struct numpy_array *)x;
    struct py_view *view = view_new();
    if (!view)
        return NULL;
    view->owner = Py_NewRef(x);
    view->array.data = array->data;
    view->array.dtype = dtype;
    view->is_read_only = (array->flags & (writable | warns_if_written)) != writable;
    for (int axis = 0; view && axis < array->axes; axis++)
        if (!view_add_axis(view, array->shape[axis], array->strides[axis]))
            Py_CLEAR(view);
    return (PyObject *)view;
}
