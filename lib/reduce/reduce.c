/* The entry points: they check their arguments and hand the work to a device. */
#include "core/status.h"
#include "reduce/backends.h"
#include "reduce/finish.h"
#include "reduce/internal.h"
#include "reduce/leads.h"
#include "reduce/strided.h"

#include <inttypes.h>

/* Marks a started partial. It changes with the layout, so a stale one is refused, not misread. */
static const uint64_t partial_tag = 0x316c7472706e7961;

/* What an anyn_partial holds. */
struct __attribute__((may_alias)) stored_partial {
    uint64_t tag;
    struct partial partial;
};
_Static_assert(sizeof(struct stored_partial) <= sizeof(anyn_partial), "anyn_partial is too small");

static anyn_status check_array(const void *data, uint64_t count, anyn_dtype dtype)
{
    TRY(check_elements(count, dtype));
    if (count != 0)
        REQUIRE(data);
    return ANYN_OK;
}

static anyn_status ask(struct question *question, anyn_dtype dtype, unsigned figures,
                       const anyn_options *options)
{
    if (figures == 0 || (figures & ~ANYN_STATS))
        return FAIL(ANYN_INVALID, "%#x is no set of figures: join ones such as ANYN_MAX with |",
                    figures);
    *question = (struct question){dtype, figures, options->skip_nan != 0, options->ddof};
    return ANYN_OK;
}

/* On a failure, `partial` may hold some of the elements. */
static anyn_status add(struct partial *partial, const void *data, uint64_t count, uint64_t first,
                       const struct placement *placement)
{
    if (count == 0)
        return ANYN_OK;
    if (placement->gpu != ANYN_CPU)
        return reduce_with_gpu(partial, data, count, first, placement, NULL);
    reduce_on_cpu(partial, data, count, first, placement->threads);
    return ANYN_OK;
}

static anyn_status conclude(struct partial *partial, anyn_result *result)
{
    finish(partial->question.dtype, ANYN_STATS, partial, result);
    if (result->missing == 0)
        return ANYN_OK;
    if (result->count == 0)
        return FAIL(ANYN_EMPTY, "there are no elements");
    if (result->missing == ANYN_VARIANCE && value_count(partial) != 0)
        return FAIL(ANYN_EMPTY, "a variance with ddof %u needs more values than %" PRIu64,
                    partial->question.ddof, value_count(partial));
    return FAIL(ANYN_EMPTY, "every element is NaN");
}

anyn_status anyn_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                        anyn_result *result, const anyn_options *options)
{
    struct question question;
    struct placement placement;
    struct partial partial;
    TRY(check_on_host(result, "result"));
    TRY(check_options(&options));
    TRY(check_array(data, count, dtype));
    TRY(ask(&question, dtype, figures, options));
    TRY(place(&placement, &(struct array_bytes){data, count * size_of(dtype)}, 1, options));
    partial_start(&partial, question);
    if (count != 0 && placement.gpu == ANYN_CPU)
        settle_on_cpu(&partial, data, count, placement.threads);
    else
        TRY(add(&partial, data, count, 0, &placement));
    anyn_status status = conclude(&partial, result);
    result->device = placement.device;
    return status;
}

anyn_status anyn_reduce_view(const anyn_view *x, unsigned figures, anyn_result *result,
                             const anyn_options *options)
{
    struct view view;
    struct question question;
    struct placement placement;
    struct partial partial;
    TRY(view_of(&view, x, "x"));
    view_merge_axes(&view, 1);
    if (view_is_contiguous(&view))
        return anyn_reduce(view.data, view.count, view.dtype, figures, result, options);
    struct array_bytes span = view_span(&view);
    TRY(check_on_host(result, "result"));
    TRY(check_options(&options));
    TRY(ask(&question, view.dtype, figures, options));
    TRY(place(&placement, &span, 1, options));
    partial_start(&partial, question);
    TRY(settle_strided(&partial, &view, &placement, options));
    anyn_status status = conclude(&partial, result);
    result->device = placement.device;
    return status;
}

anyn_status anyn_reduce_async(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                              anyn_result *result, anyn_workspace *workspace,
                              const anyn_options *options)
{
    struct question question;
    REQUIRE(result);
    REQUIRE(workspace);
    TRY(check_options(&options));
    TRY(check_array(data, count, dtype));
    TRY(ask(&question, dtype, figures, options));
    return reduce_enqueue(question, data, count, result, workspace, options);
}

static struct partial *inside(anyn_partial *partial)
{
    return &((struct stored_partial *)partial)->partial;
}

static const struct partial *inside_const(const anyn_partial *partial)
{
    return &((const struct stored_partial *)partial)->partial;
}

static anyn_status check_started(const anyn_partial *partial)
{
    REQUIRE(partial);
    if (partial->opaque[0] != partial_tag)
        return FAIL(ANYN_INVALID,
                    "the partial does not come from this version's anyn_partial_start");
    return ANYN_OK;
}

