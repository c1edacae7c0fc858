/* safetensors: the header's length in 8 bytes, the header, and then the tensors with no gaps.
 *
 *     {"w": {"dtype": "F32", "shape": [7, 11], "data_offsets": [0, 308]}, "__metadata__": {}} */
#include "formats/safetensors.h"

#include "core/dtype.h"
#include "formats/blame.h"
#include "formats/format.h"
#include "formats/json_text.h"

#include <inttypes.h>
#include <strings.h>

enum { HEADER_AT = sizeof(uint64_t) };

static const char metadata_key[] = "__metadata__";

static uint64_t header_length(const struct source *source)
{
    uint64_t length;
    memcpy(&length, source->head, sizeof length);
    return length;
}

/* There is no signature, but JSON that starts at byte 8 of a file that is not text will serve. */
static bool recognises(const struct source *source, const struct reading *reading)
{
    const unsigned char *json = source->head + HEADER_AT;
    if (source->head_bytes < HEADER_AT + 2 || json[0] != '{')
        return false;
    /* Raw numbers begin so now and then, and are given the benefit of the doubt. */
    if (reading->dtype)
        return json[1] == '"' && header_length(source) <= MAX_JSON_BYTES;
    return !table_format.recognises(source, reading) && json[1] && strchr("\"} \t\r\n", json[1]);
}

static anyn_status read_counts(const json_object *tensor, const char *key, struct shape *counts)
{
    const json_object *list = json_member(tensor, key, json_type_array);
    if (!list)
        return FAIL(ANYN_INVALID, "has no list '%s'", key);
    for (size_t i = 0; i < libjson.json_object_array_length(list); i++) {
        const json_object *item = libjson.json_object_array_get_idx(list, i);
        int64_t count = libjson.json_object_get_int64(item); /* a larger one is the largest */
        if (!libjson.json_object_is_type(item, json_type_int) || count < 0 || count == INT64_MAX)
            return FAIL(ANYN_INVALID, "its '%s' holds something that is not a count", key);
        TRY(shape_append(counts, count));
    }
    return ANYN_OK;
}

/* The names are anyn's own, in capitals. */
static anyn_dtype dtype_named(const char *name)
{
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++)
        if (strcasecmp(name, anyn_dtype_name(dtype)) == 0)
            return dtype;
    return 0;
}

static anyn_status read_type(struct array *array, const char *name, uint64_t bytes)
{
    array->is_complex = strcmp(name, "C64") == 0;
    array->dtype = array->is_complex ? ANYN_F32 : dtype_named(name);
    if (!array->dtype) {
        array->not_numbers = "a type that anyn does not have";
        array->dtype = ANYN_U8;
        array->count = bytes;
        array->detail = strdup(name);
        return array->detail ? ANYN_OK : out_of_memory();
    }
    if (array->is_complex)
        TRY(shape_append(&array->shape, 2));
    TRY(shape_count(&array->shape, size_of(array->dtype), &array->count));
    return array_check_ends_at(array, array->offset + bytes);
}

static anyn_status describe_tensor(struct array *array, const json_object *tensor, uint64_t data_at)
{
    json_object *dtype = json_member(tensor, "dtype", json_type_string);
    if (!dtype)
        return FAIL(ANYN_INVALID, "has no 'dtype'");
    struct shape span = {0};
    TRY(read_counts(tensor, "shape", &array->shape));
    TRY(read_counts(tensor, "data_offsets", &span));
    if (span.axes != 2 || span.extents[0] > span.extents[1])
        return FAIL(ANYN_INVALID, "its 'data_offsets' are not a start and an end");
    array->offset = data_at + span.extents[0];
    return read_type(array, libjson.json_object_get_string(dtype),
                     span.extents[1] - span.extents[0]);
}

struct listing {
    struct array_file *file;
    struct source *source;
};

