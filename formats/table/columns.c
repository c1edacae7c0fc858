/* Choosing each column's type, and refusing where a value would be lost or changed. */
#include "formats/table/table.h"

#include <inttypes.h>

/* From a row that has been read before. NULL if memory ran out. */
static char *copy_field(const struct table *table, const char *row, size_t column)
{
    struct rows rows;
    table_open_rows(table, &rows, row, table->body_end);
    char *field = rows_next(&rows) == ANYN_OK ? rows.fields.data : NULL;
    for (size_t i = 0; field && i < column; i++)
        field = field_after(field);
    char *copy = field ? strdup(field) : NULL;
    rows_close(&rows);
    return copy;
}

static anyn_status refuse_field(const struct table *table, size_t index, const char *row,
                                const char *field, const char *why)
{
    const char *name = table->columns[index].name;
    return FAIL(ANYN_INVALID, "line %" PRIu64 ", column %zu%s%.100s%s: '%.100s' %s",
                text_line_number(&table->text, row), index + 1, name ? " (" : "", name ? name : "",
                name ? ")" : "", field, why);
}

static const char *remedy_for_text(const struct sightings *seen, const char *field)
{
    if (field_is_formatted_number(field))
        return "save the table with plain numbers: an ASCII minus, and no thousands separators, "
               "brackets or symbols";
    if (seen->text < seen->number)
        return "if the lines above that hold a title, units or a second header, pass over all but "
               "the names with --skip-lines";
    return "mend it, or pass over its line with --skip-lines";
}

static anyn_status check_text(const struct table *table, size_t index, char *field)
{
    const struct sightings *seen = &table->columns[index].seen;
    if (!table->reading->decimal_mark && field_has_other_mark(field, table->notation))
        return refuse_field(
            table, index, seen->text, field,
            table->notation.decimal_mark == '.'
                ? "has a comma: give --decimal comma if that is a decimal mark; thousands "
                  "separators are not read, and --decimal point makes such a field text"
                : "has a point: give --decimal point if that is a decimal mark; thousands "
                  "separators are not read, and --decimal comma makes such a field text");
    if (!seen->number)
        return ANYN_OK;
    char why[256];
    snprintf(why, sizeof why, "is not a number, but line %" PRIu64 " has one there; %s%s",
             text_line_number(&table->text, seen->number), remedy_for_text(seen, field),
             table->has_header ? "; or choose other columns with --array" : "");
    return refuse_field(table, index, seen->text, field, why);
}

/* With no header, the columns are one array. */
static bool fits_unsigned(const struct table *table, size_t index)
{
    for (size_t i = 0; i < table->width; i++)
        if ((i == index || !table->has_header) && table->columns[i].seen.not_unsigned &&
            !table->columns[i].seen.text)
            return false;
    return true;
}

static anyn_status check_column(struct table *table, size_t index, bool seen_all)
{
    struct column *column = &table->columns[index];
    if (column->type == COLUMN_TEXT && !column->is_labels) {
        if (!column->first_text)
            column->first_text = copy_field(table, column->seen.text, index);
        return column->first_text ? check_text(table, index, column->first_text) : out_of_memory();
    }
    /* A gap, or a fraction in another column, is no reason to round a column of integers. */
    bool is_integers = column->type == COLUMN_INTEGERS;
    const char *row = is_integers ? column->seen.huge_integer : column->seen.rounded_integer;
    if (!row || !seen_all || column->seen.real || column->type > COLUMN_REALS)
        return ANYN_OK;
    if (is_integers && fits_unsigned(table, index))
        return ANYN_OK;
    const char *why =
        is_integers ? "does not fit i64, nor its column u64; write it with a decimal point to "
                      "round the column to f64"
                    : "would be rounded, since gaps or other columns make this one f64; write it "
                      "with a decimal point to allow that";
    char *field = copy_field(table, row, index);
    anyn_status status = field ? refuse_field(table, index, row, field, why) : out_of_memory();
    free(field);
    return status;
}

static enum column_type type_that_fits(const struct column *column)
{
    if (column->is_unwanted)
        return COLUMN_DROPPED;
    if (column->is_labels || column->seen.text)
        return COLUMN_TEXT;
    return column->seen.real || column->seen.missing ? COLUMN_REALS : COLUMN_INTEGERS;
}

/* The width without the columns that a separator at the end of each row makes. */
static size_t used_width(const struct table *table)
{
    size_t width = table->width;
    while (width > table->least_width && !table->columns[width - 1].seen.not_empty)
        width--;
    return width;
}

/* Some first rows turn out ambiguous only once the columns below them have been seen. */
static anyn_status check_first_row(const struct table *table, size_t width)
{
    if (table->reading->header)
        return ANYN_OK;
    if (table->has_header && table->least_width == 1 && width > 1)
        return FAIL(ANYN_INVALID, "names only the first column: pass over it with --skip-lines if "
                                  "it is a title, or give --header yes");
    if (!table->has_header && table->corner_is_empty && table->columns[0].seen.text)
        return FAIL(ANYN_INVALID, "has no label, unlike rows below it, and may be the columns' "
                                  "names: give --header yes or --header no");
    for (size_t i = 0; i < width && table->first_row_counts; i++)
        if (table->columns[i].seen.real)
            return FAIL(ANYN_INVALID, "counts up by one above fractions, and may be the columns' "
                                      "names: give --header yes or --header no");
    return ANYN_OK;
}

anyn_status table_settle_types(struct table *table, bool seen_all, bool *changed)
{
    size_t width = used_width(table);

    /* With no header, the numbers are one array and have one type. */
    bool all_real = false;
    for (size_t i = 0; i < width && !table->has_header; i++)
        all_real |= type_that_fits(&table->columns[i]) == COLUMN_REALS;

    *changed = false;
    for (size_t i = 0; i < table->width; i++) {
        enum column_type type = i < width ? type_that_fits(&table->columns[i]) : COLUMN_DROPPED;
        if (type == COLUMN_INTEGERS && all_real)
            type = COLUMN_REALS;
        *changed |= type != table->columns[i].type;
        table->columns[i].type = type;
        TRY(check_column(table, i, seen_all));
    }
    return table_blame_row(table, table->first_row, check_first_row(table, width));
}
