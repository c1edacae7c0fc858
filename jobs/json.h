/* The JSON forms that every report shares. To json-c, NULL is null. */
#ifndef ANYN_JOBS_JSON_H
#define ANYN_JOBS_JSON_H

#include "core/shared.h"
#include "formats/shape.h"

#include <json-c/json.h>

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

#endif
