#include "python/core/view.h"

#include "core/dtype.h"
#include "python/core/objects.h"

PyTypeObject *view_type;

/* A view is too large for the allocators' quick lists, so a call's worth are kept. */
enum { MOST_IDLE = 4 };
static struct py_view *idle[MOST_IDLE];
static int idle_count;

struct py_view *view_new(void)
{
    struct py_view *view = idle_count != 0 ? idle[--idle_count] : PyMem_Malloc(sizeof *view);
    if (!view)
        return (struct py_view *)PyErr_NoMemory();
    PyObject_Init(&view->object, view_type);
    size_t start = offsetof(struct py_view, array);
    memset((char *)view + start, 0, offsetof(struct py_view, buffer) - start);
    view->buffer.obj = NULL;
    view->array.shape = view->shape;
    view->array.strides = view->strides;
    view->count = 1;
    view->device = ANYN_CPU;
    return view;
}

static void view_free(PyObject *object)
{
    struct py_view *view = (struct py_view *)object;
    Py_XDECREF(view->owner);
    if (view->buffer.obj)
        PyBuffer_Release(&view->buffer);
    if (view->give_back) {
        /* The owner may run Python code, which must not meet an exception on its way out. */
        PyObject *raised[3];
        PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
        view->give_back(view->loan);
        PyErr_Restore(raised[0], raised[1], raised[2]);
    }
    if (idle_count < MOST_IDLE)
        idle[idle_count++] = view;
    else
        PyMem_Free(view);
    Py_DECREF(view_type);
}

static int refuse(PyObject *kind, const char *why)
{
    PyErr_SetString(kind, why);
    return 0;
}

bool view_add_axis(struct py_view *view, int64_t extent, int64_t stride)
{
    int64_t count;
    if (view->array.axes == ANYN_MAX_AXES)
        return refuse(PyExc_ValueError, "an array may have at most 64 axes");
    if (extent < 0 || __builtin_mul_overflow(view->count, extent, &count))
        return refuse(PyExc_ValueError, "an array must have from 0 to 2^63 - 1 elements");
    view->count = count;
    view->shape[view->array.axes] = extent;
    view->strides[view->array.axes++] = stride;
    return true;
}

bool view_split_complex(struct py_view *view)
{
    return !view->is_complex || view_add_axis(view, 2, size_of(view->array.dtype));
}

void view_pack(struct py_view *view)
{
    uint64_t stride = size_of(view->array.dtype);
    for (int axis = view->array.axes - 1; axis >= 0; axis--) {
        view->strides[axis] = stride;
        stride *= view->shape[axis];
    }
}

bool is_in_c_order(const anyn_view *array)
{
    bool is_packed = true;
    uint64_t stride = size_of(array->dtype);
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        is_packed &= array->shape[axis] == 1 || (uint64_t)array->strides[axis] == stride;
        stride *= array->shape[axis];
    }
    return is_packed || stride == 0;
}

bool has_shape(const struct py_view *view, const uint64_t *shape, int axes)
{
    bool are_same = view->array.axes == axes;
    for (int axis = 0; are_same && axis < axes; axis++)
        are_same = view->shape[axis] == shape[axis];
    return are_same;
}

int as_any_view(PyObject *object, void *view)
{
    *(PyObject **)view = object;
    return Py_IS_TYPE(object, view_type) || refuse(PyExc_TypeError, "a View is needed");
}

int as_view(PyObject *object, void *view)
{
    return as_any_view(object, view) &&
           (!((struct py_view *)object)->is_complex ||
            refuse(PyExc_TypeError, "this call takes no complex arrays: pass .real or .imag"));
}

int as_flat_view(PyObject *object, void *view)
{
    return as_view(object, view) &&
           (is_in_c_order(&((struct py_view *)object)->array) ||
            refuse(PyExc_ValueError, "outputs, and the inputs of element-wise operations, must be "
                                     "contiguous and in C order"));
}

int as_output(PyObject *object, void *view)
{
    if (!as_any_view(object, view))
        return 0;
    if (((struct py_view *)object)->is_read_only)
        return refuse(PyExc_ValueError, "the output array is read-only");
    if (((struct py_view *)object)->is_copy)
        return refuse(PyExc_ValueError, "the output array lends only a copy of itself");
    return as_flat_view(object, view);
}

int as_dtype(PyObject *object, void *dtype)
{
    const char *name = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, NULL) : NULL;
    for (anyn_dtype each = DTYPE_END - 1; name && is_dtype(each); each--)
        if (strcmp(name, anyn_dtype_name(each)) == 0) {
            *(anyn_dtype *)dtype = each;
            return 1;
        }
    PyErr_Format(PyExc_TypeError, "%R is no element type", object);
    return 0;
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure))
{
    const struct py_view *view = (struct py_view *)self;
    return tuple_of(view->shape, view->array.axes, false);
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure))
{
    const struct py_view *view = (struct py_view *)self;
    return tuple_of((const uint64_t *)view->strides, view->array.axes, true);
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure))
{
    return dtype_object(((struct py_view *)self)->array.dtype);
}

static PyObject *get_count(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromUnsignedLongLong(((struct py_view *)self)->count);
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return device_object(((struct py_view *)self)->device);
}

static PyObject *get_is_complex(PyObject *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(((struct py_view *)self)->is_complex);
}

static PyGetSetDef attributes[] = {
    {.name = "shape", .get = get_shape},
    {.name = "strides", .get = get_strides},
    {.name = "dtype", .get = get_dtype},
    {.name = "device", .get = get_device},
    {.name = "is_complex", .get = get_is_complex},
    {.name = "count", .get = get_count},
    {0},
};

PyType_Spec view_spec = {
    .name = "anyn._core.View",
    .basicsize = sizeof(struct py_view),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, view_free}, {Py_tp_getset, attributes}, {0}},
};
