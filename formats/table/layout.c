/* The rows that are not values: a header at the top, and totals at the bottom. */
#include "formats/table/table.h"

#include <search.h>
#include <strings.h>

/* How many numbers a row has, if they count up as names do: from 0, as pandas names columns that
 * have none, or through several years. Otherwise 0. */
static size_t numbers_counting_up(const struct rows *row, struct notation notation)
{
    enum { FIRST_YEAR = 1800, LAST_YEAR = 2100 };
    int64_t first = 0;
    size_t count = 0;
    char *field = row->fields.data;
    for (size_t i = 0; i < row->filled; i++, field = field_after(field)) {
        int64_t value;
        enum field_kind kind = field_read_integer(field, notation, &value);
        if (kind == FIELD_TEXT || kind == FIELD_MISSING)
            continue;
        first = count == 0 ? value : first;
        if (kind != FIELD_INTEGER || (uint64_t)value != (uint64_t)first + count++)
            return 0;
    }
    return first == 0 || (count > 1 && first >= FIRST_YEAR && first <= LAST_YEAR) ? count : 0;
}

static bool looks_like_header(const struct rows *row, struct notation notation)
{
    char *field = row->fields.data;
    if (*field == '\0' && row->filled > 1 && numbers_counting_up(row, notation) == row->filled - 1)
        return true;
    for (size_t i = 0; i < row->count; i++, field = field_after(field))
        if (field_kind(field, notation) == FIELD_TEXT)
            return true;
    return false;
}

/* Whether a field is more likely a value than a name: a fraction, or what stands in for a value. */
static bool looks_like_value(char *field, struct notation notation)
{
    static const char *const stand_ins[] = {"n/a",   "null",  "#N/A",   "#DIV/0!",
                                            "#NUM!", "#REF!", "#VALUE!"};
    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++)
        if (strcasecmp(field, stand_ins[i]) == 0)
            return true;
    return strchr(field, notation.decimal_mark) && field_kind(field, notation) == FIELD_REAL;
}

