/* The entry points: they check their arguments and hand the work to a device. */
#include "core/status.h"
#include "map/backends.h"

#include <inttypes.h>

enum manner { BLOCKING, ASYNCHRONOUS };

static anyn_status check_input(const struct map *map, enum operand input, const char *name)
{
    uintptr_t out = (uintptr_t)map->arrays[OUT];
    uintptr_t in = (uintptr_t)map->arrays[input];
    if (!in)
        return FAIL(ANYN_INVALID, "`%s` is NULL", name);
    if (in != out && (in > out ? in - out : out - in) < map->count * size_of(map->dtype))
        return FAIL(ANYN_INVALID,
                    "`out` partly overlaps `%s`: it must be the same array or apart from it", name);
    return ANYN_OK;
}

static anyn_status run(const struct map *map, const anyn_options *options, enum manner manner)
{
    struct placement placement;
    const void *out = map->arrays[OUT];
    TRY(check_options(&options));
    if (map->count == 0)
        return options->device > ANYN_AUTO ? gpu_check(options->device) : ANYN_OK;
    REQUIRE(out);
    if (map->operation == MAP_AXPY) {
        TRY(check_input(map, X, "x"));
        TRY(check_input(map, Y, "y"));
    }
    struct array_bytes arrays[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        arrays[i] = (struct array_bytes){map->arrays[i], map->count * size_of(map->dtype)};
    TRY(place(&placement, arrays, operand_count(map->operation), options));
    if (manner == ASYNCHRONOUS) {
        /* Under capture, on a stream of the caller's, even unknown addresses may be a GPU's. */
        if (options->device == ANYN_CPU || (placement.gpu == ANYN_CPU && !options->stream))
            return FAIL(ANYN_INVALID,
                        "an asynchronous call runs on a GPU, in device, managed or pinned memory");
        return map_enqueue(map, &placement);
    }
    if (placement.gpu != ANYN_CPU)
        return map_with_gpu(map, &placement);
    map_on_cpu(map, placement.threads);
    return ANYN_OK;
}

static anyn_status axpy(void *out, double a, const void *x, const void *y, uint64_t count,
                        anyn_dtype dtype, const anyn_options *options, enum manner manner)
{
    TRY(check_elements(count, dtype));
    if (!has_axpy(dtype))
        return FAIL(ANYN_INVALID, "axpy and add take f16, bf16, f32 or f64, not %s",
                    anyn_dtype_name(dtype));
    struct map map = {
        MAP_AXPY, dtype, count, nearest(axpy_scalar(dtype), a), {out, (char *)x, (char *)y}};
    return run(&map, options, manner);
}

static anyn_status fill(void *out, const void *element, uint64_t count, anyn_dtype dtype,
                        const anyn_options *options, enum manner manner)
{
    TRY(check_elements(count, dtype));
    TRY(check_on_host(element, "element"));
    struct map map = {MAP_FILL, dtype, count, element_at(dtype, element, 0), {out}};
    return run(&map, options, manner);
}

static bool is_in_range(anyn_dtype dtype, int128 value)
{
    if (value > INT64_MAX)
        return false;
    if (!is_float(dtype))
        return holds_integer(dtype, value);
    /* Any integer that a narrow float can hold, an f64 holds exactly. */
    int128 size = value < 0 ? -value : value;
    return magnitude_limit(dtype) > 64 ||
           (size >> 32 == 0 && nearest(dtype, (uint32_t)size) < lowest_nonfinite(dtype));
}

static anyn_status iota(void *out, int64_t first, uint64_t count, anyn_dtype dtype,
                        const anyn_options *options, enum manner manner)
{
    TRY(check_elements(count, dtype));
    if (count != 0 && !(is_in_range(dtype, first) && is_in_range(dtype, (int128)first + count - 1)))
        return FAIL(ANYN_OVERFLOW, "%" PRIu64 " integers from %" PRId64 " up do not all fit %s",
                    count, first,
                    dtype == ANYN_U64 || magnitude_limit(dtype) > 64 ? "both the type and int64_t"
                                                                     : anyn_dtype_name(dtype));
    struct map map = {MAP_IOTA, dtype, count, (uint64_t)first, {out}};
    return run(&map, options, manner);
}

anyn_status anyn_axpy(void *out, double a, const void *x, const void *y, uint64_t count,
                      anyn_dtype dtype, const anyn_options *options)
{
    return axpy(out, a, x, y, count, dtype, options, BLOCKING);
}

anyn_status anyn_axpy_async(void *out, double a, const void *x, const void *y, uint64_t count,
                            anyn_dtype dtype, const anyn_options *options)
{
    return axpy(out, a, x, y, count, dtype, options, ASYNCHRONOUS);
}

/* 1 * x is exact, so the fused result is the plain sum's. */
anyn_status anyn_add(void *out, const void *x, const void *y, uint64_t count, anyn_dtype dtype,
                     const anyn_options *options)
{
    return axpy(out, 1, x, y, count, dtype, options, BLOCKING);
}

anyn_status anyn_add_async(void *out, const void *x, const void *y, uint64_t count,
                           anyn_dtype dtype, const anyn_options *options)
{
    return axpy(out, 1, x, y, count, dtype, options, ASYNCHRONOUS);
}

anyn_status anyn_fill(void *out, const void *element, uint64_t count, anyn_dtype dtype,
                      const anyn_options *options)
{
    return fill(out, element, count, dtype, options, BLOCKING);
}

anyn_status anyn_fill_async(void *out, const void *element, uint64_t count, anyn_dtype dtype,
                            const anyn_options *options)
{
    return fill(out, element, count, dtype, options, ASYNCHRONOUS);
}

anyn_status anyn_iota(void *out, int64_t first, uint64_t count, anyn_dtype dtype,
                      const anyn_options *options)
{
    return iota(out, first, count, dtype, options, BLOCKING);
}

anyn_status anyn_iota_async(void *out, int64_t first, uint64_t count, anyn_dtype dtype,
                            const anyn_options *options)
{
    return iota(out, first, count, dtype, options, ASYNCHRONOUS);
}
