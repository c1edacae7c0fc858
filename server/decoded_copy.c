#include "server/decoded_copy.h"

#include "core/dtype.h"
#include "formats/format.h"

struct cursor {
    const char *at;
    size_t left;
    uint64_t room; /* for held arrays, which between them cannot be larger than the copy */
};

static enum refusal nonsense(void)
{
    return FAIL(DECODER_FAILED, "its decoder gave an answer that makes no sense");
}

/* NULL if there are too few bytes. */
static const char *take(struct cursor *cursor, size_t bytes)
{
    if (bytes > cursor->left)
        return NULL;
    cursor->left -= bytes;
    cursor->at += bytes;
    return cursor->at - bytes;
}

static enum refusal take_record(struct cursor *cursor, struct array_record *record,
                                struct shape *shape, const char *texts[TEXTS])
{
    const char *bytes = take(cursor, sizeof *record);
    if (!bytes)
        return nonsense();
    memcpy(record, bytes, sizeof *record);
    bytes = record->axes <= MAX_AXES ? take(cursor, record->axes * sizeof(uint64_t)) : NULL;
    if (!bytes)
        return nonsense();
    shape->axes = (int)record->axes;
    memcpy(shape->extents, bytes, record->axes * sizeof(uint64_t));
    for (int i = 0; i < TEXTS; i++) {
        size_t length = record->text_bytes[i];
        texts[i] = length != 0 ? take(cursor, length) : NULL;
        if (length != 0 && (!texts[i] || texts[i][length - 1] != '\0'))
            return nonsense();
    }
    return ACCEPTED;
}

/* All that the jobs take for granted about an array. */
static bool is_sound(const struct array *array, uint64_t source_bytes)
{
    const struct shape *shape = &array->shape;
    uint64_t count;
    if (!is_dtype(array->dtype) || array->offset > source_bytes ||
        array->count > (source_bytes - array->offset) / size_of(array->dtype))
        return false;
    if (array->not_numbers)
        return array->dtype == ANYN_U8 && !array->is_image && !array->is_complex;
    if (shape_count(shape, size_of(array->dtype), &count) != ANYN_OK || count != array->count)
        return false;
    if (array->is_image)
        return shape->axes == 3 && count != 0 && !array->is_complex && !array->fortran_order;
    return !array->is_complex || (shape->axes != 0 && shape->extents[shape->axes - 1] == 2 &&
                                  (array->dtype == ANYN_F32 || array->dtype == ANYN_F64));
}

static enum refusal hold(struct array *array, struct cursor *cursor)
{
    if (array_bytes(array) > cursor->room)
        return nonsense();
    cursor->room -= array_bytes(array);
    struct buffer elements = {0};
    anyn_status status = source_load(array->source, array->offset, array_bytes(array), &elements);
    array->held = elements.data;
    array->source = NULL;
    array->offset = 0;
    return refuse_as(NO_ROOM, status);
}

static enum refusal add_array(struct decoded_copy *copy, struct array_file *file,
                              const struct reading *reading, struct cursor *cursor)
{
    struct array_record record;
    struct shape shape = {0};
    const char *texts[TEXTS];
    struct array *array;
    ADMIT(take_record(cursor, &record, &shape, texts));
    if (!texts[NAME_TEXT] && file->array_count != 0)
        return nonsense();
    ADMIT(refusal_for(array_file_add(file, texts[NAME_TEXT], &array)));
    if (!reading_wants(reading, array->name))
        return ACCEPTED;

    array->dtype = record.dtype;
    array->shape = shape;
    array->count = record.count;
    array->big_endian = record.big_endian != 0;
    array->fortran_order = record.fortran_order != 0;
    array->is_complex = record.is_complex != 0;
    array->is_image = record.is_image != 0;
    array->is_cmyk = record.is_cmyk != 0;
    array->white = record.white;
    array->orientation = record.orientation;
    array->not_numbers = texts[CONTENT_TEXT];
    array->source = record.home == IN_UPLOAD ? &file->source : &copy->file;
    array->offset = record.offset;
    if (texts[DETAIL_TEXT] && !(array->detail = strdup(texts[DETAIL_TEXT])))
        return refusal_for(out_of_memory());
    if (!is_sound(array, array->source->size))
        return nonsense();
    return record.home == HELD ? hold(array, cursor) : ACCEPTED;
}

static enum refusal read_outcome(struct source *copy, struct decoder_outcome *outcome)
{
    size_t got;
    if (source_read(copy, OUTCOME_OFFSET, outcome, sizeof *outcome, &got) != ANYN_OK ||
        got != sizeof *outcome)
        return nonsense();
    outcome->message[sizeof outcome->message - 1] = '\0';
    for (int i = 0; i < OMISSIONS; i++)
        outcome->omissions[i].first_text[sizeof outcome->omissions[i].first_text - 1] = '\0';
    if (outcome->status == ANYN_OVERFLOW)
        return DECODED_LIMIT;
    if (outcome->status != ANYN_OK)
        return FAIL(BAD_INPUT, "%s", outcome->message);
    return outcome->first_record <= copy->size ? ACCEPTED : nonsense();
}

enum refusal decoded_copy_list(struct decoded_copy *copy, struct array_file *file,
                               const struct reading *reading)
{
    struct decoder_outcome outcome;
    ADMIT(read_outcome(&copy->file, &outcome));
    ADMIT(refuse_as(NO_ROOM, source_load(&copy->file, outcome.first_record,
                                         copy->file.size - outcome.first_record, &copy->records)));
    file->is_listed_elsewhere = true;
    file->header_line = outcome.header_line;
    memcpy(file->omissions, outcome.omissions, sizeof file->omissions);
    struct cursor cursor = {copy->records.data, copy->records.size, copy->file.size};
    if (outcome.arrays > cursor.left / sizeof(struct array_record))
        return nonsense();
    ADMIT(refusal_for(array_file_reserve(file, outcome.arrays)));
    for (uint64_t i = 0; i < outcome.arrays; i++)
        ADMIT(add_array(copy, file, reading, &cursor));
    return ACCEPTED;
}

enum refusal decoded_copy_make(struct decoded_copy *copy, struct array_file *file,
                               const struct decoder_order *order, const struct listener *listener)
{
    ADMIT(refuse_as(NO_ROOM, source_open_temporary(&copy->file, 0)));
    copy->is_open = true;
    ADMIT(refuse_as(NO_ROOM, source_write(&copy->file, 0, order, sizeof *order)));
    ADMIT(decoder_run(&file->source, &copy->file, &order->reading.arrays, listener));
    return decoded_copy_list(copy, file, &order->reading);
}

void decoded_copy_free(struct decoded_copy *copy)
{
    if (copy->is_open)
        source_close(&copy->file);
    free(copy->records.data);
    *copy = (struct decoded_copy){0};
}
