#include "python/core/slabs.h"

#include "core/dtype.h"
#include "core/status.h"

/* Tens of milliseconds at the speed of memory, which makes the cost of a step negligible. */
static uint64_t most_elements(const struct py_view *view)
{
    return (uint64_t)1 << (view->device == ANYN_CPU ? 28 : 35);
}

bool is_long(const struct py_view *view)
{
    return view->count > most_elements(view);
}

static const void *element(const struct py_view *view, uint64_t index)
{
    return view ? (const char *)view->array.data + index * size_of(view->array.dtype) : NULL;
}

anyn_status for_each_slab(struct call *call, const struct py_view *a, const struct py_view *b,
                          slab_step *step, void *context)
{
    for (uint64_t first = 0; first < a->count; first += most_elements(a)) {
        struct slab slab = {{element(a, first), element(b, first)},
                            min_u64(most_elements(a), a->count - first),
                            first};
        TRY(call_heed_signals(call));
        TRY(step(&slab, &call->options, context));
    }
    return ANYN_OK;
}
