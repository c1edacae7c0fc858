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
    if (end != field && *end == '\0')
        return errno == ERANGE ? FIELD_HUGE_INTEGER : FIELD_INTEGER;
    double unwanted;
    return field_read_real(field, notation, &unwanted);
}

bool field_has_other_mark(char *field, struct notation notation)
{
    struct notation other = {notation.decimal_mark == ',' ? '.' : ',', notation.c_locale};
    return field_kind(field, notation) == FIELD_TEXT && field_kind(field, other) == FIELD_REAL;
}
