/* Reading the body's fields into cells, a piece of the text to each thread. */
#include "core/plural.h"
#include "core/shared.h"
#include "cpu/threads.h"
#include "formats/table/table.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    LEAST_PIECE_BYTES = 64 << 10, /* a millisecond of work */
    MOST_PIECE_BYTES = 1 << 20,
    FEWEST_PIECES = 64,
    FIRST_ROWS = 256, /* nearly always show every column's type */
    /* Of the empty fields that end the first row. They take memory in every row, so with no bound a
     * small file could fill it. */
    MOST_LEFT_OUT = 16
};

/* What the threads share. */
struct pass {
    struct table *table;
    uint64_t most_rows;   /* of a piece */
    pthread_mutex_t lock; /* guards the columns' sightings, and changes to what follows */
    atomic_size_t first_failed;
    anyn_status status;
    const char *failed_row;
    char message[MESSAGE_BYTES];
};

static void note_first(const char **first, const char *row)
{
    if (row && (!*first || row < *first))
        *first = row;
}

static void note_field(struct sightings *seen, const char *field, enum field_kind kind,
                       const char *row)
{
    seen->not_empty |= *field != '\0';
    if (kind == FIELD_REAL && !seen->real) /* in a column of reals, integers have that kind too */
        seen->real = field[strspn(field, "+-0123456789")] != '\0';
    seen->missing |= kind == FIELD_MISSING;
    if (kind != FIELD_MISSING)
        note_first(kind == FIELD_TEXT ? &seen->text : &seen->number, row);
    seen->not_unsigned |= kind == FIELD_HUGE_INTEGER || *field == '-';
    if (kind == FIELD_HUGE_INTEGER || kind == FIELD_UNSIGNED)
        note_first(&seen->huge_integer, row);
}

static void read_real(double *value, char *field, struct notation notation, struct sightings *seen,
                      const char *row)
{
    int64_t integer;
    note_field(seen, field, field_read_real(field, notation, value), row);
    if (!seen->real && fabs(*value) >= 0x1p53 &&
        (field_read_integer(field, notation, &integer) != FIELD_INTEGER ||
         (int128)*value != integer))
        note_first(&seen->rounded_integer, row);
}

static void merge_sightings(struct sightings *all, const struct sightings *more)
{
    note_first(&all->number, more->number);
    note_first(&all->text, more->text);
    note_first(&all->huge_integer, more->huge_integer);
    note_first(&all->rounded_integer, more->rounded_integer);
    all->not_unsigned |= more->not_unsigned;
    all->real |= more->real;
    all->missing |= more->missing;
    all->not_empty |= more->not_empty;
}

static anyn_status check_width(const struct table *table, const struct rows *row)
{
    if (row->count >= table->least_width && row->count + MOST_LEFT_OUT >= table->width &&
        row->filled <= table->width)
        return ANYN_OK;
    bool may_be_decimal = table->separator == ',' && row->count > table->width;
    return FAIL(ANYN_INVALID,
                "has %zu field%s, but line %" PRIu64
                " has %zu; pass over a title or another stray line with --skip-lines%s",
                row->count, plural(row->count), text_line_number(&table->text, table->first_row),
                table->width,
                may_be_decimal ? ", or give --decimal comma for numbers like 1,5" : "");
}

static anyn_status read_row(const struct table *table, const struct rows *row, struct piece *piece,
                            struct sightings *seen)
{
    TRY(check_width(table, row));
    TRY(buffer_reserve(&piece->cells, table->width * sizeof(union cell)));
    union cell *cells = (union cell *)piece->cells.data + piece->rows++ * table->width;
    piece->cells.size += table->width * sizeof *cells;

