/* The JSON of a safetensors header, or of a checkpoint's index. */
#ifndef ANYN_FORMATS_JSON_TEXT_H
#define ANYN_FORMATS_JSON_TEXT_H

#include "formats/buffer.h"

#include <json-c/json.h>

enum { MAX_JSON_BYTES = 100000000 }; /* safetensors' own limit on a header */

/* Parses an object, to be released with json_object_put. Messages call the text `what`. */
anyn_status parse_json_object(const struct buffer *text, const char *what, json_object **object);

#endif
