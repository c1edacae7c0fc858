/* Splitting text into rows of fields, through libcsv where there are quotes. Comments and empty
 * rows are passed over. */
#ifndef ANYN_FORMATS_TABLE_ROWS_H
#define ANYN_FORMATS_TABLE_ROWS_H

#include "formats/table/text.h"

#include <csv.h>

struct rows {
    /* The latest row. Its fields have no quotes or padding, and each ends in a NUL. */
    const char *start;
    struct buffer fields;
    size_t count;  /* 0 once the rows have run out */
    size_t filled; /* the count without the empty fields at the end */

    const char *next, *end;
    char separator; /* a space stands for any run of spaces and tabs */
    char stops[8];  /* what ends a field that has no quotes */
    bool has_comments;
    struct csv_parser parser;
    bool row_ended, out_of_memory;
};

/* Comes before any of the rest. */
anyn_status rows_prepare(void);

/* `from` and `end` are starts of lines, or the end of the text. */
void rows_open(struct rows *rows, char separator, bool has_comments, const char *from,
               const char *end);
void rows_close(struct rows *rows);

/* A failure's message goes on from "line N", which is the line of rows->start. */
anyn_status rows_next(struct rows *rows);

bool starts_comment(const char *text);

static inline char *field_after(char *field)
{
    return strchr(field, '\0') + 1;
}

#endif
