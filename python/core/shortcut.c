/* A front for each reduction. Python takes longer to fill in a function's defaults, and NumPy to
 * lend a buffer, than the library to reduce a small array. So a NumPy array alone stays in C. */
#include "python/core/functions.h"

#include "python/core/numpy.h"
#include "reduce/internal.h"

/* It lives, like the function that it defines, until the process ends. */
struct shortcut {
    PyMethodDef method;
    unsigned figure;
    PyObject *general; /* the function that takes every other call */
};

/* A function bound to a module prints and pickles as a plain one, so each gets its own for state.
 */
static PyModuleDef holder = {PyModuleDef_HEAD_INIT, .m_name = "anyn._core.shortcut",
                             .m_size = sizeof(struct shortcut)};

static PyObject *numpy_array_type; /* once one has been met */

PyObject *py_meet_numpy(PyObject *Py_UNUSED(module), PyObject *type)
{
    numpy_array_type = Py_NewRef(type);
    Py_RETURN_NONE;
}

/* 0 for what is not a real number of one of NumPy's own types. */
static anyn_dtype dtype_of(const struct numpy_type *type)
{
    static const uint8_t dtypes[] = {ANYN_BOOL, ANYN_I8,  ANYN_U8,    ANYN_I16,       ANYN_U16,
                                     ANYN_I32,  ANYN_U32, ANYN_LONG_, ANYN_ULONG_,    ANYN_I64,
                                     ANYN_U64,  ANYN_F32, ANYN_F64,   [23] = ANYN_F16};
    return (unsigned)type->number < sizeof dtypes && type->byte_order != '>' ? dtypes[type->number]
                                                                             : 0;
}

static PyObject *reduce_array(PyObject *x, anyn_dtype dtype, unsigned figure)
{
    const struct numpy_array *array = (const struct numpy_array *)x;
    uint64_t count = 1;
    for (int axis = 0; axis < array->axes; axis++)
        count *= array->shape[axis];
    if (count < ELEMENTS_WORTH_THE_GIL && (array->flags & NUMPY_IN_C_ORDER)) {
        anyn_result result;
        anyn_status status =
            reduce_trusted(array->data, count, dtype, figures_for(figure), &result);
        return status == ANYN_OK ? figure_object(&result, figure, dtype)
                                 : call_end_with_none(&(struct call){0}, status);
    }
    PyObject *view = py_view_buffer(NULL, x);
    PyObject *number =
        view ? reduce_to_number(&(struct call){0}, (struct py_view *)view, figure) : NULL;
    Py_XDECREF(view);
    return number;
}

/* Python 3.11's stable ABI cannot pass a call on as it came. */
static PyObject *pass_on(PyObject *general, PyObject *const *given, Py_ssize_t count,
                         PyObject *names)
{
    PyObject *arguments = PyTuple_New(count);
    PyObject *keywords = arguments && names ? PyDict_New() : NULL;
    bool is_built = arguments && (keywords || !names);
    for (Py_ssize_t i = 0; is_built && i < count; i++)
        is_built = PyTuple_SetItem(arguments, i, Py_NewRef(given[i])) == 0;
    for (Py_ssize_t i = 0; is_built && names && i < PyTuple_Size(names); i++)
        is_built = PyDict_SetItem(keywords, PyTuple_GetItem(names, i), given[count + i]) == 0;
    PyObject *result = is_built ? PyObject_Call(general, arguments, keywords) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(keywords);
    return result;
}

static PyObject *take_call(PyObject *module, PyObject *const *given, Py_ssize_t count,
                           PyObject *names)
{
    const struct shortcut *shortcut = PyModule_GetState(module);
    bool is_numpy = count == 1 && !names && (PyObject *)Py_TYPE(given[0]) == numpy_array_type;
    anyn_dtype dtype = is_numpy ? dtype_of(((const struct numpy_array *)given[0])->type) : 0;
    return dtype != 0 ? reduce_array(given[0], dtype, shortcut->figure)
                      : pass_on(shortcut->general, given, count, names);
}

PyObject *py_shortcut(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct shortcut asked = {.method = {.ml_meth = (PyCFunction)(void (*)(void))take_call,
                                        .ml_flags = METH_FASTCALL | METH_KEYWORDS}};
    PyObject *home;
    if (!PyArg_ParseTuple(arguments, "UssIO", &home, &asked.method.ml_name, &asked.method.ml_doc,
                          &asked.figure, &asked.general))
        return NULL;
    PyObject *module = PyModule_Create(&holder);
    if (!module)
        return NULL;
    struct shortcut *shortcut = PyModule_GetState(module);
    *shortcut = asked;
    Py_INCREF(arguments); /* which hold all that the shortcut points to */
    return PyCFunction_NewEx(&shortcut->method, module, home);
}
