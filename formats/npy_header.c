#include "formats/npy_header.h"

#include "core/status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each function reads from *at and moves it past what it took. */

static anyn_status expected(const char *what, const char *at)
{
    return FAIL(ANYN_INVALID, "its npy header is malformed: expected %s at \"%.20s\"", what, at);
}

static void skip_space(const char **at)
{
    *at += strspn(*at, " \t\r\n");
}

static bool take(const char **at, const char *token)
{
    skip_space(at);
    size_t length = strlen(token);
    if (strncmp(*at, token, length) != 0)
        return false;
    *at += length;
    return true;
}

static anyn_status expect(const char **at, const char *token)
{
    return take(at, token) ? ANYN_OK : expected(token, *at);
}

static bool is_quote(char character)
{
    return character == '\'' || character == '"';
}

static anyn_status skip_string(const char **at)
{
    const char *end = *at + 1;
    while (*end && *end != **at)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    if (!*end)
        return expected("a string that ends", *at);
    *at = end + 1;
    return ANYN_OK;
}

static anyn_status parse_string(const char **at, char *out, size_t room)
{
    take(at, "u"); /* Python 2's mark for text */
    const char *start = *at;
    if (!is_quote(*start))
        return expected("a string", start);
    TRY(skip_string(at));
    size_t length = *at - start - 2;
    if (length >= room)
        return expected("a shorter string", start);
    memcpy(out, start + 1, length);
    out[length] = '\0';
    return ANYN_OK;
}

static anyn_status skip_rest_of_list(const char **at)
{
    for (size_t depth = 1; depth != 0;) {
        if (is_quote(**at)) {
            TRY(skip_string(at));
        } else if (**at) {
            depth += (**at == '[') - (**at == ']');
            ++*at;
        } else {
            return expected("]", *at);
        }
    }
    return ANYN_OK;
}

static anyn_status parse_descr(const char **at, struct npy_header *header)
{
    skip_space(at);
    header->descr_literal = *at;
    header->has_records = take(at, "[");
    TRY(header->has_records ? skip_rest_of_list(at)
                            : parse_string(at, header->descr, sizeof header->descr));
    header->descr_literal_bytes = *at - header->descr_literal;
    return ANYN_OK;
}

static anyn_status parse_order(const char **at, struct npy_header *header)
{
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ? ANYN_OK : expected("True or False", *at);
}

static anyn_status parse_shape(const char **at, struct npy_header *header)
{
    TRY(expect(at, "("));
    while (!take(at, ")")) {
        if (!isdigit((unsigned char)**at))
            return expected("an extent", *at);
        char *end;
        /* An extent that saturates is refused with every other shape that is too large. */
        TRY(shape_append(&header->shape, strtoull(*at, &end, 10)));
        *at = end + (*end == 'L'); /* Python 2's mark for a long integer */
        if (!take(at, ","))
            return expect(at, ")");
    }
    return ANYN_OK;
}

enum { KEYS = 3 };
static const struct {
    const char *name;
    anyn_status (*parse_value)(const char **at, struct npy_header *header);
} keys[KEYS] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static anyn_status parse_entry(const char **at, struct npy_header *header, bool *seen)
{
    char name[32];
    TRY(parse_string(at, name, sizeof name));
    TRY(expect(at, ":"));
    for (int key = 0; key < KEYS; key++) {
        if (strcmp(name, keys[key].name) == 0 && !seen[key]) {
            seen[key] = true;
            return keys[key].parse_value(at, header);
        }
    }
    return FAIL(ANYN_INVALID, "its npy header has the unknown or repeated key '%s'", name);
}

static anyn_status parse_dictionary(const char **at, struct npy_header *header, bool *seen)
{
    TRY(expect(at, "{"));
    while (!take(at, "}")) {
        TRY(parse_entry(at, header, seen));
        if (!take(at, ","))
            return expect(at, "}");
    }
    return ANYN_OK;
}

anyn_status npy_header_parse(struct npy_header *header, const char *text, size_t bytes)
{
    *header = (struct npy_header){0};
    bool seen[KEYS] = {false};
    const char *at = text;
    TRY(parse_dictionary(&at, header, seen));
    skip_space(&at);
    if (at != text + bytes)
        return expected("only spaces", at);
    for (int key = 0; key < KEYS; key++)
        if (!seen[key])
            return FAIL(ANYN_INVALID, "its npy header has no '%s'", keys[key].name);
    return ANYN_OK;
}
