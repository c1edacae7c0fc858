#include "formats/json_text.h"

#include "core/shared.h"
#include "formats/format.h"

/* The most that json-c takes for each.  */
enum { OBJECT_BYTES = 920, LIST_BYTES = 500, MEMBER_BYTES = 220, VALUE_BYTES = 120 };
#define MOST_TREE_BYTES (UINT64_C(4) << 30)

/* What must be known of a text before its tree is built. */
struct census {
    size_t bytes;
    uint64_t most_members, tree_bytes;
    bool has_nul;
};

/* Returns the place of the closing quote, or else of the text's last character. */
static const char *pass_string(struct census *census, const char *at)
{
    for (char quote = *at++; *at != quote; at++) {
        if (!*at)
            return at - 1;
        if (*at == '\\' && at[1])
            census->has_nul |= strncmp(++at, "u0000", 5) == 0;
    }
    return at;
}

/* Of an object's text, up to the first comma between its own members that is past `least` bytes. */
static struct census take_census(const char *text, size_t least)
{
    struct census census = {0};
    uint32_t members[JSON_TOKENER_DEFAULT_DEPTH] = {0}; /* json-c refuses what is deeper */
    unsigned depth = 0;
    const char *at = text;
    for (; *at && !(*at == ',' && depth == 1 && (size_t)(at - text) > least); at++) {
        switch (*at) {
        case '"':
        case '\'': at = pass_string(&census, at); break;
        case '{':
        case '[':
            members[++depth % JSON_TOKENER_DEFAULT_DEPTH] = 0;
            census.tree_bytes += *at == '{' ? OBJECT_BYTES : LIST_BYTES;
            break;
        case '}':
        case ']': least = --depth == 0 ? SIZE_MAX : least; break;
        case ':':
            census.most_members =
                max_u64(census.most_members, ++members[depth % JSON_TOKENER_DEFAULT_DEPTH]);
            census.tree_bytes += MEMBER_BYTES;
            break;
        case ',': census.tree_bytes += VALUE_BYTES; break;
        default: break;
        }
    }
    census.bytes = at - text;
    census.tree_bytes += 4 * census.bytes; /* a string is copied as it is read */
    return census;
}

static anyn_status check_text(const struct buffer *text, struct census census,
                              uint64_t most_members, const char *what)
{
    if (census.bytes != text->size) /* json-c would take it for the end */
        return FAIL(ANYN_INVALID, "%s is not valid JSON: it has a NUL byte", what);
    /* json-c would cut a name short there, and so confuse it with another. */
    if (census.has_nul)
        return FAIL(ANYN_INVALID, "%s has a NUL character in a name or text", what);
    if (census.most_members > most_members)
        return FAIL(ANYN_INVALID, "%s lists more than the limit of %d arrays", what,
                    MAX_FILE_ARRAYS);
    return libjson_load();
}

/* The tree can be 300 times as large as the text. */
static anyn_status check_room(struct census census, const char *what)
{
    if (census.tree_bytes > MOST_TREE_BYTES)
        return FAIL(ANYN_INVALID, "%s has too many values: the limit is 4 GiB once parsed", what);
    /* Before version 0.17, json-c may crash if memory runs out while it parses. */
    void *volatile room = malloc(max_u64(census.tree_bytes, 1));
    if (!room)
        return out_of_memory();
    free(room);
    return ANYN_OK;
}

/* The bytes of the census, from `start`, and the one that ends them. */
static anyn_status parse(const struct buffer *text, size_t start, struct census census,
                         const char *what, json_object **object)
{
    TRY(check_room(census, what));
    json_tokener *tokener = libjson.json_tokener_new();
    if (!tokener)
        return out_of_memory();
    libjson.json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *object = libjson.json_tokener_parse_ex(tokener, text->data + start, (int)census.bytes + 1);
    enum json_tokener_error error = libjson.json_tokener_get_error(tokener);
    size_t end = start + libjson.json_tokener_get_parse_end(tokener);
    libjson.json_tokener_free(tokener);
    if (error != json_tokener_success)
        return FAIL(ANYN_INVALID, "%s is not valid JSON: %s at byte %zu", what,
                    libjson.json_tokener_error_desc(error), end);
    if (!libjson.json_object_is_type(*object, json_type_object))
        return FAIL(ANYN_INVALID, "%s is not a JSON object", what);
    if (census.bytes != text->size && census.most_members == 0)
        return FAIL(ANYN_INVALID, "%s is not valid JSON: a stray comma near byte %zu", what, end);
    return ANYN_OK;
}

anyn_status json_parse_object(const struct buffer *text, uint64_t most_members, const char *what,
                              json_object **object)
{
    struct census census = take_census(text->data, SIZE_MAX);
    TRY(check_text(text, census, most_members, what));
    return parse(text, 0, census, what, object);
}

/* The comma between two parts serves as the closing brace of one, and then opens the other. */
anyn_status json_parse_in_parts(struct buffer *text, uint64_t most_members, const char *what,
                                json_taker *take, void *context)
{
    enum { PART_BYTES = 2048 }; /* whose tree stays in the cache */
    TRY(check_text(text, take_census(text->data, SIZE_MAX), most_members, what));
    for (size_t start = 0;; text->data[start] = '{') {
        struct census census = take_census(text->data + start, PART_BYTES);
        size_t end = start + census.bytes;
        json_object *part = NULL;
        text->data[end] = end < text->size ? '}' : '\0';
        anyn_status status = parse(text, start, census, what, &part);
        if (status == ANYN_OK)
            status = take(context, part);
        json_release(part);
        if (status != ANYN_OK || end == text->size)
            return status;
        start = end;
    }
}
