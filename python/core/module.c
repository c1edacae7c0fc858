/* anyn._core: the functions whose calls must be cheap, and the C API for the package's others. */
#include "python/core/functions.h"

#include "cuda/lent.h"

static PyMethodDef functions[] = {
    {"view_of", py_view_of, METH_O, NULL},
    {"destination", py_destination, METH_VARARGS, NULL},
    {"view_buffer", py_view_buffer, METH_O, NULL},
    {"view_bits", py_view_bits, METH_VARARGS, NULL},
    {"view_complex", py_view_complex, METH_O, NULL},
    {"unset_bytes", py_unset_bytes, METH_O, NULL},
    {"view_capsule", py_view_capsule, METH_VARARGS, NULL},
    {"view_exchange", py_view_exchange, METH_VARARGS, NULL},
    {"meet_numpy", py_meet_numpy, METH_O, NULL},
    {"stats_finish", py_stats_finish, METH_VARARGS, NULL},
    {"even_edges", py_even_edges, METH_VARARGS, NULL},
    {"why_not_comparable", py_why_not_comparable, METH_VARARGS, NULL},
    {"compare_finish", py_compare_finish, METH_VARARGS, NULL},
    {"compare_moduli", py_compare_moduli, METH_VARARGS, NULL},
    {"append", py_append, METH_VARARGS, NULL},
    {"queue_reduce", py_queue_reduce, METH_VARARGS, NULL},
    {"queue_compare", py_queue_compare, METH_VARARGS, NULL},
    {"sweep", py_sweep, METH_VARARGS, NULL},
    {"find", py_find, METH_VARARGS, NULL},
    {"find_map", py_find_map, METH_VARARGS, NULL},
    {"primes_count", py_primes_count, METH_VARARGS, NULL},
    {"primes_list", py_primes_list, METH_VARARGS, NULL},
    {"primes_nth", py_primes_nth, METH_VARARGS, NULL},
    {"primes_test", py_primes_test, METH_VARARGS, NULL},
    {"launch", py_launch, METH_VARARGS, NULL},
    {"cpu", py_cpu, METH_NOARGS, NULL},
    {"gpu_count", py_gpu_count, METH_NOARGS, NULL},
    {"gpu", py_gpu, METH_O, NULL},
    {"warm_up", py_warm_up, METH_O, NULL},
    {"number_text", py_number_text, METH_VARARGS, NULL},
    {"table_text", py_table_text, METH_VARARGS, NULL},
    {"percent_text", py_percent_text, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "anyn._core", .m_size = -1,
                                 .m_methods = functions};

static bool add_names(PyObject *module)
{
    static const struct {
        const char *name;
        long value;
    } constants[] = {{"MIN", ANYN_MIN},
                     {"MAX", ANYN_MAX},
                     {"ARGMIN", ANYN_ARGMIN},
                     {"ARGMAX", ANYN_ARGMAX},
                     {"SUM", ANYN_SUM},
                     {"MEAN", ANYN_MEAN},
                     {"VARIANCE", ANYN_VARIANCE},
                     {"STD", ANYN_STD},
                     {"RESULT_WORDS", sizeof(anyn_result) / 8},
                     {"REPORT_WORDS", sizeof(anyn_report) / 8},
                     {"WORKSPACE_BYTES", LENT_BYTES}};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0)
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
    if (module && !(add_names(module) && add_entries(module, reduce_entries) &&
                    add_entries(module, histogram_entries) &&
                    add_entries(module, compare_entries) && add_entries(module, map_entries)))
        Py_CLEAR(module);
    return module;
}
/* NOLINTEND(readability-identifier-naming) */