static anyn_status add_tensors(void *context, const json_object *header)
{
    struct array_file *file = ((struct listing *)context)->file;
    struct source *source = ((struct listing *)context)->source;
    for (struct lh_entry *tensor = json_first_member(header); tensor; tensor = tensor->next) {
        if (strcmp(lh_entry_k(tensor), metadata_key) == 0)
            continue;
        struct array *array;
        TRY(array_file_add(file, lh_entry_k(tensor), &array));
        array->source = source;
        TRY(blame(array->name,
                  describe_tensor(array, lh_entry_v(tensor), HEADER_AT + header_length(source))));
    }
    return ANYN_OK;
}

static anyn_status read_header(struct array_file *file, struct source *source, struct buffer *text)
{
    if (source->head_bytes <= HEADER_AT || source->head[HEADER_AT] != '{')
        return FAIL(ANYN_INVALID, "is not a safetensors file");
    uint64_t length = header_length(source);
    if (length > MAX_JSON_BYTES)
        return FAIL(ANYN_INVALID,
                    "its safetensors header claims %" PRIu64 " bytes, past the limit of %d", length,
                    MAX_JSON_BYTES);
    TRY(source_load(source, HEADER_AT, length, text));
    if (text->size < length)
        return FAIL(ANYN_INVALID,
                    "cut short: it ends after %" PRIu64 " bytes, in its safetensors header",
                    source->size);
    return json_parse_in_parts(text, MAX_FILE_ARRAYS + (strstr(text->data, metadata_key) != NULL),
                               "its safetensors header", add_tensors,
                               &(struct listing){file, source});
}

/* An empty tensor goes before the one that starts at the same byte. */
static int compare_places(const void *first, const void *second)
{
    const struct array *a = first;
    const struct array *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Sorts the tensors from `first` on, which must then follow one another from byte *end. */
static anyn_status lay_end_to_end(struct array_file *file, size_t first, uint64_t *end)
{
    bool is_sorted = true; /* as most writers leave them */
    for (size_t i = first + 1; i < file->array_count && is_sorted; i++)
        is_sorted = compare_places(&file->arrays[i - 1], &file->arrays[i]) < 0;
    if (!is_sorted)
        qsort(file->arrays + first, file->array_count - first, sizeof *file->arrays,
              compare_places);
    for (size_t i = first; i < file->array_count; i++) {
        const struct array *array = &file->arrays[i];
        if (array->offset != *end)
            return blame(array->name, FAIL(ANYN_INVALID, "its 'data_offsets' %s",
                                           array->offset < *end ? "overlap another tensor's"
                                                                : "leave a gap before it"));
        *end += array->count * size_of(array->dtype);
    }
    return ANYN_OK;
}

anyn_status safetensors_list(struct array_file *file, struct source *source, uint64_t *size)
{
    size_t first = file->array_count;
    struct buffer text = {0};
    anyn_status status = read_header(file, source, &text);
    free(text.data);
    TRY(status);
    *size = HEADER_AT + header_length(source);
    return lay_end_to_end(file, first, size);
}

anyn_status safetensors_check_size(struct source *source, uint64_t size)
{
    TRY(source_look_for_end(source, size));
    if (source->size < size)
        return FAIL(ANYN_INVALID,
                    "cut short: it has %" PRIu64 " of the %" PRIu64 " bytes that its header lists",
                    source->size, size);
    if (source->size > size)
        return FAIL(ANYN_INVALID, "has more data after the %" PRIu64 " bytes that its header lists",
                    size);
    return ANYN_OK;
}

/* The state is the size that the file should have. */
static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(array_file_make_state(file, sizeof(uint64_t)));
    return safetensors_list(file, &file->source, file->state);
}

static anyn_status check_size(struct array_file *file)
{
    return safetensors_check_size(&file->source, *(const uint64_t *)file->state);
}

const struct format safetensors_format = {
    .recognises = recognises, .list_arrays = list_arrays, .check_size = check_size};
