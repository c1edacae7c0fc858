/* Calls that queue a kernel on the arrays' own stream, and do not wait for it. */
#include "python/core/functions.h"

#include "core/status.h"
#include "cuda/lent.h"
#include "python/core/compare.h"
#include "python/core/reduce.h"

#include <stdlib.h>

/* The views are those of the arrays, then of the answer, then of the workspace. */
static anyn_status begin(struct call *call, anyn_workspace **workspace,
                         struct py_view *const *views, int count, size_t answer_words)
{
    const struct py_view *answer = views[count - 2];
    const struct py_view *memory = views[count - 1];
    if (answer->count < answer_words || memory->count < LENT_BYTES ||
        (uintptr_t)memory->array.data % LENT_ALIGNMENT != 0)
        return FAIL(ANYN_INVALID, "the answer or the workspace is too small, or not aligned");
    TRY(call_begin(call, views, count));
    return workspace_in_lent_memory(workspace, (void *)memory->array.data, memory->device);
}

static size_t offset_of_figure(unsigned figure, anyn_dtype as)
{
    switch (figure) {
    case ANYN_MIN: return offsetof(anyn_result, min);
    case ANYN_MAX: return offsetof(anyn_result, max);
    case ANYN_ARGMIN: return offsetof(anyn_result, argmin);
    case ANYN_ARGMAX: return offsetof(anyn_result, argmax);
    case ANYN_SUM:
        return as == ANYN_F64 ? offsetof(anyn_result, sum) : offsetof(anyn_result, sum_integer);
    case ANYN_MEAN: return offsetof(anyn_result, mean);
    case ANYN_VARIANCE: return offsetof(anyn_result, variance);
    default: return offsetof(anyn_result, std);
    }
}

/* Both return where in the answer the figure will be, in words of 8 bytes. */
PyObject *py_queue_reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {.is_queued = true};
    struct py_view *views[3];
    anyn_workspace *workspace = NULL;
    unsigned figure;
    anyn_dtype as;
    if (!PyArg_ParseTuple(arguments, "O&O&O&IO&O&", as_flat_view, &views[0], as_output, &views[1],
                          as_output, &views[2], &figure, as_dtype, &as, as_u32, &call.options.ddof))
        return NULL;
    const struct py_view *x = views[0];
    anyn_status status = begin(&call, &workspace, views, 3, sizeof(anyn_result) / 8);
    if (status == ANYN_OK)
        status = anyn_reduce_async(x->array.data, x->count, x->array.dtype, figures_for(figure),
                                   (anyn_result *)views[1]->array.data, workspace, &call.options);
    free(workspace);
    return call_end(&call, status) ? PyLong_FromSize_t(offset_of_figure(figure, as) / 8) : NULL;
}

PyObject *py_queue_compare(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {.is_queued = true};
    struct py_view *views[4];
    anyn_workspace *workspace = NULL;
    anyn_comparison comparison = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&" RULE_FORMAT, as_flat_view, &views[0], as_flat_view,
                          &views[1], as_output, &views[2], as_output, &views[3], RULE(comparison)))
        return NULL;
    const struct py_view *a = views[0];
    const struct py_view *b = views[1];
    comparison.a_dtype = a->array.dtype;
    comparison.b_dtype = b->array.dtype;
    if (!check_comparable(a, b))
        return NULL;
    anyn_status status = begin(&call, &workspace, views, 4, sizeof(anyn_report) / 8);
    if (status == ANYN_OK)
        status = anyn_compare_async(a->array.data, b->array.data, a->count, &comparison,
                                    (anyn_report *)views[2]->array.data, workspace, &call.options);
    free(workspace);
    size_t offset = comparison.flags & ANYN_COUNT_ONLY ? offsetof(anyn_report, unequal)
                                                       : offsetof(anyn_report, mismatches);
    return call_end(&call, status) ? PyLong_FromSize_t(offset / 8) : NULL;
}
