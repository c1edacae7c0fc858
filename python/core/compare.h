/* What the kinds of comparison share. */
#ifndef ANYN_PYTHON_COMPARE_H
#define ANYN_PYTHON_COMPARE_H

#include "python/core/call.h"

/* A comparison's tolerance and flags. */
#define RULE_FORMAT "(ddO&I)"
#define RULE(comparison)                                                                           \
    &(comparison).rtol, &(comparison).atol, as_u64, &(comparison).ulps, &(comparison).flags

/* Sets a ValueError that says how they differ. */
bool check_comparable(const struct py_view *a, const struct py_view *b);

/* Of the arrays that a comparison is on. */
struct subject {
    anyn_dtype dtypes[2];
    int axes;
    const uint64_t *shape;
    bool is_complex, has_region;
};

PyObject *comparison_object(const anyn_report *report, const anyn_comparison *comparison,
                            const struct subject *subject);

#endif
