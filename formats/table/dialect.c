/* Telling the separator and the decimal mark from the first rows. */
#include "formats/table/table.h"

#include <ctype.h>

enum { SAMPLE_ROWS = 100 };

/* What the first rows look like when one separator splits them. */
struct trial {
    size_t rows, split_rows, first_width;
    bool ran_out_of_memory;
    bool is_ragged, has_numbers;
    bool leaves_separators; /* as in "1," */
    bool has_point;
    bool has_decimal_comma, has_decimal_point; /* one that cannot be a thousands separator */
};

static bool may_group_thousands(const char *number)
{
    static const char digits[] = "0123456789";
    number += strspn(number, "+-");
    size_t lead = strspn(number, digits);
    return number[0] != '0' && lead >= 1 && lead <= 3 && strlen(number) == lead + 4 &&
           strspn(number + lead + 1, digits) == 3;
}

static void weigh_field(struct trial *trial, char *field, struct notation point)
{
    size_t length = strlen(field);
    if (length > 1 && strchr(",;", field[length - 1]) &&
        isdigit((unsigned char)field[length - 2])) {
        trial->leaves_separators = true;
    } else if (field_has_other_mark(field, point)) {
        trial->has_numbers = true;
        trial->has_decimal_comma |= !may_group_thousands(field);
    } else if (length != 0 && field_kind(field, point) != FIELD_TEXT) {
        trial->has_numbers = true;
        trial->has_point |= strchr(field, '.') != NULL;
        trial->has_decimal_point |= strchr(field, '.') && !may_group_thousands(field);
    }
}

static struct trial try_separator(const struct table *table, char separator)
{
    struct trial trial = {0};
    struct rows rows;
    rows_open(&rows, separator, table_has_comments(table), table->text.start, table->text.end);
    anyn_status status = ANYN_OK;
    while (trial.rows < SAMPLE_ROWS && (status = rows_next(&rows)) == ANYN_OK && rows.count != 0) {
        if (trial.rows++ == 0)
            trial.first_width = rows.count;
        trial.is_ragged |= rows.count != trial.first_width;
        trial.split_rows += rows.count > 1;
        char *field = rows.fields.data;
        for (size_t i = 0; i < rows.count; i++, field = field_after(field))
            weigh_field(&trial, field, (struct notation){'.', table->notation.c_locale});
    }
    rows_close(&rows);
    trial.ran_out_of_memory = status == ANYN_NO_MEMORY;
    return trial;
}

/* Even rows count for most, then finding numbers; 0 rules the separator out. One that splits the
 * rows unevenly is still better than none, since it leads to a message that names the odd row. */
static int merit(struct trial trial, char separator)
{
    bool splits_first = trial.first_width > 1;
    if (splits_first && !trial.is_ragged && !trial.leaves_separators)
        return 3 + trial.has_numbers;
    /* The name of a lone column may well have a space in it. */
    if (2 * trial.split_rows > trial.rows || (splits_first && separator != ' '))
        return 1 + trial.has_numbers;
    return 0;
}

/* Excel's way to name the separator is a first line such as sep=; */
static bool take_separator_line(struct text *text, char separator[2])
{
    static const char start[] = "sep=";
    size_t length = line_length(text->start);
    if (length != strlen(start) + 1 || strncmp(text->start, start, strlen(start)) != 0 ||
        !strchr(",;|\t", text->start[length - 1]))
        return false;
    separator[0] = text->start[length - 1];
    memset(text->start, ' ', length); /* blank, so that the other lines keep their numbers */
    return true;
}

anyn_status table_find_dialect(struct table *table)
{
    char mark = table->reading->decimal_mark;
    /* Each is less likely than the next to be part of a field, so the first wins a tie. */
    const char *candidates = mark == ',' && !table->has_quotes ? "\t; " : "\t;, ";
    table->separator = mark == ',' ? ';' : ','; /* for a lone column */
    char named[2] = "";
    if (take_separator_line(&table->text, named)) {
        candidates = named;
        table->separator = named[0];
    }
    int best = 0;
    bool suggests_comma = false;
    for (; *candidates; candidates++) {
        struct trial trial = try_separator(table, *candidates);
        if (trial.ran_out_of_memory)
            return ANYN_NO_MEMORY;
        if (merit(trial, *candidates) > best) {
            best = merit(trial, *candidates);
            table->separator = *candidates;
            suggests_comma =
                trial.has_decimal_comma || (trial.has_point && !trial.has_decimal_point);
        }
    }
    /* Semicolons are used where commas are decimal and points group thousands. Elsewhere "1,5" may
     * be a list. */
    char likely_mark = table->separator == ';' && suggests_comma ? ',' : '.';
    table->notation.decimal_mark = mark ? mark : likely_mark;
    return ANYN_OK;
}
