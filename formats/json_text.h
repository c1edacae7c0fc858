/* The JSON of a safetensors header, or of a checkpoint's index. */
#ifndef ANYN_FORMATS_JSON_TEXT_H
#define ANYN_FORMATS_JSON_TEXT_H

#include "formats/buffer.h"
#include "formats/libjson.h"

enum { MAX_JSON_BYTES = 100000000 }; /* safetensors' own limit on a header */

/* Parses an object, to be released with json_release. No object within it may have more than
 * `most_members`, which stands for the limit on arrays. Messages call the text `what`. */
anyn_status json_parse_object(const struct buffer *text, uint64_t most_members, const char *what,
                              json_object **object);

/* The same for an object with many members, which it hands over as several small objects. That
 * is quicker and takes little memory, but spoils the text. */
typedef anyn_status json_taker(void *context, const json_object *part);
anyn_status json_parse_in_parts(struct buffer *text, uint64_t most_members, const char *what,
                                json_taker *take, void *context);

static inline void json_release(json_object *object)
{
    if (object)
        libjson.json_object_put(object);
}

/* The member with this key and type, or NULL. */
static inline json_object *json_member(const json_object *object, const char *key, json_type type)
{
    json_object *member = libjson.json_object_object_get(object, key);
    return libjson.json_object_is_type(member, type) ? member : NULL;
}

/* Of an object, in order. */
static inline struct lh_entry *json_first_member(const json_object *object)
{
    return libjson.json_object_get_object(object)->head;
}

#endif