/* One label or bad field must not quietly turn a row of values into names. */
static anyn_status check_is_names(const struct rows *row, struct notation notation)
{
    const char *value = NULL;
    const char *formatted = NULL;
    const char *word = NULL;
    const char *number = NULL;
    bool has_other_mark = false;
    char *field = row->fields.data;
    for (size_t i = 0; i < row->count; i++, field = field_after(field)) {
        enum field_kind kind = field_kind(field, notation);
        if (looks_like_value(field, notation)) {
            value = field;
        } else if (kind != FIELD_TEXT) {
            number = kind == FIELD_MISSING ? number : field;
        } else if (field_is_formatted_number(field)) {
            formatted = field;
            has_other_mark |= field_has_other_mark(field, notation);
        } else {
            word = field;
        }
    }
    if (!value && word && numbers_counting_up(row, notation) < 2)
        value = number;
    if (value && word)
        return FAIL(ANYN_INVALID,
                    "has '%.100s' like a header, but '%.100s' like a row of values: give --header "
                    "yes or --header no",
                    word, value);
    if (!word && (formatted || value))
        return FAIL(ANYN_INVALID,
                    "has '%.100s', which is no plain number and hardly a name: %s, or give "
                    "--header yes or --header no",
                    formatted ? formatted : value,
                    has_other_mark ? "name its mark with --decimal" : "mend it");
    return ANYN_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

/* A name that is empty or taken is completed by the column's number. */
static anyn_status name_column(struct column *column, size_t index, char *field, void **taken)
{
    int length;
    if (*field == '\0' && !column->is_labels)
        length = asprintf(&column->name, "column %zu", index + 1);
    else if (tfind(field, taken, compare_names))
        length = asprintf(&column->name, "%s (column %zu)", field, index + 1);
    else
        length = asprintf(&column->name, "%s", field);
    if (length < 0)
        column->name = NULL;
    return column->name && tsearch(column->name, taken, compare_names) ? ANYN_OK : out_of_memory();
}

static anyn_status name_columns(struct table *table, char *field)
{
    void *taken = NULL; /* a tree, since hsearch hashes only the start of a name */
    table->columns[0].is_labels = *field == '\0';
    anyn_status status = ANYN_OK;
    for (size_t i = 0; i < table->width && status == ANYN_OK; i++, field = field_after(field)) {
        struct column *column = &table->columns[i];
        status = name_column(column, i, field, &taken);
        column->is_unwanted = !reading_wants(table->reading, column->name);
    }
    tdestroy(taken, keep_name);
    return status;
}

/* R's write.table quotes its names and its rows' labels, and gives the labels no name, not even an
 * empty one. This adds that. */
static anyn_status name_quoted_labels(const struct table *table, struct rows *header)
{
    if (*header->start != '"' || *header->next != '"')
        return ANYN_OK;
    struct rows row;
    table_open_rows(table, &row, header->next, table->text.end);
    anyn_status status = rows_next(&row);
    bool lacks_one = status == ANYN_OK && row.filled == header->count + 1;
    rows_close(&row);
    if (!lacks_one)
        return status == ANYN_NO_MEMORY ? status : ANYN_OK;
    struct buffer *fields = &header->fields;
    TRY(buffer_reserve(fields, 1));
    memmove(fields->data + 1, fields->data, fields->size++);
    fields->data[0] = '\0';
    header->count++;
    header->filled++;
    return ANYN_OK;
}

static anyn_status read_first_row(struct table *table, struct rows *rows)
{
    anyn_status status = rows_next(rows);
    TRY(table_blame_row(table, rows->start, status));
    if (rows->count == 0)
        return FAIL(ANYN_INVALID, "holds no numbers: it has only empty rows and comments; if its "
                                  "rows start with #, give --comments no");
    enum answer header = table->reading->header;
    table->has_header = header ? header == ANSWER_YES : looks_like_header(rows, table->notation);
    if (table->has_header && !header)
        TRY(table_blame_row(table, rows->start, check_is_names(rows, table->notation)));
    if (table->has_header)
        TRY(name_quoted_labels(table, rows));
    int most_columns = table->has_header ? MAX_FILE_ARRAYS : MAX_COLUMNS;
    if (rows->count > (size_t)most_columns)
        return FAIL(ANYN_INVALID, "has more than the limit of %d columns", most_columns);

    table->first_row = rows->start;
    table->first_row_counts =
        rows->filled > 1 && numbers_counting_up(rows, table->notation) == rows->filled;
    table->corner_is_empty = *rows->fields.data == '\0';
    table->body = table->has_header ? rows->next : rows->start;
    table->columns = calloc(rows->count, sizeof *table->columns);
    if (!table->columns)
        return out_of_memory();
    table->width = rows->count;
    table->least_width = rows->filled ? rows->filled : 1;
    return table->has_header ? name_columns(table, rows->fields.data) : ANYN_OK;
}

/* A row's first field may go on, as "Sum of sales" does. In a later one that would be a remark. */
static bool is_totals_label(const char *field, bool is_first)
{
    static const char *const labels[] = {
        "total",          "totals",   "grand total", "subtotal", "sum",
        "average",        "all",      "summe",       "gesamt",   "gesamtsumme",
        "gesamtergebnis", "ergebnis", "totale",      "totaal",   "eindtotaal"};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        size_t length = strlen(labels[i]);
        if (strncasecmp(field, labels[i], length) == 0 &&
            strchr(is_first ? ": " : ":", field[length]))
            return true;
    }
    return false;
}

/* Whether a line is a row; if so, also whether a field of it says that it is the totals. */
static anyn_status weigh_line(const struct table *table, const char *line, bool *is_row,
                              bool *has_label)
{
    struct rows rows;
    table_open_rows(table, &rows, line, next_line(line));
    anyn_status status = rows_next(&rows);
    bool is_whole = status == ANYN_OK;
    char *field = rows.fields.data;
    for (size_t i = 0; is_whole && i < rows.count; i++, field = field_after(field))
        *has_label |= is_totals_label(field, i == 0);
    *is_row = !is_whole || rows.count != 0;
    rows_close(&rows);
    return status == ANYN_NO_MEMORY ? status : ANYN_OK;
}

/* Totals would be counted twice, and under a column of text nothing else gives them away. */
static anyn_status find_body_end(struct table *table)
{
    bool has_label = false;
    const char *line = table->body_end = table->text.end;
    for (bool is_row = false; !is_row && line > table->body;) {
        do
            line--;
        while (line > table->body && line[-1] != '\n' && line[-1] != '\r');
        TRY(weigh_line(table, line, &is_row, &has_label));
    }
    if (table->reading->totals == ANSWER_YES)
        table->body_end = line;
    if (table->reading->totals || !has_label)
        return ANYN_OK;
    return table_blame_row(table, line,
                           FAIL(ANYN_INVALID, "looks like a row of totals: give --totals yes to "
                                              "leave it out, or --totals no to read it as values"));
}

anyn_status table_find_layout(struct table *table)
{
    struct rows rows;
    table_open_rows(table, &rows, table->text.start, table->text.end);
    anyn_status status = read_first_row(table, &rows);
    rows_close(&rows);
    TRY(status);
    return find_body_end(table);
}
