/* A table on its way from text to arrays. Each step below has its own file. */
#ifndef ANYN_FORMATS_TABLE_TABLE_H
#define ANYN_FORMATS_TABLE_TABLE_H

#include "formats/format.h"
#include "formats/table/field.h"
#include "formats/table/rows.h"

enum {
    MAX_COLUMNS = 1 << 24,  /* a long vector is sometimes saved as one row */
    MOST_TABLE_THREADS = 16 /* by then, loading the text takes longer than parsing it */
};

enum column_type { COLUMN_INTEGERS, COLUMN_REALS, COLUMN_TEXT, COLUMN_DROPPED };

/* What a column has been seen to hold. */
struct sightings {
    const char *number, *text, *huge_integer; /* the first row with each, or NULL */
    const char *rounded_integer;              /* one that is read as a real, and is not that real */
    bool real, missing, not_empty, not_unsigned;
};

struct column {
    char *name; /* NULL if the first row gives none */
    bool is_unwanted, is_labels;
    enum column_type type;
    struct sightings seen;
    char *first_text;
};

/* One field, as its column's type has it. */
union cell {
    int64_t integer;
    double real;
    size_t text; /* where it starts in the piece's strings */
};

/* Whole lines that one thread reads. */
struct piece {
    const char *from, *end;
    struct buffer cells; /* row by row */
    struct buffer strings;
    uint64_t rows, rows_before;
};

struct table {
    const struct reading *reading;
    struct text text;
    bool has_quotes;

    char separator;
    struct notation notation;

    const char *first_row;
    bool has_header;
    bool first_row_counts; /* it is 0,1,2..., or years */
    bool corner_is_empty;
    size_t width;       /* the first row's fields */
    size_t least_width; /* those up to its last that is not empty */
    struct column *columns;
    const char *body, *body_end; /* the rows of values */

    struct piece *pieces;
    size_t piece_count;
    uint64_t rows;
};

static inline bool table_has_comments(const struct table *table)
{
    return table->reading->comments != ANSWER_NO;
}

static inline void table_open_rows(const struct table *table, struct rows *rows, const char *from,
                                   const char *end)
{
    rows_open(rows, table->separator, table_has_comments(table), from, end);
}

/* dialect.c: sets the separator and the decimal mark. */
anyn_status table_find_dialect(struct table *table);

/* layout.c: finds the header, the columns and the body. */
anyn_status table_find_layout(struct table *table);

/* comments.c: fails if a line that would be passed over as a comment may be a row. */
anyn_status table_check_comments(const struct table *table);

/* cells.c: reads the first rows of the body, or all of it, as the columns' present types, and notes
 * what it sees in each column. */
anyn_status table_read_cells(struct table *table, bool only_first_rows);
void table_free_cells(struct table *table);

/* columns.c: gives each column the type that fits what has been seen, or says why none does. */
anyn_status table_settle_types(struct table *table, bool seen_all, bool *changed);

/* arrays.c: moves the cells into arrays. It does not need the text. */
anyn_status table_add_arrays(struct table *table, struct array_file *file);

/* Returns `status`; if that is a failure, puts "line N " before its message. */
anyn_status table_blame_row(const struct table *table, const char *row, anyn_status status);

#endif
