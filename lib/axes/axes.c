/* The entry point: it checks its arguments and hands the lines to a device. */
#include "axes/axes.h"

#include "axes/backends.h"
#include "axes/outcome.h"
#include "axes/request.h"
#include "cuda/spare.h"

static anyn_status check_figure(unsigned figure, anyn_dtype dtype, anyn_dtype out_dtype)
{
    bool is_real = out_dtype == ANYN_F64 || out_dtype == ANYN_F32;
    bool is_whole = out_dtype == ANYN_I64 || out_dtype == ANYN_U64;
    bool fits = is_real;
    const char *choices = "f64 or f32";
    TRY(check_elements(0, out_dtype));
    if (figure == ANYN_MIN || figure == ANYN_MAX) {
        fits = out_dtype == dtype;
        choices = anyn_dtype_name(dtype);
    } else if (figure == ANYN_ARGMIN || figure == ANYN_ARGMAX) {
        fits = is_whole;
        choices = "i64 or u64";
    } else if (figure == ANYN_SUM && !is_float(dtype)) {
        fits = is_whole || is_real;
        choices = "i64, u64, f64 or f32";
    } else if (figure != ANYN_SUM && figure != ANYN_MEAN && figure != ANYN_VARIANCE &&
               figure != ANYN_STD) {
        return FAIL(ANYN_INVALID, "%#x is no figure along axes: give one, such as ANYN_MAX",
                    figure);
    }
    return fits ? ANYN_OK
                : FAIL(ANYN_INVALID, "for this figure of %s elements `out` must be %s, not %s",
                       anyn_dtype_name(dtype), choices, anyn_dtype_name(out_dtype));
}

static enum work work_for(unsigned figure, anyn_dtype dtype)
{
    if (figure & (NEEDS_LOW | NEEDS_HIGH))
        return FIND_BEST;
    if (figure & (ANYN_VARIANCE | ANYN_STD))
        return ADD_SQUARES;
    return is_float(dtype) ? ADD_FLOATS : ADD_INTEGERS;
}

/* A score is a side_key, but for NaNs and the tie of the zeros. */
static struct scoring scoring_for(anyn_dtype dtype, unsigned figure, bool skip_nan)
{
    uint64_t all = all_bits(dtype);
    uint64_t side = side_key(dtype, figure & NEEDS_LOW ? LOW : HIGH, 0);
    struct scoring scoring = {.highest_bits = dtype == ANYN_BOOL ? 1 : all,
                              .highest_positive = all,
                              .flip_positive = side ^ key_of(dtype, 0),
                              .highest_doubled = all};
    if (is_float(dtype)) {
        scoring.highest_positive = sign_bit(dtype) - !(figure & NEEDS_INDEX);
        scoring.float_sign = sign_bit(dtype);
        scoring.flip_positive = side;
        scoring.flip_negative = side ^ all;
        scoring.highest_doubled = 2 * (lowest_nan(dtype) - 1);
        scoring.nan_score = skip_nan ? 0 : all;
        scoring.nan = canonical_nan(dtype);
    }
    return scoring;
}

static struct query query_for(anyn_dtype dtype, unsigned figure, anyn_dtype out_dtype,
                              uint64_t length, const anyn_options *options)
{
    bool skip_nan = options->skip_nan && is_float(dtype);
    return (struct query){.dtype = dtype,
                          .is_guarded = size_of(dtype) < 8,
                          .out_dtype = out_dtype,
                          .figure = figure,
                          .skip_nan = skip_nan,
                          .ddof = options->ddof,
                          .work = work_for(figure, dtype),
                          .out_bytes = size_of(out_dtype),
                          .length = length,
                          .scoring = scoring_for(dtype, figure, skip_nan)};
}

static anyn_status check_output(const void *out, uint64_t count, anyn_dtype out_dtype,
                                struct array_bytes span)
{
    TRY(check_elements(count, out_dtype));
    REQUIRE(out);
    if ((uintptr_t)out % size_of(out_dtype) != 0)
        return FAIL(ANYN_INVALID, "`out` is not aligned for %s", anyn_dtype_name(out_dtype));
    if (span.bytes != 0 && ((uintptr_t)out - (uintptr_t)span.data < span.bytes ||
                            (uintptr_t)span.data - (uintptr_t)out < count * size_of(out_dtype)))
        return FAIL(ANYN_INVALID, "`out` overlaps the memory that `x` spans");
    return ANYN_OK;
}

/* The work goes to the elements, unless the options name a device. */
static anyn_status place_request(struct placement *placement, const struct request *request,
                                 const anyn_options *options)
{
    uint64_t out_bytes = extent_product(&request->x, ~request->axes) * request->query.out_bytes;
    struct array_bytes arrays[] = {
        [AXES_IN] = view_span(&request->x), [AXES_OUT] = {request->out, out_bytes}};
    TRY(place(placement, arrays, 2, options));
    if (options->device == ANYN_AUTO && needs_staging(placement, AXES_IN))
        placement->device = ANYN_CPU;
    return ANYN_OK;
}

static anyn_status answer(struct outcome *outcome, const struct request *request,
                          const struct placement *placement)
{
    outcome->total = (double)(extent_product(&request->x, ~request->axes) * positions_of(request));
    if (placement->gpu != ANYN_CPU)
        return axes_in_slabs(outcome, request, placement);
    return axes_on_cpu(outcome, request, placement->threads);
}

