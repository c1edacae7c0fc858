#include "formats/array.h"

#include "core/dtype.h"
#include "formats/blame.h"

#include <inttypes.h>

typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef uint64_t u64x2 __attribute__((vector_size(16)));

/* Reverses the elements in up to 16 bytes by swapping ever larger halves. Baseline x86-64 has no
 * byte shuffle, so a loop over __builtin_bswap would stay scalar. */
static inline void reverse_vector(char *data, size_t bytes, size_t size)
{
    u16x8 lanes = {0};
    memcpy(&lanes, data, bytes);
    lanes = lanes << 8 | lanes >> 8;
    if (size >= 4)
        lanes = (u16x8)((u32x4)lanes << 16 | (u32x4)lanes >> 16);
    if (size == 8)
        lanes = (u16x8)((u64x2)lanes << 32 | (u64x2)lanes >> 32);
    memcpy(data, &lanes, bytes);
}

static void reverse_elements(char *data, size_t bytes, size_t size)
{
    size_t tail = bytes % sizeof(u16x8);
#pragma GCC unroll 4
    for (size_t at = 0; at < bytes - tail; at += sizeof(u16x8))
        reverse_vector(data + at, sizeof(u16x8), size);
    reverse_vector(data + bytes - tail, tail, size);
}

uint64_t array_bytes(const struct array *array)
{
    return array->count == UNKNOWN_SIZE ? UNKNOWN_SIZE : array->count * size_of(array->dtype);
}

anyn_status array_read(const struct array *array, uint64_t first, size_t count, void *buffer,
                       size_t *got)
{
    struct source *source = array->source;
    size_t size = size_of(array->dtype);
    size_t bytes = count * size;
    if (source)
        TRY(blame(source->part,
                  source_read(source, array->offset + first * size, buffer, bytes, &bytes)));
    else
        memcpy(buffer, array->held + first * size, bytes);
    *got = bytes / size;
    if (array->big_endian && size > 1)
        reverse_elements(buffer, *got * size, size);
    return ANYN_OK;
}

static anyn_status take_the_rest(struct array *array, uint64_t bytes)
{
    int size = size_of(array->dtype);
    if (bytes % size != 0)
        return FAIL(ANYN_INVALID,
                    "%" PRIu64 " bytes of data are not a multiple of %s's %d: "
                    "check --dtype and --offset",
                    bytes, anyn_dtype_name(array->dtype), size);
    array->count = bytes / size;
    if (!array->not_numbers)
        array->shape = (struct shape){1, {array->count}};
    return ANYN_OK;
}

anyn_status array_check_ends_at(struct array *array, uint64_t size)
{
    if (size < array->offset)
        return FAIL(ANYN_INVALID, "ends after %" PRIu64 " bytes, before its data at byte %" PRIu64,
                    size, array->offset);

    uint64_t held = size - array->offset;
    uint64_t needed = array_bytes(array);
    const char *type = array->not_numbers ? "its shape" : anyn_dtype_name(array->dtype);
    if (array->count == UNKNOWN_SIZE)
        return take_the_rest(array, held);
    if (held < needed)
        return FAIL(ANYN_INVALID,
                    "cut short: it has %" PRIu64 " of the %" PRIu64 " bytes that %s %s needs", held,
                    needed, type, shape_text(&array->shape).text);
    if (held > needed)
        return FAIL(ANYN_INVALID, "has more data after the %" PRIu64 " bytes that %s %s needs",
                    needed, type, shape_text(&array->shape).text);
    return ANYN_OK;
}

anyn_status array_check_fills(struct array *array)
{
    TRY(source_look_for_end(array->source, array->offset + min_u64(array_bytes(array), INT64_MAX)));
    return array_check_ends_at(array, array->source->size);
}

struct array_content array_content(const struct array *array)
{
    enum { LONGEST_DETAIL = 60 };
    struct array_content out;
    if (array->detail)
        snprintf(out.text, sizeof out.text, "%s (%.*s%s)", array->not_numbers, LONGEST_DETAIL,
                 array->detail, strlen(array->detail) > LONGEST_DETAIL ? "..." : "");
    else
        snprintf(out.text, sizeof out.text, "%s", array->not_numbers);
    return out;
}

void array_free(struct array *array)
{
    free(array->name);
    free(array->detail);
    free(array->held);
}
