/* What one field of a table holds. */
#ifndef ANYN_FORMATS_TABLE_FIELD_H
#define ANYN_FORMATS_TABLE_FIELD_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>

enum field_kind {
    FIELD_MISSING, /* empty, nan or NA: at home among numbers and among text */
    FIELD_INTEGER,
    FIELD_UNSIGNED,     /* past i64 and within u64, whose bits it then has */
    FIELD_HUGE_INTEGER, /* past both */
    FIELD_REAL,
    FIELD_TEXT
};

struct notation {
    char decimal_mark;
    locale_t c_locale; /* whatever the process's may be */
};

/* These change the field while they read it, and put it back. */

/* Takes every number, integers too, as a real; a missing one is NaN. */
enum field_kind field_read_real(char *field, struct notation notation, double *value);

/* Sets the value only for FIELD_INTEGER. */
enum field_kind field_read_integer(char *field, struct notation notation, int64_t *value);

static inline enum field_kind field_kind(char *field, struct notation notation)
{
    int64_t unwanted;
    return field_read_integer(field, notation, &unwanted);
}

/* Whether it is text that would be a number with the other decimal mark. */
bool field_has_other_mark(char *field, struct notation notation);

/* Whether it is all digits and what people put around them, as in 1,234.5 or (3.75) or 12%. */
bool field_is_formatted_number(const char *field);

#endif
