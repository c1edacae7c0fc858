#include "formats/table/field.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void swap_marks(char *field)
{
    for (; *field; field++)
        if (*field == ',' || *field == '.')
            *field ^= ',' ^ '.';
}

/* strtod would round an address or a hash as if it were a measurement. */
static bool is_hexadecimal(const char *field)
{
    field += *field == '-' || *field == '+';
    return field[0] == '0' && (field[1] == 'x' || field[1] == 'X');
}

enum field_kind field_read_real(char *field, struct notation notation, double *value)
{
    char *end;
    if (notation.decimal_mark == ',')
        swap_marks(field);
    *value = strtod_l(field, &end, notation.c_locale);
    if (notation.decimal_mark == ',')
        swap_marks(field);

    if (end != field && *end == '\0' && !is_hexadecimal(field))
        return isnan(*value) ? FIELD_MISSING : FIELD_REAL;
    *value = NAN;
    return *field == '\0' || strcmp(field, "NA") == 0 ? FIELD_MISSING : FIELD_TEXT;
}

enum field_kind field_read_integer(char *field, struct notation notation, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll_l(field, &end, 10, notation.c_locale);
    double unwanted;
    if (end == field || *end != '\0')
        return field_read_real(field, notation, &unwanted);
    if (errno != ERANGE || *value < 0)
        return errno == ERANGE ? FIELD_HUGE_INTEGER : FIELD_INTEGER;
    errno = 0;
    *value = (int64_t)strtoull_l(field, &end, 10, notation.c_locale);
    return errno == ERANGE ? FIELD_HUGE_INTEGER : FIELD_UNSIGNED;
}

bool field_has_other_mark(char *field, struct notation notation)
{
    struct notation other = {notation.decimal_mark == ',' ? '.' : ',', notation.c_locale};
    return field_kind(field, notation) == FIELD_TEXT && field_kind(field, other) == FIELD_REAL;
}

/* As a Japanese or Chinese keyboard types them, from `lowest` to the 9. */
static bool is_full_width(const char *text, char lowest)
{
    const char from_ascii = 0x60;
    return text[0] == '\xef' && text[1] == '\xbc' && (char)(text[2] - from_ascii) >= lowest &&
           (char)(text[2] - from_ascii) <= '9';
}

static bool has_digit(const char *field)
{
    while (*field && !(*field >= '0' && *field <= '9') && !is_full_width(field, '0'))
        field++;
    return *field;
}

/* 0 if the text starts with neither a digit nor a part of a number's format. */
static size_t format_length(const char *text)
{
    /* A minus sign, two spaces that do not break, an apostrophe, and currencies. */
    static const char *const wide[] = {u8"\u2212", u8"\u00a0", u8"\u202f", u8"\u2019",
                                       u8"\u20ac", u8"\u00a3", u8"\u00a5"};
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return is_full_width(text, ',') ? strlen(u8"\uff10") : strspn(text, "0123456789+-.,' ()%$");
}

bool field_is_formatted_number(const char *field)
{
    const char *end = field;
    while (format_length(end) != 0)
        end += format_length(end);
    return *end == '\0' && has_digit(field);
}
