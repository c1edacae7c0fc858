#include "formats/npy_header.h"

#include "core/shared.h"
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

static anyn_status parse_extents(const char **at, struct shape *shape)
{
    TRY(expect(at, "("));
    while (!take(at, ")")) {
        if (!isdigit((unsigned char)**at))
            return expected("an extent", *at);
        char *end;
        /* An extent that saturates is refused with every other shape that is too large. */
        TRY(shape_append(shape, strtoull(*at, &end, 10)));
        *at = end + (*end == 'L'); /* Python 2's mark for a long integer */
        if (!take(at, ","))
            return expect(at, ")");
    }
    return ANYN_OK;
}

/* A sum or product of sizes that is too large stays so. */
static uint64_t bounded(uint128 bytes)
{
    return bytes < INT64_MAX ? (uint64_t)bytes : INT64_MAX;
}

static anyn_status parse_type_name(const char **at, struct npy_header *header, uint64_t *bytes)
{
    TRY(parse_string(at, header->descr, sizeof header->descr));
    const char *code = header->descr + strspn(header->descr, "<>|=");
    header->is_pickled |= code[0] == 'O';
    *bytes =
        code[0] ? bounded((uint128)strtoull(code + 1, NULL, 10) * (code[0] == 'U' ? 4 : 1)) : 0;
    return ANYN_OK;
}

/* A string, or a title and a string. */
static anyn_status skip_field_name(const char **at)
{
    bool has_title = take(at, "(");
    for (int i = 0; i <= has_title; i++) {
        take(at, "u");
        TRY(is_quote(**at) ? skip_string(at) : expected("a field's name", *at));
        TRY(has_title ? expect(at, i == 0 ? "," : ")") : ANYN_OK);
    }
    return ANYN_OK;
}

static anyn_status parse_repeats(const char **at, uint64_t *bytes)
{
    struct shape repeats = {0};
    TRY(parse_extents(at, &repeats));
    for (int axis = 0; axis < repeats.axes; axis++)
        *bytes = bounded((uint128)*bytes * repeats.extents[axis]);
    return ANYN_OK;
}

/* A type's name, or a list of (name, type) and (name, type, shape). */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static anyn_status parse_type(const char **at, struct npy_header *header, uint64_t *bytes,
                              int depth)
{
    enum { DEEPEST = 64 };
    if (!take(at, "["))
        return parse_type_name(at, header, bytes);
    if (depth == DEEPEST)
        return FAIL(ANYN_INVALID, "its records are nested past the limit of %d", DEEPEST);
    header->has_records = true;
    *bytes = 0;
    while (!take(at, "]")) {
        uint64_t field = 0;
        TRY(expect(at, "("));
        TRY(skip_field_name(at));
        TRY(expect(at, ","));
        TRY(parse_type(at, header, &field, depth + 1));
        TRY(take(at, ",") ? parse_repeats(at, &field) : ANYN_OK);
        TRY(expect(at, ")"));
        *bytes = bounded((uint128)*bytes + field);
        if (!take(at, ","))
            return expect(at, "]");
    }
    return ANYN_OK;
}

static anyn_status parse_descr(const char **at, struct npy_header *header)
{
    skip_space(at);
    header->descr_literal = *at;
    TRY(parse_type(at, header, &header->item_bytes, 0));
    header->descr_literal_bytes = *at - header->descr_literal;
    return ANYN_OK;
}

static anyn_status parse_shape(const char **at, struct npy_header *header)
{
    return parse_extents(at, &header->shape);
}

static anyn_status parse_order(const char **at, struct npy_header *header)
{
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ? ANYN_OK : expected("True or False", *at);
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
