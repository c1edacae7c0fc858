#include "formats/json_scan.h"

#include <ctype.h>

enum { MAX_DEPTH = 32, UNIT_DIGITS = 4 };

static const char escapes[] = "\"\\/bfnrt";
static const char escaped[] = "\"\\/\b\f\n\r\t";

/* Each pass_ function moves over one piece of the grammar; or fails, and stops at the fault. */
struct cursor {
    char *at;
    const char *fault; /* if it is other than an unexpected character */
};

static bool pass_if(struct cursor *cursor, char wanted)
{
    bool is_there = *cursor->at == wanted;
    cursor->at += is_there;
    return is_there;
}

static void pass_spaces(struct cursor *cursor)
{
    while (*cursor->at == ' ' || *cursor->at == '\n' || *cursor->at == '\t' || *cursor->at == '\r')
        cursor->at++;
}

static bool pass_mark(struct cursor *cursor, char mark)
{
    pass_spaces(cursor);
    bool is_there = pass_if(cursor, mark);
    pass_spaces(cursor);
    return is_there;
}

static bool pass_word(struct cursor *cursor, const char *word)
{
    while (*word && pass_if(cursor, *word))
        word++;
    return !*word;
}

static bool pass_digits(struct cursor *cursor)
{
    const char *first = cursor->at;
    while (*cursor->at >= '0' && *cursor->at <= '9')
        cursor->at++;
    return cursor->at != first;
}

static bool pass_number(struct cursor *cursor)
{
    pass_if(cursor, '-');
    if (!pass_if(cursor, '0') && !pass_digits(cursor))
        return false;
    if (pass_if(cursor, '.') && !pass_digits(cursor))
        return false;
    if (!pass_if(cursor, 'e') && !pass_if(cursor, 'E'))
        return true;
    if (!pass_if(cursor, '+'))
        pass_if(cursor, '-');
    return pass_digits(cursor);
}

static bool pass_escape(struct cursor *cursor)
{
    if (!pass_if(cursor, 'u'))
        return *cursor->at && strchr(escapes, *cursor->at) && cursor->at++;
    /* It would cut a name short, and so confuse it with another. */
    if (strncmp(cursor->at, "0000", UNIT_DIGITS) == 0) {
        cursor->fault = "has a NUL character in a name or text";
        return false;
    }
    for (int i = 0; i < UNIT_DIGITS; i++, cursor->at++)
        if (!isxdigit((unsigned char)*cursor->at))
            return false;
    return true;
}

static bool pass_string(struct cursor *cursor)
{
    if (!pass_if(cursor, '"'))
        return false;
    for (;;) {
        char *at = cursor->at;
        while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        cursor->at = at;
        if (!pass_if(cursor, '\\'))
            return pass_if(cursor, '"');
        if (!pass_escape(cursor))
            return false;
    }
}

static bool pass_value(struct cursor *cursor, int depth);

/* An object or a list. */
static bool pass_items(struct cursor *cursor, int depth)
{
    if (depth == MAX_DEPTH) {
        cursor->fault = "is nested past the limit of 32 levels";
        return false;
    }
    bool has_keys = *cursor->at++ == '{';
    char closing = has_keys ? '}' : ']';
    pass_spaces(cursor);
    if (pass_if(cursor, closing))
        return true;
    do {
        if (has_keys && !(pass_string(cursor) && pass_mark(cursor, ':')))
            return false;
        if (!pass_value(cursor, depth + 1))
            return false;
    } while (pass_mark(cursor, ','));
    return pass_if(cursor, closing);
}

static bool pass_value(struct cursor *cursor, int depth)
{
    switch (*cursor->at) {
    case '{':
    case '[': return pass_items(cursor, depth);
    case '"': return pass_string(cursor);
    case 't': return pass_word(cursor, "true");
    case 'f': return pass_word(cursor, "false");
    case 'n': return pass_word(cursor, "null");
    default: return pass_number(cursor);
    }
}

anyn_status json_scan_check(const struct buffer *text, const char *what)
{
    struct cursor cursor = {text->data, NULL};
    bool is_object = *cursor.at == '{' && pass_items(&cursor, 0);
    if (is_object)
        pass_spaces(&cursor);
    size_t place = cursor.at - text->data;
    if (place == text->size)
        return is_object ? ANYN_OK
                         : FAIL(ANYN_INVALID, "%s is not valid JSON: it ends too soon", what);
    if (cursor.fault)
        return FAIL(ANYN_INVALID, "%s %s", what, cursor.fault);
    return FAIL(ANYN_INVALID, "%s is not valid JSON: unexpected %s at byte %zu", what,
                *cursor.at ? "character" : "NUL", place);
}

