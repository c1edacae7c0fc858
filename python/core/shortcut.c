/* A front for each reduction. Python takes longer to fill in a function's defaults than the library
 * to reduce a small array, so a plain buffer with no other argument stays in C. */
#include "python/core/functions.h"

/* It lives, like the function that it defines, until the process ends. */
struct shortcut {
    PyMethodDef method;
    unsigned figure;
    PyObject *general;     /* the function that takes every other call */
    PyObject *plain_types; /* a set */
};

/* A function bound to a module prints and pickles as a plain one, so each gets its own for state.
 */
static PyModuleDef holder = {PyModuleDef_HEAD_INIT, .m_name = "anyn._core.shortcut",
                             .m_size = sizeof(struct shortcut)};

static PyObject *take_call(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    const struct shortcut *shortcut = PyModule_GetState(module);
    PyObject *x = !keywords && PyTuple_Size(arguments) == 1 ? PyTuple_GetItem(arguments, 0) : NULL;
    if (x && PySet_Contains(shortcut->plain_types, (PyObject *)Py_TYPE(x)) == 1) {
        struct py_view *view = (struct py_view *)py_view_buffer(NULL, x);
        if (view && !view->is_complex) {
            PyObject *figure = reduce_to_number(&(struct call){0}, view, shortcut->figure);
            Py_DECREF(view);
            return figure;
        }
        Py_XDECREF((PyObject *)view);
    }
    PyErr_Clear(); /* the general function knows more types, and what to say of the rest */
    return PyObject_Call(shortcut->general, arguments, keywords);
}

PyObject *py_shortcut(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct shortcut asked = {.method = {.ml_meth = (PyCFunction)(void (*)(void))take_call,
                                        .ml_flags = METH_VARARGS | METH_KEYWORDS}};
    PyObject *home;
    if (!PyArg_ParseTuple(arguments, "UssIOO!", &home, &asked.method.ml_name, &asked.method.ml_doc,
                          &asked.figure, &asked.general, &PySet_Type, &asked.plain_types))
        return NULL;
    PyObject *module = PyModule_Create(&holder);
    if (!module)
        return NULL;
    struct shortcut *shortcut = PyModule_GetState(module);
    *shortcut = asked;
    Py_INCREF(arguments); /* which hold all that the shortcut points to */
    return PyCFunction_NewEx(&shortcut->method, module, home);
}
