/* Comparing complex arrays by the modulus of each difference. */
#include "python/core/functions.h"

#include "compare/moduli.h"
#include "core/status.h"
#include "core/view.h"
#include "python/core/compare.h"

static anyn_status fetch_number(struct complex_number *z, const struct py_view *from,
                                uint64_t index)
{
    struct view view;
    char parts[2 * sizeof(double)];
    TRY(view_of(&view, &from->array, "the array"));
    TRY(anyn_copy(parts, view.data + view_offset(&view, 2 * index),
                  2 * (size_t)size_of(view.dtype)));
    *z = (struct complex_number){real_of_element(view.dtype, element_at(view.dtype, parts, 0)),
                                 real_of_element(view.dtype, element_at(view.dtype, parts, 1))};
    return ANYN_OK;
}

/* (index, a, b), or None. */
static PyObject *miss_object(uint64_t index, const struct py_view *a, const struct py_view *b)
{
    struct complex_number pair[2] = {{0, 0}, {0, 0}};
    if (index == ANYN_NO_INDEX)
        Py_RETURN_NONE;
    anyn_status status = fetch_number(&pair[0], a, index);
    if (!call_end(&(struct call){0}, status == ANYN_OK ? fetch_number(&pair[1], b, index) : status))
        return NULL;
    return Py_BuildValue("KNN", index, PyComplex_FromDoubles(pair[0].real, pair[0].imaginary),
                         PyComplex_FromDoubles(pair[1].real, pair[1].imaginary));
}

PyObject *py_compare_moduli(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    struct py_view *a;
    struct py_view *b;
    anyn_comparison comparison = {0};
    struct misses misses = no_misses();
    if (!PyArg_ParseTuple(arguments, "O&O&" RULE_FORMAT, as_any_view, &a, as_any_view, &b,
                          RULE(comparison)) ||
        !check_comparable(a, b))
        return NULL;
    anyn_status status = call_begin(&call, (struct py_view *[]){a, b}, 2);
    if (status == ANYN_OK)
        status = compare_moduli(&misses, &a->array, &b->array, &comparison, &call.options);
    if (!call_end(&call, status))
        return NULL;
    return Py_BuildValue("KNNd", misses.count, miss_object(misses.first, a, b),
                         miss_object(misses.worst, a, b), misses.distance);
}
