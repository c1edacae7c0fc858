/* Views of whatever has the buffer protocol, and the memory of new buffers. */
#include "python/core/functions.h"

#include "core/dtype.h"

/* `of_one_byte` is the narrowest of four types that double in size. */
static anyn_dtype integer_of(anyn_dtype of_one_byte, Py_ssize_t bytes)
{
    return bytes > 0 && bytes <= 8 ? of_one_byte + __builtin_ctzll(bytes) : 0;
}

/* Formats are those of the struct module. The sizes of its integers depend on the prefix. */
static anyn_dtype dtype_of_letter(char letter, Py_ssize_t bytes)
{
    switch (letter) {
    case 'f': return ANYN_F32;
    case 'd': return ANYN_F64;
    case 'e': return ANYN_F16;
    case '?': return ANYN_BOOL;
    case 'b': return ANYN_I8;
    case 'B': return ANYN_U8;
    default:
        if (letter && strchr("hilqn", letter))
            return integer_of(ANYN_I8, bytes);
        return letter && strchr("HILQN", letter) ? integer_of(ANYN_U8, bytes) : 0;
    }
}

static bool read_format(struct py_view *view)
{
    const char *format = view->buffer.format ? view->buffer.format : "B";
    bool is_big_endian = *format == '>' || *format == '!';
    const char *code =
        format + (is_big_endian || *format == '<' || *format == '=' || *format == '@');
    view->is_complex = *code == 'Z';
    code += view->is_complex;
    Py_ssize_t bytes = view->buffer.itemsize >> view->is_complex;
    anyn_dtype dtype = dtype_of_letter(*code, bytes);
    if (!is_dtype(dtype) || code[1] || size_of(dtype) != bytes)
        PyErr_Format(PyExc_TypeError, "anyn has no element type for the buffer format '%s'",
                     format);
    else if (is_big_endian && bytes > 1)
        PyErr_Format(PyExc_TypeError, "the array is big-endian ('%s'): swap its bytes first",
                     format);
    else
        view->array.dtype = dtype;
    return view->array.dtype != 0;
}

static bool describe(struct py_view *view)
{
    const Py_buffer *buffer = &view->buffer;
    view->array.data = buffer->buf;
    view->is_read_only = buffer->readonly;
    if (!read_format(view))
        return false;
    for (int axis = 0; axis < buffer->ndim; axis++)
        if (!view_add_axis(view, buffer->shape[axis], buffer->strides ? buffer->strides[axis] : 0))
            return false;
    if (!view_split_complex(view))
        return false;
    if (!buffer->strides)
        view_pack(view);
    return true;
}

PyObject *py_view_buffer(PyObject *Py_UNUSED(module), PyObject *owner)
{
    struct py_view *view = view_new();
    if (view && (PyObject_GetBuffer(owner, &view->buffer, PyBUF_RECORDS_RO) || !describe(view)))
        Py_CLEAR(view);
    return (PyObject *)view;
}

/* For a result. Zeroing it would fault in every page on one thread, and even those never used. */
PyObject *py_unset_bytes(PyObject *Py_UNUSED(module), PyObject *count)
{
    Py_ssize_t bytes = PyNumber_AsSsize_t(count, NULL);
    PyObject *array = PyErr_Occurred() ? NULL : PyByteArray_FromStringAndSize(NULL, 0);
    if (!array || PyByteArray_Resize(array, bytes) == 0)
        return array;
    Py_DECREF(array);
    return PyErr_Format(PyExc_MemoryError, "out of host memory: the result needs %S bytes", count);
}

/* A Python complex is an array of no axes, but for that of its parts. */
PyObject *py_view_complex(PyObject *Py_UNUSED(module), PyObject *number)
{
    double parts[] = {PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
    PyObject *bytes =
        PyErr_Occurred() ? NULL : PyBytes_FromStringAndSize((char *)parts, sizeof parts);
    struct py_view *view = bytes ? view_new() : NULL;
    if (!view) {
        Py_XDECREF(bytes);
        return NULL;
    }
    view->owner = bytes;
    view->array.data = PyBytes_AsString(bytes);
    view->array.dtype = ANYN_F64;
    view->is_complex = view->is_read_only = true;
    view_split_complex(view);
    return (PyObject *)view;
}

/* The protocol has no format for the narrow floats, so they come as integers of their size. */
PyObject *py_view_bits(PyObject *module, PyObject *arguments)
{
    PyObject *owner;
    anyn_dtype dtype;
    if (!PyArg_ParseTuple(arguments, "OO&", &owner, as_dtype, &dtype))
        return NULL;
    struct py_view *view = (struct py_view *)py_view_buffer(module, owner);
    if (view && size_of(view->array.dtype) != size_of(dtype)) {
        Py_DECREF(view);
        return PyErr_Format(PyExc_TypeError, "the elements are not the size of %s",
                            anyn_dtype_name(dtype));
    }
    if (view)
        view->array.dtype = dtype;
    return (PyObject *)view;
}
