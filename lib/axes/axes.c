/* The entry point: it checks its arguments and hands the lines to a device. */
#include "axes/backends.h"
#include "axes/lines.h"
#include "core/status.h"
#include "core/view.h"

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

/* Of the axes whose bits are set. It saturates, as it may if another axis is empty. */
static uint64_t extent_product(const struct view *view, uint64_t axes)
{
    uint64_t product = 1;
    for (int axis = 0; axis < view->axes; axis++)
        if ((axes >> axis & 1) && __builtin_mul_overflow(product, view->shape[axis], &product))
            product = UINT64_MAX;
    return product;
}

static anyn_status check_output(struct array_bytes *bytes, const void *out, uint64_t count,
                                anyn_dtype out_dtype, struct array_bytes span)
{
    TRY(check_elements(count, out_dtype));
    REQUIRE(out);
    *bytes = (struct array_bytes){out, count * size_of(out_dtype)};
    if ((uintptr_t)out % size_of(out_dtype) != 0)
        return FAIL(ANYN_INVALID, "`out` is not aligned for %s", anyn_dtype_name(out_dtype));
    if (span.bytes != 0 && ((uintptr_t)out - (uintptr_t)span.data < span.bytes ||
                            (uintptr_t)span.data - (uintptr_t)out < bytes->bytes))
        return FAIL(ANYN_INVALID, "`out` overlaps the memory that `x` spans");
    return ANYN_OK;
}

/* The work goes to the elements, and only the answers are ever moved. */
static anyn_status place_lines(struct placement *placement, const struct array_bytes *arrays,
                               const anyn_options *options)
{
    TRY(place(placement, arrays, 2, options));
    if (!needs_staging(placement, AXES_IN))
        return ANYN_OK;
    if (options->device != ANYN_AUTO)
        return FAIL(ANYN_INVALID,
                    "a reduction along axes works where `x` is, which is on the %s: "
                    "leave the device to be chosen, or move `x` first",
                    placement->device == ANYN_CPU ? "GPU" : "host");
    placement->device = ANYN_CPU;
    return ANYN_OK;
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

anyn_status anyn_reduce_axes(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                             anyn_dtype out_dtype, const anyn_options *options)
{
    struct view view;
    TRY(check_options(&options));
    TRY(view_of(&view, x, "x"));
    TRY(check_elements(view.count, view.dtype));
    TRY(check_figure(figure, view.dtype, out_dtype));
    if (axes != 0 && highest_bit(axes) >= view.axes)
        return FAIL(ANYN_INVALID, "`x` has no axis %d, since it has %d", highest_bit(axes),
                    view.axes);
    uint64_t count = extent_product(&view, ~axes);
    if (count == 0)
        return ANYN_OK;
    struct array_bytes arrays[] = {[AXES_IN] = view_span(&view), [AXES_OUT] = {0}};
    TRY(check_output(&arrays[AXES_OUT], out, count, out_dtype, arrays[AXES_IN]));
    if (view.count == 0)
        return figure == ANYN_SUM ? anyn_fill(out, &(uint64_t){0}, count, out_dtype, options)
                                  : FAIL(ANYN_EMPTY, "the lines have no elements");

    struct placement placement;
    TRY(place_lines(&placement, arrays, options));
    struct lines lines;
    bool skip_nan = options->skip_nan && is_float(view.dtype);
    lines.query = (struct query){.dtype = view.dtype,
                                 .out_dtype = out_dtype,
                                 .figure = figure,
                                 .skip_nan = skip_nan,
                                 .ddof = options->ddof,
                                 .work = work_for(figure, view.dtype),
                                 .out_bytes = size_of(out_dtype),
                                 .length = extent_product(&view, axes),
                                 .scoring = scoring_for(view.dtype, figure, skip_nan)};
    lines.out = out;
    arrange_lines(&lines, &view, axes, needs_staging(&placement, AXES_OUT));
    unsigned troubles = 0;
    if (placement.gpu == ANYN_CPU)
        troubles = axes_on_cpu(&lines, placement.threads);
    else
        TRY(axes_with_gpu(&troubles, &lines, &placement));
    return report(troubles, &lines.query);
}
