#include "formats/table/rows.h"

#include "formats/loader.h"

/* clang-format off */
#define FOR_EACH_CSV_CALL(X)                                                                       \
    X(csv_init) X(csv_set_delim) X(csv_set_blk_size) X(csv_free) X(csv_parse) X(csv_error)         \
    X(csv_fini) X(csv_set_opts)
/* clang-format on */
static struct {
    FOR_EACH_CSV_CALL(CALL_POINTER)
} libcsv;

enum { FIELD_GROWTH_BYTES = 4096 }; /* libcsv's buffer grows by steps, not by doubling */

anyn_status rows_prepare(void)
{
    return load_library(LIBCSV_FILE, FOR_EACH_CSV_CALL(CALL_NAME), &libcsv);
}

void rows_open(struct rows *rows, char separator, bool has_comments, const char *from,
               const char *end)
{
    *rows = (struct rows){.next = from,
                          .end = end,
                          .separator = separator,
                          .stops = {'"', '\r', '\n', separator, separator == ' ' ? '\t' : '\0'},
                          .has_comments = has_comments};
    libcsv.csv_init(&rows->parser, CSV_EMPTY_IS_NULL);
    libcsv.csv_set_delim(&rows->parser, separator);
    libcsv.csv_set_blk_size(&rows->parser, FIELD_GROWTH_BYTES);
}

void rows_close(struct rows *rows)
{
    libcsv.csv_free(&rows->parser);
    free(rows->fields.data);
}

/* `content` is NULL for a field that is empty and has no quotes. */
static void take_field(void *content, size_t bytes, void *context)
{
    struct rows *rows = context;
    if (!content && rows->separator == ' ')
        return;
    const char *field = content ? content : "";
    for (; bytes != 0 && is_padding(*field); bytes--)
        field++;
    while (bytes != 0 && is_padding(field[bytes - 1]))
        bytes--;
    if (buffer_append_string(&rows->fields, field, bytes) != ANYN_OK)
        rows->out_of_memory = true;
    rows->count++;
    if (bytes != 0)
        rows->filled = rows->count;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct rows *)context)->row_ended = true;
}

static anyn_status feed(struct rows *rows, const char *text, size_t bytes)
{
    bool parsed = libcsv.csv_parse(&rows->parser, text, bytes, take_field, end_row, rows) == bytes;
    if (!parsed && libcsv.csv_error(&rows->parser) == CSV_EPARSE)
        return FAIL(ANYN_INVALID, "has a stray quote, or one that is never closed");
    return parsed && !rows->out_of_memory ? ANYN_OK : out_of_memory();
}

/* libcsv knows one separator and one line end, so it is given those in place of the others. */
static anyn_status feed_line(struct rows *rows)
{
    const char *stops = rows->separator == ' ' ? "\t\r\n" : "\r\n";
    for (const char *at = rows->next;; at++) {
        size_t bytes = strcspn(at, stops);
        TRY(feed(rows, at, bytes));
        at += bytes;
        if (*at != '\t') {
            rows->next = at + line_end_length(at);
            return feed(rows, "\n", 1);
        }
        TRY(feed(rows, " ", 1));
    }
}

static void start_row(struct rows *rows)
{
    rows->start = rows->next;
    rows->count = rows->filled = rows->fields.size = 0;
    rows->row_ended = false;
}

/* Without quotes there is nothing to parse, and libcsv's loop over each byte would cost as much as
 * converting the numbers. Gives up at the first quote. */
static bool split_plain_line(struct rows *rows)
{
    for (const char *at = rows->next;; at++) {
        size_t bytes = strcspn(at, rows->stops);
        if (at[bytes] == '"')
            return false;
        take_field(bytes ? (char *)at : NULL, bytes, rows);
        at += bytes;
        if (is_line_end(*at)) {
            rows->next = at + line_end_length(at);
            return true;
        }
    }
}

/* Within a line, a quote out of place is harmless, as in 5". Across lines it would swallow rows, so
 * a row that goes on is read again by the strict rules. */
static anyn_status read_row(struct rows *rows)
{
    if (split_plain_line(rows))
        return rows->out_of_memory ? out_of_memory() : ANYN_OK;
    start_row(rows);
    TRY(feed_line(rows));
    if (rows->row_ended)
        return ANYN_OK;
    libcsv.csv_fini(&rows->parser, NULL, NULL, NULL);
    rows->next = rows->start;
    start_row(rows);
    libcsv.csv_set_opts(&rows->parser, CSV_EMPTY_IS_NULL | CSV_STRICT);
    while (!rows->row_ended && rows->next < rows->end)
        TRY(feed_line(rows));
    libcsv.csv_set_opts(&rows->parser, CSV_EMPTY_IS_NULL);
    return rows->row_ended ? ANYN_OK : FAIL(ANYN_INVALID, "has a quote that is never closed");
}

/* A # also starts a spreadsheet's errors, and is the whole name of a column of row numbers. */
bool starts_comment(const char *text)
{
    static const char *const fields[] = {",",    ";",    "DIV/0!", "N/A",   "NAME?", "NULL!",
                                         "NUM!", "REF!", "SPILL!", "CALC!", "VALUE!"};
    if (*text != '#')
        return false;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (strncmp(text + 1, fields[i], strlen(fields[i])) == 0)
            return false;
    return true;
}

static bool is_blank_or_comment(const struct rows *rows)
{
    const char *line = rows->next;
    while (is_padding(*line))
        line++;
    return is_line_end(*line) || (rows->has_comments && starts_comment(line));
}

anyn_status rows_next(struct rows *rows)
{
    for (start_row(rows); rows->next < rows->end; start_row(rows)) {
        if (is_blank_or_comment(rows)) {
            rows->next = next_line(rows->next);
            continue;
        }
        TRY(read_row(rows));
        /* A lone "" is how a table of one column keeps a missing value from being an empty row. */
        if (rows->filled != 0 || rows->count == 1)
            break;
    }
    return ANYN_OK;
}
