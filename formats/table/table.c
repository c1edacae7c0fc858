/* CSV, TSV and other tables of text. */
#include "formats/table/table.h"

#include <ctype.h>
#include <inttypes.h>

static bool has_line_with_digit(const struct source *source)
{
    bool has_digit = false;
    for (size_t i = 0; i < source->head_bytes; i++) {
        has_digit |= isdigit(source->head[i]) != 0;
        if (has_digit && (source->head[i] == '\n' || source->head[i] == '\r'))
            return true;
    }
    return false;
}

/* Text has no signature, so raw numbers that happen to look like it need a way past: --endian. */
static bool recognises(const struct source *source, const struct reading *reading)
{
    if (!looks_like_text(source))
        return false;
    if (!reading->dtype)
        return true;
    return !reading->endian && !reading->offset && !text_wide_encoding(source) &&
           has_line_with_digit(source);
}

anyn_status table_blame_row(const struct table *table, const char *row, anyn_status status)
{
    if (status != ANYN_INVALID)
        return status;
    return FAIL(status, "line %" PRIu64 " %s", text_line_number(&table->text, row), anyn_message());
}

/* Reading is fastest with the types known. They are guessed from the first rows, and in the rare
 * table that proves the guess wrong, the cells are read again. */
static anyn_status read_body(struct table *table)
{
    bool changed;
    TRY(table_read_cells(table, true));
    if (table->rows == 0)
        return FAIL(ANYN_INVALID, "holds no numbers: it is text with no rows of values; if it is "
                                  "raw numbers, give --dtype");
    TRY(table_settle_types(table, false, &changed));
    TRY(table_read_cells(table, false));
    TRY(table_settle_types(table, true, &changed));
    return changed ? table_read_cells(table, false) : ANYN_OK;
}

static anyn_status read_table(struct table *table, struct array_file *file)
{
    TRY(text_load(&table->text, file, &table->reading->skipped_lines));
    table->has_quotes = strchr(table->text.start, '"') != NULL;
    TRY(table_find_dialect(table));
    TRY(table_find_layout(table));
    TRY(table_check_comments(table));
    TRY(read_body(table));
    if (table->has_header)
        file->header_line = text_line_number(&table->text, table->first_row);
    if (table->body_end != table->text.end)
        omission_add(&file->omissions[TOTALS_ROW], table->body_end,
                     text_line_number(&table->text, table->body_end));
    free(table->text.bytes.data);
    table->text = (struct text){0};
    return table_add_arrays(table, file);
}

static anyn_status check_dtype_fits(const struct reading *reading)
{
    if (!reading->dtype || reading->dtype == ANYN_I64 || reading->dtype == ANYN_F64)
        return ANYN_OK;
    return FAIL(ANYN_INVALID,
                "is a table of text, which is read as i64 or f64: leave out the type, "
                "or add --endian little to read its bytes as raw numbers");
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    TRY(check_dtype_fits(reading));
    TRY(rows_prepare());
    struct table table = {.reading = reading,
                          .notation.c_locale = newlocale(LC_ALL_MASK, "C", NULL)};
    if (!table.notation.c_locale)
        return out_of_memory();
    anyn_status status = read_table(&table, file);
    table_free_cells(&table);
    for (size_t i = 0; i < table.width; i++) {
        free(table.columns[i].name);
        free(table.columns[i].first_text);
    }
    free(table.columns);
    free(table.text.bytes.data);
    freelocale(table.notation.c_locale);
    return status;
}

const struct format table_format = {.recognises = recognises, .list_arrays = list_arrays};
