/* What a checkpoint, whose shards are safetensors files, shares with safetensors. */
#ifndef ANYN_FORMATS_SAFETENSORS_H
#define ANYN_FORMATS_SAFETENSORS_H

#include "formats/file.h"

#include <json-c/json.h>

enum { MAX_JSON_BYTES = 100000000 }; /* the format's own limit on a header */

/* Parses an object, to be released with json_object_put. Messages call the text `what`. */
anyn_status parse_json_object(const struct buffer *text, const char *what, json_object **object);

/* Adds the tensors in `source` to the file, and gives the size that the source should have. */
anyn_status safetensors_list(struct array_file *file, struct source *source, uint64_t *size);

anyn_status safetensors_check_size(struct source *source, uint64_t size);

#endif
