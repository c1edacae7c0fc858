/* NumPy's npy: a signature, a version, the header's length, the header, and then the elements. */
#include "formats/npy.h"

#include "core/dtype.h"
#include "formats/format.h"
#include "formats/npy_header.h"

#include <inttypes.h>
#include <stdlib.h>

static const char signature[] = "\x93NUMPY";

enum {
    VERSION_AT = sizeof signature - 1,
    LENGTH_AT = VERSION_AT + 2,
    MAX_HEADER_BYTES = 1 << 20 /* a hundred times what NumPy itself loads by default */
};

/* A descr without its byte order. */
static const struct {
    const char *code;
    anyn_dtype dtype;
} number_types[] = {
    {"b1", ANYN_BOOL}, {"u1", ANYN_U8},  {"u2", ANYN_U16}, {"u4", ANYN_U32},  {"u8", ANYN_U64},
    {"i1", ANYN_I8},   {"i2", ANYN_I16}, {"i4", ANYN_I32}, {"i8", ANYN_I64},  {"f2", ANYN_F16},
    {"f4", ANYN_F32},  {"f8", ANYN_F64}, {"c8", ANYN_F32}, {"c16", ANYN_F64},
};

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)reading;
    return source_starts_with(source, signature, VERSION_AT);
}

static anyn_status cut_short(const struct source *source)
{
    return FAIL(ANYN_INVALID, "cut short: it ends after %" PRIu64 " bytes, in its npy header",
                source->size);
}

static anyn_status read_part(struct source *source, uint64_t offset, void *buffer, size_t bytes)
{
    size_t got;
    TRY(source_read(source, offset, buffer, bytes, &got));
    return got < bytes ? cut_short(source) : ANYN_OK;
}

static anyn_status read_header(struct source *source, struct buffer *text, uint64_t *end)
{
    uint8_t version[2];
    TRY(read_part(source, VERSION_AT, version, sizeof version));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return FAIL(ANYN_INVALID, "is npy version %u.%u; anyn reads 1.0, 2.0 and 3.0", version[0],
                    version[1]);

    uint32_t length = 0;
    size_t length_bytes = version[0] == 1 ? 2 : 4;
    TRY(read_part(source, LENGTH_AT, &length, length_bytes));
    if (length > MAX_HEADER_BYTES)
        return FAIL(ANYN_INVALID, "its npy header claims %u bytes, past the limit of %d", length,
                    MAX_HEADER_BYTES);
    *end = LENGTH_AT + length_bytes + length;
    TRY(source_load(source, *end - length, length, text));
    return text->size < length ? cut_short(source) : ANYN_OK;
}

/* NumPy has no bf16 or fp8, so it saves them as 'V2', 'V1' or 'f1', which give only the size. */
static anyn_status take_type_from_user(struct array *array, const char *code, anyn_dtype given)
{
    if (!given || size_of(given) != code[1] - '0' || (code[0] == 'f' && !is_float(given)))
        return FAIL(ANYN_INVALID, "its header gives the type only as '%s': name it with --dtype %s",
                    code, code[1] == '2' ? "bf16" : "f8_e4m3 or --dtype f8_e5m2");
    array->dtype = given;
    return ANYN_OK;
}

static const char *other_content(char kind)
{
    switch (kind) {
    case 'S':
    case 'U': return "strings";
    case 'M': return "dates";
    case 'm': return "time spans";
    case 'O': return "pickled Python objects, which are never loaded";
    case 'V': return "opaque bytes";
    default: return NULL;
    }
}

static anyn_status read_type(struct array *array, const char *descr, const struct reading *reading)
{
    const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
    array->big_endian = descr[0] == '>' || (descr[0] == '|' && reading->endian == ORDER_BIG);
    for (size_t i = 0; i < sizeof number_types / sizeof *number_types; i++) {
        if (strcmp(code, number_types[i].code) == 0) {
            array->dtype = number_types[i].dtype;
            array->is_complex = code[0] == 'c';
            return ANYN_OK;
        }
    }
    if (strcmp(code, "V2") == 0 || strcmp(code, "V1") == 0 || strcmp(code, "f1") == 0)
        return take_type_from_user(array, code, reading->dtype);
    array->not_numbers = other_content(code[0]);
    if (!array->not_numbers)
        return FAIL(ANYN_INVALID, "holds the type '%s', which anyn does not have", descr);
    return ANYN_OK;
}

static anyn_status describe_as_bytes(struct array *array, const struct npy_header *header)
{
    uint64_t items;
    int64_t bytes;
    TRY(shape_count(&array->shape, 1, &items));
    if (__builtin_mul_overflow(items, header->item_bytes, &bytes))
        return FAIL(ANYN_INVALID, "its npy header claims 2^63 bytes or more");
    array->dtype = ANYN_U8;
    array->count = header->is_pickled ? UNKNOWN_SIZE : (uint64_t)bytes;
    array->detail = strndup(header->descr_literal, header->descr_literal_bytes);
    return array->detail ? ANYN_OK : out_of_memory();
}

static anyn_status interpret(struct array *array, const struct buffer *text,
                             const struct reading *reading)
{
    struct npy_header header;
    TRY(npy_header_parse(&header, text->data, text->size));
    array->fortran_order = header.fortran_order;
    array->shape = header.shape;
    if (header.has_records)
        array->not_numbers = "records";
    else
        TRY(read_type(array, header.descr, reading));

    if (array->not_numbers)
        return describe_as_bytes(array, &header);
    if (array->is_complex)
        TRY(shape_append(&array->shape, 2));
    return shape_count(&array->shape, size_of(array->dtype), &array->count);
}

anyn_status npy_describe(struct array *array, const struct reading *reading)
{
    struct buffer text = {0};
    anyn_status status = read_header(array->source, &text, &array->offset);
    if (status == ANYN_OK)
        status = interpret(array, &text, reading);
    free(text.data);
    return status;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    struct array *array;
    TRY(array_file_add(file, NULL, &array));
    array->source = &file->source;
    return npy_describe(array, reading);
}

const struct format npy_format = {
    .recognises = recognises, .list_arrays = list_arrays, .check_size = check_only_array_fills};
