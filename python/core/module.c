/* anyn._core: the C API for the package around it, which has the interface that people use. */
#include "python/core/functions.h"

static PyMethodDef functions[] = {
    {"view_buffer", py_view_buffer, METH_O, NULL},
    {"view_bits", py_view_bits, METH_VARARGS, NULL},
    {"view_capsule", py_view_capsule, METH_O, NULL},
    {"view_exchange", py_view_exchange, METH_VARARGS, NULL},
    {"reduce", py_reduce, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "anyn._core", .m_size = -1,
                                 .m_methods = functions};

static bool add_names(PyObject *module)
{
    static const struct {
        const char *name;
        long value;
    } figures[] = {{"MIN", ANYN_MIN},           {"MAX", ANYN_MAX}, {"ARGMIN", ANYN_ARGMIN},
                   {"ARGMAX", ANYN_ARGMAX},     {"SUM", ANYN_SUM}, {"MEAN", ANYN_MEAN},
                   {"VARIANCE", ANYN_VARIANCE}, {"STD", ANYN_STD}};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        if (PyModule_AddIntConstant(module, figures[i].name, figures[i].value) != 0)
            return false;
    view_type = (PyTypeObject *)PyType_FromSpec(&view_spec);
    if (PyModule_AddObjectRef(module, "View", (PyObject *)view_type) != 0)
        return false;
    gpu_error = PyErr_NewExceptionWithDoc(
        "anyn.GpuError", "No GPU can be used, or its driver failed.", PyExc_RuntimeError, NULL);
    return PyModule_AddObjectRef(module, "GpuError", gpu_error) == 0 &&
           PyModule_AddStringConstant(module, "VERSION", anyn_version()) == 0;
}

/* NOLINTBEGIN(readability-identifier-naming): Python looks for this name. */
PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_names(module))
        Py_CLEAR(module);
    return module;
}
/* NOLINTEND(readability-identifier-naming) */
