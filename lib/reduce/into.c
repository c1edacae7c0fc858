/* One figure into a plain variable: what anyn_max and its kin expand to. */
#include "core/dtype.h"
#include "core/placement.h"
#include "core/rounding.h"
#include "core/status.h"

static bool is_wide_integer(anyn_dtype dtype)
{
    return !is_float(dtype) && size_of(dtype) >= 4;
}

/* What the output must be, or NULL if it is that. */
static const char *unsuitable(unsigned figure, anyn_dtype dtype, anyn_dtype out)
{
    bool real = out == ANYN_F64 || out == ANYN_F32;
    switch (figure) {
    case ANYN_MIN:
    case ANYN_MAX: return out == dtype ? NULL : "of the elements' own type";
    case ANYN_ARGMIN:
    case ANYN_ARGMAX: return is_wide_integer(out) ? NULL : "a 32- or 64-bit integer";
    case ANYN_SUM:
        if (is_float(dtype))
            return real ? NULL : "a double or a float";
        return real || is_wide_integer(out) ? NULL : "a double, a float or a 32- or 64-bit integer";
    case ANYN_MEAN:
    case ANYN_VARIANCE: return out == ANYN_F64 ? NULL : "a double";
    default: return "an anyn_result, from anyn_reduce";
    }
}

static anyn_status check_output(unsigned figure, anyn_dtype dtype, const void *out,
                                anyn_dtype out_dtype)
{
    TRY(check_on_host(out, "out"));
    TRY(check_elements(0, dtype));
    TRY(check_elements(0, out_dtype));
    const char *needed = unsuitable(figure, dtype, out_dtype);
    if (needed)
        return FAIL(ANYN_INVALID, "the output is %s, but for this figure of %s it must be %s",
                    anyn_dtype_name(out_dtype), anyn_dtype_name(dtype), needed);
    return ANYN_OK;
}

/* The element that `value` was widened from. A cast could flush a subnormal to zero. */
static uint64_t narrow(anyn_dtype dtype, anyn_value value)
{
    return is_float(dtype) ? nearest(dtype, value.f) : value.u;
}

static anyn_status store(void *out, anyn_dtype dtype, uint64_t bits)
{
    put_element(dtype, out, 0, bits);
    return ANYN_OK;
}

static anyn_status store_integer(void *out, anyn_dtype dtype, int128 value)
{
    if (!holds_integer(dtype, value))
        return FAIL(ANYN_OVERFLOW, "the answer does not fit the output's type, %s",
                    anyn_dtype_name(dtype));
    return store(out, dtype, (uint64_t)value);
}

static anyn_status store_sum(void *out, anyn_dtype dtype, const anyn_result *result)
{
    if (!is_float(dtype))
        return store_integer(
            out, dtype, result->sum_integer.high * ((int128)1 << 64) + result->sum_integer.low);
    memcpy(out, dtype == ANYN_F32 ? (const void *)&result->sum_f32 : &result->sum, size_of(dtype));
    return ANYN_OK;
}

anyn_status anyn_reduce_into(const void *data, uint64_t count, anyn_dtype dtype, unsigned figure,
                             void *out, anyn_dtype out_dtype)
{
    anyn_result result;
    TRY(check_output(figure, dtype, out, out_dtype));
    TRY(anyn_reduce(data, count, dtype, figure, &result, NULL));
    switch (figure) {
    case ANYN_MIN: return store(out, dtype, narrow(dtype, result.min));
    case ANYN_MAX: return store(out, dtype, narrow(dtype, result.max));
    case ANYN_ARGMIN: return store_integer(out, out_dtype, result.argmin);
    case ANYN_ARGMAX: return store_integer(out, out_dtype, result.argmax);
    case ANYN_SUM: return store_sum(out, out_dtype, &result);
    case ANYN_MEAN: return store(out, out_dtype, f64_bits(result.mean));
    default: return store(out, out_dtype, f64_bits(result.variance));
    }
}

anyn_status anyn_minmax_into(const void *data, uint64_t count, anyn_dtype dtype, void *min,
                             anyn_dtype min_dtype, void *max, anyn_dtype max_dtype)
{
    anyn_result result;
    TRY(check_output(ANYN_MIN, dtype, min, min_dtype));
    TRY(check_output(ANYN_MAX, dtype, max, max_dtype));
    TRY(anyn_reduce(data, count, dtype, ANYN_MIN | ANYN_MAX, &result, NULL));
    TRY(store(min, dtype, narrow(dtype, result.min)));
    return store(max, dtype, narrow(dtype, result.max));
}
