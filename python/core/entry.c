#include "python/core/entry.h"

#include <stdio.h>

enum { MOST_PARAMETERS = 12, LONGEST_NAME = 31 };

struct parameter {
    PyObject *name; /* interned */
    size_t offset;  /* in a request */
    bool defaults_to_none;
};

/* It lives, like the function that it defines, until the process ends. */
struct signature {
    const struct entry *entry;
    PyMethodDef method;
    char name[LONGEST_NAME + 1];
    int required, positional, count;
    struct parameter parameters[MOST_PARAMETERS];
};

/* ---- A call -------------------------------------------------------------------------------- */

static PyObject **slot_of(struct request *request, const struct parameter *parameter)
{
    return (PyObject **)((char *)request + parameter->offset);
}

/* Keywords in source code are interned, so their addresses nearly always decide. */
static int position_of(const struct signature *signature, PyObject *keyword)
{
    for (int i = 0; i < signature->count; i++)
        if (signature->parameters[i].name == keyword)
            return i;
    for (int i = 0; i < signature->count; i++)
        if (PyUnicode_Compare(signature->parameters[i].name, keyword) == 0)
            return i;
    return -1;
}

static bool refuse(const struct signature *signature, const char *why, PyObject *name)
{
    PyErr_Format(PyExc_TypeError, "%s() %s %R", signature->name, why, name);
    return false;
}

static bool bind(struct request *request, const struct signature *signature,
                 PyObject *const *values, Py_ssize_t positional, PyObject *keywords)
{
    if (positional > signature->positional) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d positional arguments, not %zd",
                     signature->name, signature->positional, positional);
        return false;
    }
    unsigned bound = 0;
    Py_ssize_t count = positional + (keywords ? PyTuple_Size(keywords) : 0);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *keyword = i < positional ? NULL : PyTuple_GetItem(keywords, i - positional);
        int position = keyword ? position_of(signature, keyword) : (int)i;
        if (position < 0)
            return refuse(signature, "got an unexpected keyword argument", keyword);
        if (bound >> position & 1)
            return refuse(signature, "got multiple values for argument", keyword);
        bound |= 1U << position;
        const struct parameter *parameter = &signature->parameters[position];
        if (values[i] != Py_None || !parameter->defaults_to_none)
            *slot_of(request, parameter) = values[i];
    }
    int missing = __builtin_ctz(~bound);
    return missing >= signature->required ||
           refuse(signature, "is missing the argument", signature->parameters[missing].name);
}

bool read_flag(bool *flag, PyObject *given)
{
    int truth = given ? PyObject_IsTrue(given) : *flag;
    *flag = truth > 0;
    return truth >= 0;
}

static bool read_options(struct request *request)
{
    anyn_options *options = &request->call.options;
    bool skip_nan = false;
    if (!read_flag(&skip_nan, request->given.skip_nan))
        return false;
    options->skip_nan = skip_nan;
    return (!request->given.ddof || as_u32(request->given.ddof, &options->ddof)) &&
           (!request->given.device || as_device(request->given.device, &options->device)) &&
           (!request->given.threads || as_u32(request->given.threads, &options->threads));
}

static PyObject *enter(PyObject *holder, PyObject *const *values, Py_ssize_t positional,
                       PyObject *keywords)
{
    const struct signature *signature = PyModule_GetState(holder);
    struct request request;
    memset(&request, 0, sizeof request);
    request.variant = signature->entry->variant;
    if (!bind(&request, signature, values, positional, keywords) || !read_options(&request))
        return NULL;
    PyObject *answer = signature->entry->answer(&request);
    end_loans(&request.loans);
    return answer;
}

/* ---- Defining one -------------------------------------------------------------------------- */

#define KNOWN_PARAMETER(name) {#name, offsetof(struct request, given.name)},

static bool add_parameter(struct signature *signature, const char *text)
{
    static const struct {
        const char *name;
        size_t offset;
    } known[] = {FOR_EACH_PARAMETER(KNOWN_PARAMETER)};
    size_t length = strcspn(text, "=,)");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strncmp(known[i].name, text, length) != 0 || known[i].name[length] != '\0')
            continue;
        PyObject *name = PyUnicode_InternFromString(known[i].name);
        signature->required += text[length] != '=';
        signature->parameters[signature->count++] =
            (struct parameter){name, known[i].offset, strncmp(text + length, "=None", 5) == 0};
        return name != NULL;
    }
    PyErr_Format(PyExc_SystemError, "%s() has an unknown parameter", signature->name);
    return false;
}

static bool read_manual(struct signature *signature, const char *manual)
{
    const char *at = strchr(manual, '(');
    snprintf(signature->name, sizeof signature->name, "%.*s", (int)(at - manual), manual);
    signature->positional = -1;
    for (; *at != ')'; at += strcspn(at, ",)")) {
        at += strspn(at, "(, ");
        if (*at == '*')
            signature->positional = signature->count;
        else if (!add_parameter(signature, at))
            return false;
    }
    if (signature->positional < 0)
        signature->positional = signature->count;
    return true;
}

/* A function bound to a module prints and pickles as a plain one, so each gets its own for state.
 */
static PyObject *function_of(const struct entry *entry, PyObject *holder, PyObject *home)
{
    struct signature *signature = PyModule_GetState(holder);
    signature->entry = entry;
    signature->method = (PyMethodDef){signature->name, (PyCFunction)(void (*)(void))enter,
                                      METH_FASTCALL | METH_KEYWORDS, entry->manual};
    return read_manual(signature, entry->manual)
               ? PyCFunction_NewEx(&signature->method, holder, home)
               : NULL;
}

bool add_entries(PyObject *module, const struct entry *entries)
{
    static PyModuleDef holders = {PyModuleDef_HEAD_INIT, .m_name = "anyn._core.entry",
                                  .m_size = sizeof(struct signature)};
    PyObject *home = PyModule_GetNameObject(module);
    bool is_added = home != NULL;
    for (const struct entry *entry = entries; is_added && entry->manual; entry++) {
        PyObject *holder = PyModule_Create(&holders); /* never released: `method` is inside it */
        PyObject *function = holder ? function_of(entry, holder, home) : NULL;
        const struct signature *signature = function ? PyModule_GetState(holder) : NULL;
        is_added = signature && PyModule_AddObjectRef(module, signature->name, function) == 0;
        Py_XDECREF(function);
    }
    Py_XDECREF(home);
    return is_added;
}
