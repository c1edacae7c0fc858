/* Views of DLPack tensors: from a capsule, or straight from a producer's table of C functions. */
#include "python/core/functions.h"

#include "core/dtype.h"
#include "python/core/dlpack.h"

static bool read_type(struct py_view *view, const struct dl_tensor *tensor)
{
    static const uint8_t codes[DTYPE_END] = {
        [ANYN_BOOL] = DL_BOOL,
        [ANYN_U8... ANYN_U64] = DL_UINT,
        [ANYN_I8... ANYN_I64] = DL_INT,
        [ANYN_F16] = DL_FLOAT,
        [ANYN_BF16] = DL_BFLOAT,
        [ANYN_F32... ANYN_F64] = DL_FLOAT,
        [ANYN_F8_E4M3] = DL_FLOAT8_E4M3FN,
        [ANYN_F8_E5M2] = DL_FLOAT8_E5M2,
    };
    view->is_complex = tensor->code == DL_COMPLEX;
    int code = view->is_complex ? DL_FLOAT : tensor->code;
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype) && tensor->lanes == 1; dtype++)
        if (codes[dtype] == code && 8 * size_of(dtype) << view->is_complex == tensor->bits) {
            view->array.dtype = dtype;
            return true;
        }
    PyErr_Format(PyExc_TypeError, "anyn has no element type for DLPack's code %d with %d x %d bits",
                 tensor->code, tensor->lanes, tensor->bits);
    return false;
}

static bool read_device(struct py_view *view, const struct dl_tensor *tensor)
{
    switch (tensor->device_type) {
    case DL_CPU:
    case DL_CUDA_PINNED: return true;
    case DL_CUDA:
    case DL_CUDA_MANAGED: view->device = ANYN_GPU(tensor->device_id); return true;
    default:
        PyErr_Format(PyExc_TypeError,
                     "the array is on neither the CPU nor a CUDA GPU, but DLPack's device type %d",
                     tensor->device_type);
        return false;
    }
}

static bool describe(struct py_view *view, const struct dl_tensor *tensor)
{
    if (!read_type(view, tensor) || !read_device(view, tensor))
        return false;
    view->array.data = tensor->data ? tensor->data + tensor->byte_offset : NULL;
    for (int axis = 0; axis < tensor->axes; axis++) {
        uint64_t step = tensor->strides ? tensor->strides[axis] : 0;
        if (!view_add_axis(view, tensor->shape[axis], step * (tensor->bits / 8)))
            return false;
    }
    if (!view_split_complex(view))
        return false;
    if (!tensor->strides)
        view_pack(view);
    return true;
}

static void give_back_managed(void *loan)
{
    struct dl_managed *managed = loan;
    if (managed->deleter)
        managed->deleter(managed);
}

static void give_back_versioned(void *loan)
{
    struct dl_versioned *versioned = loan;
    if (versioned->deleter)
        versioned->deleter(versioned);
}

static bool is_known_version(uint32_t major)
{
    if (major != DL_MAJOR_VERSION)
        PyErr_Format(PyExc_BufferError, "anyn reads DLPack 1, not DLPack %u", major);
    return major == DL_MAJOR_VERSION;
}

static bool take_versioned(struct py_view *view, struct dl_versioned *versioned)
{
    view->loan = versioned;
    view->give_back = give_back_versioned;
    if (!is_known_version(versioned->major))
        return false;
    view->is_read_only = versioned->flags & DL_READ_ONLY;
    view->is_copy = versioned->flags & DL_COPIED;
    return describe(view, &versioned->tensor);
}

/* Renaming a capsule tells its producer that the tensor is now ours to delete. */
static bool take_capsule(struct py_view *view, PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        struct dl_versioned *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
        PyCapsule_SetName(capsule, "used_dltensor_versioned");
        return take_versioned(view, versioned);
    }
    struct dl_managed *managed = PyCapsule_GetPointer(capsule, "dltensor");
    if (!managed)
        return false;
    PyCapsule_SetName(capsule, "used_dltensor");
    view->loan = managed;
    view->give_back = give_back_managed;
    return describe(view, &managed->tensor);
}

/* Given its owner's current stream, or else ordered before the legacy one by its producer. */
PyObject *py_view_capsule(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    uint64_t stream = 0;
    if (!PyArg_ParseTuple(arguments, "O|O&", &capsule, as_u64, &stream))
        return NULL;
    struct py_view *view = view_new();
    if (view && !take_capsule(view, capsule))
        Py_CLEAR(view);
    if (view) {
        view->stream = stream_from(stream);
        view->knows_stream = PyTuple_Size(arguments) > 1;
    }
    return (PyObject *)view;
}

static bool take_by_exchange(struct py_view *view, PyObject *table, PyObject *owner)
{
    const struct dl_exchange *exchange = PyCapsule_GetPointer(table, "dlpack_exchange_api");
    if (!exchange)
        return false;
    while (exchange->major != DL_MAJOR_VERSION && exchange->older)
        exchange = exchange->older;
    struct dl_versioned *versioned;
    if (!is_known_version(exchange->major) || exchange->export_tensor(owner, &versioned) != 0 ||
        !take_versioned(view, versioned))
        return false;
    view->knows_stream = true;
    return view->device == ANYN_CPU ||
           exchange->current_stream(DL_CUDA, versioned->tensor.device_id, &view->stream) == 0;
}

PyObject *py_view_exchange(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *table;
    PyObject *owner;
    if (!PyArg_UnpackTuple(arguments, "view_exchange", 2, 2, &table, &owner))
        return NULL;
    struct py_view *view = view_new();
    if (view && !take_by_exchange(view, table, owner))
        Py_CLEAR(view);
    return (PyObject *)view;
}
