/* json-c, loaded when JSON is first read or written. */
#ifndef ANYN_FORMATS_LIBJSON_H
#define ANYN_FORMATS_LIBJSON_H

#include "formats/loader.h"

#include <json-c/json.h>

/* clang-format off */
#define FOR_EACH_JSON_CALL(X)                                                                      \
    X(json_tokener_new) X(json_tokener_set_flags) X(json_tokener_parse_ex) X(json_tokener_free)    \
    X(json_tokener_get_error) X(json_tokener_get_parse_end) X(json_tokener_error_desc)             \
    X(json_object_is_type) X(json_object_get_object) X(json_object_object_get)                     \
    X(json_object_object_length) X(json_object_array_length) X(json_object_array_get_idx)          \
    X(json_object_get_int64) X(json_object_get_string) X(json_object_put)                          \
    X(json_object_new_string_len) X(json_object_to_json_string_length)
/* clang-format on */

extern struct libjson {
    FOR_EACH_JSON_CALL(CALL_POINTER)
} libjson;

anyn_status libjson_load(void);

#endif
