/* The JSON forms that every report shares. To json-c, NULL is null, so these note a want of memory
 * as a shortage, after which nothing more is written. */
#ifndef ANYN_JOBS_SHARED_JSON_H
#define ANYN_JOBS_SHARED_JSON_H

#include "core/shared.h"
#include "formats/shape.h"

#include <json-c/json.h>
#include <stdio.h>

json_object *json_record(void);
json_object *json_list(void);
json_object *json_flag(bool value);

/* Exact however long. */
json_object *json_integer(int128 value);

/* Parses as a double to exactly `value`; or is the string "nan", "inf" or "-inf". */
json_object *json_float(double value);

json_object *json_element(anyn_value value, anyn_dtype dtype);

/* null for ANYN_NO_INDEX. */
json_object *json_index(uint64_t index);

/* null for NULL, and valid whatever bytes the text holds. */
json_object *json_text(const char *text);

json_object *json_shape(const struct shape *shape);

/* The object takes `value` over, and keeps `key` itself, which must be a literal. */
void json_set(json_object *object, const char *key, json_object *value);
void json_append(json_object *list, json_object *value);

/* Writes a document piece by piece, since json-c takes kilobytes to hold a report on one array.
 * Start from zeros and a stream. A key needs no escapes; it is NULL outside a record. */
struct json_writer {
    FILE *out;
    int depth;
    bool has_value; /* in the innermost record or list */
};
void json_open(struct json_writer *writer, const char *key, char bracket);
void json_close(struct json_writer *writer, char bracket);

/* Frees the value. */
void json_write(struct json_writer *writer, const char *key, json_object *value);

/* Writes a whole document, and frees it. */
void json_print(FILE *out, json_object *document);

#endif
