/* The JSON of a safetensors header, or of a checkpoint's index, read where it lies. A tree of it
 * can be 300 times as large as the text.
 *
 * A value is a pointer to its first character, in a text that has passed json_scan_check. */
#ifndef ANYN_FORMATS_JSON_SCAN_H
#define ANYN_FORMATS_JSON_SCAN_H

#include "formats/buffer.h"

#include <stdbool.h>

enum { MAX_JSON_BYTES = 100000000 }; /* safetensors' own limit on a header */

/* Checks that the text is one object. Messages call it `what`. */
anyn_status json_scan_check(const struct buffer *text, const char *what);

/* A walk through an object or a list. */
struct json_scan {
    char *rest;
    char *key, *value;
};

static inline struct json_scan json_scan_start(char *items)
{
    return (struct json_scan){items, NULL, NULL};
}

/* Moves to the first or next member or item, if there is one. */
bool json_scan_next(struct json_scan *scan);

/* Finds the value of each key, or NULL: all NULL if `object` is some other value. A key that comes
 * twice is an error. */
anyn_status json_scan_members(char *object, const char *const *keys, int count, char **values);

/* Whether a string stands for the text. */
bool json_scan_equals(const char *string, const char *text);

/* Decodes a string where it lies, after which no walk may cross it. Gives NULL for any other value,
 * or for none. */
char *json_scan_string(char *value);

/* Whether the value is a whole number from 0 to 2^63 - 2. */
bool json_scan_count(const char *value, uint64_t *count);

#endif