static inline char *end_of_string(char *inside)
{
    for (; *inside != '"'; inside++)
        if (__builtin_expect(*inside == '\\', 0)) /* a branch, so that loads need not wait */
            inside++;
    return inside + 1;
}

/* The same as pass_value, but far quicker, for a text that has been checked. */
static char *end_of_value(char *at)
{
    if (*at != '"' && *at != '{' && *at != '[') {
        while (*at > ' ' && *at != ',' && *at != '}' && *at != ']')
            at++;
        return at;
    }
    int depth = 0;
    do {
        char mark = *at++;
        if (mark == '"')
            at = end_of_string(at);
        depth += (mark == '{' || mark == '[') - (mark == '}' || mark == ']');
    } while (depth != 0);
    return at;
}

bool json_scan_next(struct json_scan *scan)
{
    struct cursor cursor = {scan->rest, NULL};
    bool has_keys = scan->value ? scan->key != NULL : *cursor.at == '{';
    if (!pass_mark(&cursor, scan->value ? ',' : *cursor.at) || *cursor.at == '}' ||
        *cursor.at == ']')
        return false;
    if (has_keys) {
        scan->key = cursor.at;
        cursor.at = end_of_value(cursor.at);
        pass_mark(&cursor, ':');
    }
    scan->value = cursor.at;
    scan->rest = end_of_value(cursor.at);
    return true;
}

anyn_status json_scan_members(char *object, const char *const *keys, int count, char **values)
{
    memset(values, 0, count * sizeof *values);
    for (struct json_scan member = json_scan_start(object);
         *object == '{' && json_scan_next(&member);) {
        for (int i = 0; i < count; i++) {
            if (!json_scan_equals(member.key, keys[i]))
                continue;
            if (values[i])
                return FAIL(ANYN_INVALID, "has '%s' twice", keys[i]);
            values[i] = member.value;
        }
    }
    return ANYN_OK;
}

static uint32_t utf16_unit(const char *escape)
{
    char digits[UNIT_DIGITS + 1] = {0};
    return strtoul(memcpy(digits, escape + 2, UNIT_DIGITS), NULL, 16);
}

/* Takes one \u escape, or a pair. Half a pair stands for the replacement character. */
static uint32_t take_code_point(const char **from)
{
    enum { LENGTH = 2 + UNIT_DIGITS, HIGH = 0xD800, LOW = 0xDC00, HALF = 0x400 };
    uint32_t first = utf16_unit(*from);
    *from += LENGTH;
    if (first - HIGH >= 2 * HALF)
        return first;
    if (first >= LOW || strncmp(*from, "\\u", 2) != 0 || utf16_unit(*from) - LOW >= HALF)
        return 0xFFFD;
    uint32_t second = utf16_unit(*from);
    *from += LENGTH;
    return 0x10000 + (first - HIGH) * HALF + (second - LOW);
}

static char *put_utf8(char *to, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

/* Decodes a byte or an escape, which never grows, and returns the new end of the output. */
static inline char *decode(const char **from, char *to)
{
    const char *at = *from;
    if (at[0] == '\\' && at[1] == 'u')
        return put_utf8(to, take_code_point(from));
    *from += at[0] == '\\' ? 2 : 1;
    *to = at[0] == '\\' ? escaped[strchr(escapes, at[1]) - escapes] : at[0];
    return to + 1;
}

bool json_scan_equals(const char *string, const char *text)
{
    const char *from = string + 1;
    for (; *from != '"' && *from != '\\'; from++, text++)
        if (*from != *text)
            return false;
    while (*from != '"') {
        char bytes[4];
        for (const char *at = bytes, *end = decode(&from, bytes); at < end; at++)
            if (*at != *text++)
                return false;
    }
    return !*text;
}

char *json_scan_string(char *value)
{
    if (!value || *value != '"')
        return NULL;
    char *to = value;
    for (const char *from = value + 1; *from != '"';)
        to = decode(&from, to);
    *to = '\0';
    return value;
}

bool json_scan_count(const char *value, uint64_t *count)
{
    enum { MOST_DIGITS = 19 };
    const char *end = value;
    for (*count = 0; *end >= '0' && *end <= '9'; end++)
        *count = 10 * *count + (*end - '0');
    return end != value && end - value <= MOST_DIGITS && *count < INT64_MAX && *end != '.' &&
           *end != 'e' && *end != 'E';
}
