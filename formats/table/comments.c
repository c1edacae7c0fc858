/* A row's label may start with #, as an order's number or a colour does, and no spreadsheet quotes
 * it for that. Such a row must not be lost as a comment. */
#include "formats/table/table.h"

static bool is_number(char *field, struct notation notation)
{
    enum field_kind kind = field_kind(field, notation);
    return kind != FIELD_TEXT && kind != FIELD_MISSING;
}

/* Among rows that start with a number, one that starts with # has been commented out. */
static anyn_status may_have_labels(const struct table *table, bool *answer)
{
    struct rows rows;
    table_open_rows(table, &rows, table->body, table->body_end);
    anyn_status status = rows_next(&rows);
    *answer = status == ANYN_OK && (rows.count == 0 || table->columns[0].is_labels ||
                                    !is_number(rows.fields.data, table->notation));
    rows_close(&rows);
    return status == ANYN_NO_MEMORY ? status : ANYN_OK;
}

static anyn_status check_comment(const struct table *table, const char *line)
{
    struct rows row;
    rows_open(&row, table->separator, false, line, next_line(line));
    anyn_status status = rows_next(&row);
    bool fits = status == ANYN_OK && row.count >= table->least_width && row.filled <= table->width;
    bool has_number = false;
    char *field = row.fields.data;
    for (size_t i = 0; fits && i < row.count; i++, field = field_after(field))
        has_number |= is_number(field, table->notation);
    rows_close(&row);
    if (!has_number)
        return status == ANYN_NO_MEMORY ? status : ANYN_OK;
    return table_blame_row(table, line,
                           FAIL(ANYN_INVALID, "starts with # like a comment, but has the fields "
                                              "of a row: give --comments yes or --comments no"));
}

anyn_status table_check_comments(const struct table *table)
{
    bool has_labels = false;
    if (!table->reading->comments)
        TRY(may_have_labels(table, &has_labels));
    const char *mark = table->has_header ? table->body : table->text.start;
    for (; has_labels && (mark = strchr(mark, '#')); mark = next_line(mark)) {
        const char *line = mark;
        while (line > table->text.start && is_padding(line[-1]))
            line--;
        bool starts_line = line == table->text.start || is_line_end(line[-1]);
        if (starts_line && mark[1] != ' ' && starts_comment(mark))
            TRY(check_comment(table, line));
    }
    return ANYN_OK;
}