/* Copying an answer to its repeats is itself a reduction: the max of its bits, along no axis. */
static anyn_status answer_and_copy(struct outcome *outcome, const struct request *request,
                                   uint64_t repeating, void *answers, const anyn_options *options)
{
    struct placement placement;
    struct request part = *request;
    keep_first(&part.x, repeating);
    part.out = answers;
    TRY(place_request(&placement, &part, options));
    TRY(answer(outcome, &part, &placement));

    anyn_dtype bits = ANYN_U8 + trailing_zeros(request->query.out_bytes);
    part = *request;
    part.query = query_for(bits, ANYN_MAX, bits, 1, options);
    part.x.dtype = bits;
    keep_first(&part.x, request->axes);
    point_at_packed(&part.x, answers, repeating);
    TRY(place_request(&placement, &part, options));
    return answer(outcome, &part, &placement);
}

static bool may_have_trouble(const struct query *query)
{
    if (query->work != ADD_INTEGERS || is_float(query->out_dtype))
        return query->skip_nan || (query->work == ADD_SQUARES &&
                                   is_too_few(query->figure, query->ddof, query->length));
    return (is_signed_integer(query->dtype) && query->out_dtype == ANYN_U64) ||
           (uint128)query->length * all_bits(query->dtype) > INT64_MAX;
}

/* Progress is heard between slabs, and means nothing unless they are waited for. */
static bool can_be_left(const struct request *request, const struct placement *placement)
{
    return placement->device != ANYN_CPU && placement->memories[AXES_IN].kind == MEMORY_DEVICE &&
           placement->memories[AXES_OUT].kind == MEMORY_DEVICE &&
           request->x.count >> LOG2_GPU_SLAB == 0 && !may_have_trouble(&request->query);
}

/* Lines that repeat are done once, unless they are so short that reading is as quick as copying. */
static anyn_status answer_once_each(struct outcome *outcome, const struct request *request,
                                    const anyn_options *options, bool in_stream)
{
    enum { LONGEST_REREAD = 16 };
    struct placement placement;
    TRY(place_request(&placement, request, options));
    uint64_t repeating = repeating_axes(&request->x) & ~request->axes;
    if (repeating == 0 || positions_of(request) <= LONGEST_REREAD) {
        outcome->may_leave = in_stream && can_be_left(request, &placement);
        return answer(outcome, request, &placement);
    }

    size_t bytes =
        extent_product(&request->x, ~(request->axes | repeating)) * request->query.out_bytes;
    anyn_status status;
    if (placement.device == ANYN_CPU) {
        void *answers;
        TRY(anyn_alloc(&answers, bytes, ANYN_CPU));
        status = answer_and_copy(outcome, request, repeating, answers, options);
        (void)anyn_free(answers);
    } else {
        struct spare answers;
        TRY(spare_borrow(&answers, bytes, placement.device));
        status = answer_and_copy(outcome, request, repeating, (void *)answers.memory.data, options);
        spare_return(answers, status);
    }
    return status;
}

static anyn_status report(unsigned troubles, const struct query *query)
{
    if (troubles & TOO_LARGE)
        return FAIL(ANYN_OVERFLOW, "the sum of a line does not fit %s",
                    anyn_dtype_name(query->out_dtype));
    if ((troubles & TOO_FEW) && query->work == ADD_SQUARES && query->ddof != 0)
        return FAIL(ANYN_EMPTY, "a variance with ddof %u needs more values than a line has",
                    query->ddof);
    return troubles ? FAIL(ANYN_EMPTY, "every element of a line is NaN") : ANYN_OK;
}

static anyn_status reduce_axes(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                               anyn_dtype out_dtype, const anyn_options *options, bool in_stream)
{
    struct request request;
    const struct view *view = &request.x;
    TRY(check_options(&options));
    TRY(view_of(&request.x, x, "x"));
    TRY(check_elements(view->count, view->dtype));
    TRY(check_figure(figure, view->dtype, out_dtype));
    if (axes != 0 && highest_bit(axes) >= view->axes)
        return FAIL(ANYN_INVALID, "`x` has no axis %d, since it has %d", highest_bit(axes),
                    view->axes);
    uint64_t count = extent_product(view, ~axes);
    if (count == 0)
        return ANYN_OK;
    TRY(check_output(out, count, out_dtype, view_span(view)));
    if (view->count == 0)
        return figure == ANYN_SUM ? anyn_fill(out, &(uint64_t){0}, count, out_dtype, options)
                                  : FAIL(ANYN_EMPTY, "the lines have no elements");

    request.query = query_for(view->dtype, figure, out_dtype, view->count / count, options);
    request.axes = axes;
    request.out = out;
    struct outcome outcome = {.reporter = {options}};
    TRY(answer_once_each(&outcome, &request, options, in_stream));
    return report(outcome.troubles, &request.query);
}

anyn_status anyn_reduce_axes(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                             anyn_dtype out_dtype, const anyn_options *options)
{
    return reduce_axes(x, axes, figure, out, out_dtype, options, false);
}

anyn_status reduce_axes_in_stream(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                                  anyn_dtype out_dtype, const anyn_options *options)
{
    return reduce_axes(x, axes, figure, out, out_dtype, options, true);
}