    char *field = row->fields.data;
    for (size_t i = 0; i < table->width; i++) {
        const struct column *column = &table->columns[i];
        if (column->is_unwanted)
            seen[i].not_empty |= *field != '\0';
        else if (column->type == COLUMN_REALS)
            read_real(&cells[i].real, field, table->notation, &seen[i], row->start);
        else
            note_field(&seen[i], field,
                       field_read_integer(field, table->notation, &cells[i].integer), row->start);
        if (column->type == COLUMN_TEXT) {
            cells[i].text = piece->strings.size;
            TRY(buffer_append_string(&piece->strings, field, strlen(field)));
        }
        /* Past the row's end, the last field's NUL serves as every empty one. */
        field = i + 1 < row->count ? field_after(field) : row->fields.data + row->fields.size - 1;
    }
    return ANYN_OK;
}

static anyn_status read_rows(const struct pass *pass, struct rows *rows, struct piece *piece,
                             struct sightings *seen)
{
    while (piece->rows < pass->most_rows) {
        TRY(rows_next(rows));
        if (rows->count == 0)
            break;
        TRY(read_row(pass->table, rows, piece, seen));
    }
    return ANYN_OK;
}

static void read_piece(void *context, uint64_t index, unsigned worker)
{
    (void)worker;
    struct pass *pass = context;
    struct table *table = pass->table;
    if (index > pass->first_failed)
        return;
    struct piece piece = table->pieces[index]; /* a copy, since neighbours share cache lines */
    struct sightings *seen = calloc(table->width, sizeof *seen);
    struct rows rows;
    table_open_rows(table, &rows, piece.from, piece.end);
    anyn_status status = seen ? read_rows(pass, &rows, &piece, seen) : out_of_memory();
    table->pieces[index] = piece;

    pthread_mutex_lock(&pass->lock);
    for (size_t i = 0; status == ANYN_OK && i < table->width; i++)
        merge_sightings(&table->columns[i].seen, &seen[i]);
    if (status != ANYN_OK && index < pass->first_failed) {
        pass->first_failed = index;
        pass->status = status;
        pass->failed_row = rows.start;
        snprintf(pass->message, sizeof pass->message, "%s", anyn_message());
    }
    pthread_mutex_unlock(&pass->lock);
    rows_close(&rows);
    free(seen);
}

static anyn_status cut_into_pieces(struct table *table, size_t piece_bytes)
{
    table->pieces =
        calloc((table->body_end - table->body) / piece_bytes + 1, sizeof *table->pieces);
    if (!table->pieces)
        return out_of_memory();
    for (const char *from = table->body; from < table->body_end;) {
        size_t left = table->body_end - from;
        const char *end = left > piece_bytes ? next_line(from + piece_bytes) : table->body_end;
        table->pieces[table->piece_count++] = (struct piece){.from = from, .end = end};
        from = end;
    }
    return ANYN_OK;
}

anyn_status table_read_cells(struct table *table, bool only_first_rows)
{
    table_free_cells(table);
    /* A line end may be inside quotes, and only reading from the start can tell. */
    bool in_one_piece = only_first_rows || (table->has_quotes && strchr(table->body, '"'));
    size_t share = max_u64((table->body_end - table->body) / FEWEST_PIECES, LEAST_PIECE_BYTES);
    TRY(cut_into_pieces(table, in_one_piece ? SIZE_MAX : min_u64(share, MOST_PIECE_BYTES)));
    struct pass pass = {
        .table = table,
        .most_rows = only_first_rows ? FIRST_ROWS : UINT64_MAX,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .first_failed = SIZE_MAX,
    };
    parallel_for(table->piece_count, MOST_TABLE_THREADS, read_piece, &pass);
    if (pass.status == ANYN_NO_MEMORY)
        return FAIL(pass.status, "out of memory: a table is held whole");
    if (pass.status != ANYN_OK)
        return table_blame_row(table, pass.failed_row, FAIL(pass.status, "%s", pass.message));
    for (size_t i = 0; i < table->piece_count; i++) {
        table->pieces[i].rows_before = table->rows;
        table->rows += table->pieces[i].rows;
    }
    return ANYN_OK;
}

void table_free_cells(struct table *table)
{
    for (size_t i = 0; i < table->piece_count; i++) {
        free(table->pieces[i].cells.data);
        free(table->pieces[i].strings.data);
    }
    free(table->pieces);
    table->pieces = NULL;
    table->piece_count = table->rows = 0;
}
