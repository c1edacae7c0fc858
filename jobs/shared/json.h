/* Writes a report as JSON, in order and in fixed memory:
 *
 *     struct json json;
 *     json_start(&json, out);
 *     json_set(&json, "count", json_integer(count));
 *     json_finish(&json);
 *
 * A failure to write shows in the stream, and any other as a shortage. So a front calls
 * libjson_load before its job, to have the right message. */
#ifndef ANYN_JOBS_SHARED_JSON_H
#define ANYN_JOBS_SHARED_JSON_H

#include "formats/shape.h"
#include "jobs/shared/digits.h"

#include <stdio.h>

/* ---- Values -------------------------------------------------------------------------------- */

/* It borrows its text or shape. */
struct json_value {
    enum { JSON_NULL, JSON_FLAG, JSON_INTEGER, JSON_FLOAT, JSON_TEXT, JSON_SHAPE } kind;
    union {
        int128 integer;
        double real;
        const char *text;
        const struct shape *shape;
    };
};

static inline struct json_value json_null(void)
{
    return (struct json_value){.kind = JSON_NULL};
}

static inline struct json_value json_if(bool exists, struct json_value value)
{
    return exists ? value : json_null();
}

static inline struct json_value json_flag(bool value)
{
    return (struct json_value){JSON_FLAG, .integer = value};
}

/* Exact however long. */
static inline struct json_value json_integer(int128 value)
{
    return (struct json_value){JSON_INTEGER, .integer = value};
}

static inline struct json_value json_index(uint64_t index)
{
    return json_if(index != ANYN_NO_INDEX, json_integer(index));
}

/* Parses as a double to exactly `value`; or is the string "nan", "inf" or "-inf". */
static inline struct json_value json_float(double value)
{
    return (struct json_value){JSON_FLOAT, .real = value};
}

static inline struct json_value json_element(anyn_value value, anyn_dtype dtype)
{
    return is_float(dtype) ? json_float(value.f) : json_integer(integer_value(value, dtype));
}

/* null for NULL, and valid whatever bytes the text holds. */
static inline struct json_value json_text(const char *text)
{
    return json_if(text, (struct json_value){JSON_TEXT, .text = text});
}

static inline struct json_value json_shape(const struct shape *shape)
{
    return (struct json_value){JSON_SHAPE, .shape = shape};
}

/* ---- A document ---------------------------------------------------------------------------- */

enum { JSON_DEEPEST = 16 };

struct json {
    FILE *out;
    int depth;
    char closers[JSON_DEEPEST]; /* of the records and lists that are open */
    bool has_value;             /* in the innermost of them */
    size_t held;
    char text[8192]; /* a call of stdio for each piece would take most of the time */
};

/* A document is a record. Finishing closes whatever is open. */
void json_start(struct json *json, FILE *out);
void json_finish(struct json *json);

/* A key needs no escapes. In a list it is NULL. */
void json_set(struct json *json, const char *key, struct json_value value);
void json_open_record(struct json *json, const char *key);
void json_open_list(struct json *json, const char *key);
void json_close(struct json *json);

static inline void json_append(struct json *json, struct json_value value)
{
    json_set(json, NULL, value);
}

/* For what is not a plain value, and may not exist: sets null unless it does. Returns `exists`. */
bool json_has(struct json *json, const char *key, bool exists);

/* Adds to the open list what `append` does for each number below `count`, which may be nothing. It
 * is called as a line_writer is. */
typedef void json_appender(struct json *json, const void *context, uint64_t number);
void json_append_each(struct json *json, uint64_t count, json_appender *append,
                      const void *context);

/* Adds the members of a record that is already JSON, with each of its braces on a line alone. */
void json_splice(struct json *json, const char *record);

#endif
