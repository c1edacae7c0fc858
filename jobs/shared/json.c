#include "jobs/shared/json.h"

#include "formats/libjson.h"
#include "jobs/shared/lines.h"
#include "jobs/shared/names.h"
#include "jobs/shared/shortage.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { INDENT = 2 };

/* ---- Text ---------------------------------------------------------------------------------- */

static void flush(struct json *json)
{
    fwrite(json->text, 1, json->held, json->out);
    json->held = 0;
}

/* Returns the place for a few more bytes. */
static inline char *room_for(struct json *json, size_t bytes)
{
    if (json->held + bytes > sizeof json->text)
        flush(json);
    return json->text + json->held;
}

static inline void put(struct json *json, const char *piece)
{
    size_t bytes = strlen(piece);
    memcpy(room_for(json, bytes), piece, bytes);
    json->held += bytes;
}

static inline void put_byte(struct json *json, char byte)
{
    *room_for(json, 1) = byte;
    json->held++;
}

static void start_line(struct json *json, int depth)
{
    enum { LONGEST = 1 + JSON_DEEPEST * INDENT }; /* a fixed length needs no call */
    *(char *)memset(room_for(json, LONGEST), ' ', LONGEST) = '\n';
    json->held += 1 + depth * INDENT;
}

static void start_value(struct json *json, const char *key)
{
    if (json->has_value)
        put_byte(json, ',');
    json->has_value = true;
    start_line(json, json->depth);
    if (key) {
        put_byte(json, '"');
        put(json, key);
        put(json, "\": ");
    }
}

/* ---- Values -------------------------------------------------------------------------------- */

/* Of valid UTF-8, and without its quotes. */
static void put_escaped(struct json *json, const char *text, size_t bytes)
{
    if (shortage_noted())
        return;
    errno = 0; /* json-c drops the text that it has no room for, and gives no other sign */
    json_object *string = libjson.json_object_new_string_len(text, (int)bytes);
    const char *quoted =
        libjson.json_object_to_json_string_length(string, JSON_C_TO_STRING_NOSLASHESCAPE, &bytes);
    bool is_whole = string && quoted && errno != ENOMEM;
    shortage_note(is_whole);
    for (size_t i = 1; is_whole && i + 1 < bytes; i++)
        put_byte(json, quoted[i]);
    libjson.json_object_put(string);
}

/* json-c escapes only what JSON must, but a report may be shown on a terminal. */
static void put_unprintable(struct json *json, int32_t code)
{
    char escape[sizeof "\\uffff"];
    snprintf(escape, sizeof escape, "\\u%04x", (uint16_t)code);
    put(json, code == NOT_UTF8 ? "\xef\xbf\xbd" /* the replacement character */ : escape);
}

static void put_string(struct json *json, const char *text)
{
    const char *start = text;
    put_byte(json, '"');
    for (struct character next; *text; text += next.bytes) {
        next = first_character(text);
        if ((unsigned char)*text < 0x7f || is_printable(next.code))
            continue;
        put_escaped(json, start, text - start);
        put_unprintable(json, next.code);
        start = text + next.bytes;
    }
    put_escaped(json, start, text - start);
    put_byte(json, '"');
}

static void put_float(struct json *json, double value)
{
    struct digits digits = float_digits(value, ANYN_F64);
    if (!isfinite(value)) {
        put_string(json, digits.text);
        return;
    }
    put(json, digits.text);
    /* Many parsers would read "-0" as an integer, and lose its sign. */
    if (!strchr(digits.text, '.') && !strchr(digits.text, 'e'))
        put(json, ".0");
}

static void put_shape(struct json *json, const struct shape *shape)
{
    put_byte(json, '[');
    for (int axis = 0; axis < shape->axes; axis++) {
        if (axis != 0)
            put(json, ", ");
        put(json, integer_digits(shape->extents[axis]).text);
    }
    put_byte(json, ']');
}

void json_set(struct json *json, const char *key, struct json_value value)
{
    start_value(json, key);
    switch (value.kind) {
    case JSON_NULL: put(json, "null"); break;
    case JSON_FLAG: put(json, value.integer ? "true" : "false"); break;
    case JSON_INTEGER: put(json, integer_digits(value.integer).text); break;
    case JSON_FLOAT: put_float(json, value.real); break;
    case JSON_TEXT: put_string(json, value.text); break;
    case JSON_SHAPE: put_shape(json, value.shape); break;
    }
}

bool json_has(struct json *json, const char *key, bool exists)
{
    if (!exists)
        json_set(json, key, json_null());
    return exists;
}

void json_splice(struct json *json, const char *record)
{
    const char *end = strrchr(record, '}') - strlen("\n");
    start_value(json, NULL);
    for (const char *at = strchr(record, '"'); at < end; at++) {
        if (*at == '\n')
            start_line(json, json->depth - 1);
        else
            put_byte(json, *at);
    }
}

/* ---- Records and lists --------------------------------------------------------------------- */

static void open_with(struct json *json, const char brackets[2])
{
    put_byte(json, brackets[0]);
    json->closers[json->depth++] = brackets[1];
    json->has_value = false;
}

void json_open_record(struct json *json, const char *key)
{
    start_value(json, key);
    open_with(json, "{}");
}

void json_open_list(struct json *json, const char *key)
{
    start_value(json, key);
    open_with(json, "[]");
}

void json_close(struct json *json)
{
    json->depth--;
    if (json->has_value)
        start_line(json, json->depth);
    put_byte(json, json->closers[json->depth]);
    json->has_value = true;
}

struct entries {
    json_appender *append;
    const void *context;
    uint64_t first;
    int depth;
};

static void write_entry(FILE *out, const void *context, uint64_t line)
{
    const struct entries *entries = context;
    struct json json;
    json.out = out;
    json.depth = entries->depth;
    json.has_value = true;
    json.held = 0;
    entries->append(&json, entries->context, entries->first + line);
    flush(&json);
}

void json_append_each(struct json *json, uint64_t count, json_appender *append, const void *context)
{
    uint64_t done = 0;
    while (done < count && !json->has_value) /* only the first has no comma */
        append(json, context, done++);
    flush(json);
    if (!shortage_noted())
        write_lines(json->out, count - done, write_entry,
                    &(struct entries){append, context, done, json->depth});
}

void json_start(struct json *json, FILE *out)
{
    shortage_note(libjson_load() == ANYN_OK);
    json->out = out;
    json->depth = 0;
    json->held = 0;
    open_with(json, "{}");
}

void json_finish(struct json *json)
{
    while (json->depth != 0)
        json_close(json);
    put_byte(json, '\n');
    flush(json);
}