anyn_status anyn_partial_start(anyn_partial *partial, anyn_dtype dtype, unsigned figures,
                               const anyn_options *options)
{
    struct question question;
    REQUIRE(partial);
    TRY(check_options(&options));
    TRY(check_elements(0, dtype));
    TRY(ask(&question, dtype, figures, options));
    *partial = (anyn_partial){{partial_tag}};
    partial_start(inside(partial), question);
    return ANYN_OK;
}

/* A chunk gets a partial of its own, so that a failure leaves the caller's as it was. */
static anyn_status reduce_chunk(struct partial *chunk, const anyn_partial *whole, const void *data,
                                uint64_t count, uint64_t first, const anyn_options *options,
                                bool host_only)
{
    struct placement placement;
    TRY(check_started(whole));
    struct question question = inside_const(whole)->question;
    TRY(check_options(&options));
    TRY(check_array(data, count, question.dtype));
    TRY(check_total(first, count));
    TRY(check_total(inside_const(whole)->count, count));
    TRY(place(&placement, &(struct array_bytes){data, count * size_of(question.dtype)}, 1,
              options));
    if (host_only && placement.memories[0].kind == MEMORY_DEVICE)
        return FAIL(ANYN_INVALID, "a chunk in Fortran order must be in host memory");
    partial_start(chunk, question);
    return add(chunk, data, count, first, &placement);
}

anyn_status anyn_partial_add(anyn_partial *partial, const void *data, uint64_t count,
                             uint64_t first, const anyn_options *options)
{
    struct partial chunk;
    TRY(reduce_chunk(&chunk, partial, data, count, first, options, false));
    partial_merge(inside(partial), &chunk);
    return ANYN_OK;
}

static anyn_status check_shape(const uint64_t *shape, int axes, uint64_t first, uint64_t count)
{
    if (axes < 0)
        return FAIL(ANYN_INVALID, "an array cannot have %d axes", axes);
    if (axes != 0)
        REQUIRE(shape);
    int64_t elements = 1;
    for (int axis = 0; axis < axes; axis++)
        if (__builtin_mul_overflow(elements, shape[axis], &elements))
            return FAIL(ANYN_OVERFLOW, "the shape has 2^63 elements or more");
    if (first > (uint64_t)elements || count > elements - first)
        return FAIL(ANYN_INVALID, "the chunk ends past the shape's %" PRId64 " elements", elements);
    return ANYN_OK;
}

anyn_status anyn_partial_add_fortran(anyn_partial *partial, const void *data, uint64_t count,
                                     uint64_t first, const uint64_t *shape, int axes,
                                     const anyn_options *options)
{
    struct partial chunk;
    TRY(check_shape(shape, axes, first, count));
    TRY(reduce_chunk(&chunk, partial, data, count, first, options, true));
    reorder_fortran(&chunk, inside(partial), data, first, shape, axes);
    partial_merge(inside(partial), &chunk);
    return ANYN_OK;
}

anyn_status anyn_partial_merge(anyn_partial *partial, const anyn_partial *other)
{
    TRY(check_started(partial));
    TRY(check_started(other));
    const struct partial *theirs = inside_const(other);
    if (memcmp(&inside(partial)->question, &theirs->question, sizeof theirs->question) != 0)
        return FAIL(ANYN_INVALID, "the two partials differ in type, figures, skip_nan or ddof");
    TRY(check_total(inside(partial)->count, theirs->count));
    partial_merge(inside(partial), theirs);
    return ANYN_OK;
}

anyn_status partial_take_view(anyn_partial *partial, const anyn_view *x,
                              const anyn_options *options)
{
    struct view view;
    struct placement placement;
    TRY(view_of(&view, x, "x"));
    view_merge_axes(&view, 1);
    if (view_is_contiguous(&view))
        return anyn_partial_add(partial, view.data, view.count, 0, options);
    struct array_bytes span = view_span(&view);
    TRY(check_options(&options));
    TRY(place(&placement, &span, 1, options));
    return reduce_strided(inside(partial), &view, &placement, options);
}

anyn_status partial_append(anyn_partial *partial, const anyn_partial *other)
{
    anyn_partial moved = *other;
    for (int lead = 0; lead < REDUCE_LEADS; lead++) {
        uint64_t *index = index_of_lead(inside(&moved), lead);
        *index += *index != ANYN_NO_INDEX ? inside(partial)->count : 0;
    }
    return anyn_partial_merge(partial, &moved);
}

anyn_status anyn_partial_finish(const anyn_partial *partial, anyn_result *result)
{
    TRY(check_started(partial));
    TRY(check_on_host(result, "result"));
    struct partial copy = *inside_const(partial);
    return conclude(&copy, result);
}
