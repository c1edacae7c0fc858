/* Functions that take a caller's own arrays and keywords, with no Python in between: that would
 * take several times as long as the work on a small array. */
#ifndef ANYN_PYTHON_ENTRY_H
#define ANYN_PYTHON_ENTRY_H

#include "python/core/call.h"
#include "python/core/lending.h"

/* Every parameter that an entry may have. */
/* clang-format off */
#define FOR_EACH_PARAMETER(X)                                                                      \
    X(x) X(y) X(a) X(b) X(out) X(like) X(value) X(first) X(edges) X(axis) X(keepdims) X(dtype)     \
    X(rule) X(rtol) X(atol) X(ulps) X(tol) X(bitwise) X(equal_nan)                                 \
    X(skip_nan) X(ddof) X(device) X(threads)
/* clang-format on */

#define PARAMETER_FIELD(name) PyObject *name;

/* One call of an entry. */
struct request {
    /* NULL if it is optional and was not given, or was given None and that is its default. */
    struct {
        FOR_EACH_PARAMETER(PARAMETER_FIELD)
    } given;
    unsigned variant;
    struct call call; /* with the options from `device`, `threads`, `skip_nan` and `ddof` */
    struct loans loans;
};

struct entry {
    /* It starts "name(x, y=None, *, z=0)\n--\n\n", which gives the parameters to both help() and
     * the call. */
    const char *manual;
    PyObject *(*answer)(struct request *request);
    unsigned variant;
};

#define WHERE_PARAMETERS "device=None, threads=0)\n--\n\n"

/* The list ends with zeros. Returns false with an exception set. */
bool add_entries(PyObject *module, const struct entry *entries);

/* `flag` keeps its value if `given` is NULL. Returns false with an exception set. */
bool read_flag(bool *flag, PyObject *given);

#endif
