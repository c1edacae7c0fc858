/* From cells to arrays: one a column if there is a header, and otherwise one of all the numbers. */
#include "cpu/threads.h"
#include "formats/table/table.h"

/* Where a column's numbers go. */
struct destination {
    union cell *first;
    size_t stride;
};

struct move {
    struct table *table;
    struct destination *destinations;
};

static bool holds_numbers(const struct column *column)
{
    return column->type == COLUMN_INTEGERS || column->type == COLUMN_REALS;
}

static anyn_status join_strings(const struct table *table, size_t column, struct buffer *joined)
{
    for (const struct piece *piece = table->pieces; piece < table->pieces + table->piece_count;
         piece++) {
        const union cell *cells = (const union cell *)piece->cells.data;
        for (uint64_t row = 0; row < piece->rows; row++) {
            const char *string = piece->strings.data + cells[row * table->width + column].text;
            TRY(buffer_append_string(joined, string, strlen(string)));
        }
    }
    return ANYN_OK;
}

/* Its content is its fields, each with a NUL after it. */
static anyn_status add_text(const struct table *table, size_t index, struct array_file *file)
{
    const struct column *column = &table->columns[index];
    char number[32];
    snprintf(number, sizeof number, "column %zu", index + 1);
    struct array *array;
    TRY(array_file_add(file, column->name ? column->name : number, &array));
    struct buffer joined = {0};
    anyn_status status = join_strings(table, index, &joined);
    array->not_numbers = column->is_labels ? "row labels" : "text";
    array->shape = (struct shape){1, {table->rows}};
    array->dtype = ANYN_U8;
    array->held = joined.data;
    array->count = joined.size;
    TRY(status);
    if (column->is_labels)
        return ANYN_OK;
    /* A sample shows why numbers with units or thousands separators were not taken for numbers. */
    array->detail = strdup(column->first_text);
    return array->detail ? ANYN_OK : out_of_memory();
}

/* Adds one array for the columns of numbers from `first` up to `end`, and leaves it to be filled.
 */
static anyn_status add_numbers(const struct move *move, size_t first, size_t end,
                               struct array_file *file)
{
    const struct table *table = move->table;
    size_t width = 0;
    anyn_dtype integers = ANYN_I64;
    for (size_t i = first; i < end; i++) {
        width += holds_numbers(&table->columns[i]);
        if (holds_numbers(&table->columns[i]) && table->columns[i].seen.huge_integer)
            integers = ANYN_U64;
    }
    if (width == 0)
        return ANYN_OK;

    struct array *array;
    TRY(array_file_add(file, table->columns[first].name, &array));
    array->shape = (struct shape){width == 1 ? 1 : 2, {table->rows, width}};
    array->count = table->rows * width;
    union cell *cells = calloc(array->count, sizeof *cells);
    if (!cells)
        return out_of_memory();
    array->held = (char *)cells;
    for (size_t i = first; i < end; i++) {
        if (holds_numbers(&table->columns[i])) {
            array->dtype = table->columns[i].type == COLUMN_REALS ? ANYN_F64 : integers;
            move->destinations[i] = (struct destination){cells++, width};
        }
    }
    return ANYN_OK;
}

static anyn_status add_arrays(const struct move *move, struct array_file *file)
{
    const struct table *table = move->table;
    if (!table->has_header)
        TRY(add_numbers(move, 0, table->width, file));
    for (size_t i = 0; i < table->width; i++) {
        const struct column *column = &table->columns[i];
        struct array *only_named;
        if (column->is_unwanted)
            TRY(array_file_add(file, column->name, &only_named));
        else if (column->type == COLUMN_TEXT)
            TRY(add_text(table, i, file));
        else if (table->has_header)
            TRY(add_numbers(move, i, i + 1, file));
    }
    return ANYN_OK;
}

static void move_numbers(void *context, uint64_t index, unsigned worker)
{
    (void)worker;
    const struct move *move = context;
    size_t width = move->table->width;
    struct piece *piece = &move->table->pieces[index];
    const union cell *cells = (const union cell *)piece->cells.data;
    for (size_t column = 0; column < width; column++) {
        struct destination to = move->destinations[column];
        for (uint64_t row = 0; to.first && row < piece->rows; row++)
            to.first[(piece->rows_before + row) * to.stride] = cells[row * width + column];
    }
    free(piece->cells.data);
    piece->cells = (struct buffer){0};
}

anyn_status table_add_arrays(struct table *table, struct array_file *file)
{
    struct move move = {table, calloc(table->width, sizeof *move.destinations)};
    anyn_status status = move.destinations ? add_arrays(&move, file) : out_of_memory();
    if (status == ANYN_OK)
        parallel_for(table->piece_count, MOST_TABLE_THREADS, move_numbers, &move);
    free(move.destinations);
    return status;
}
