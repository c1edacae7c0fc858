#include "jobs/shared/grid.h"

#include "core/shared.h"
#include "jobs/shared/names.h"
#include "jobs/shared/shortage.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_HELD = 4 << 20, /* bytes of cells, which is tens of thousands of lines */
    WIDEST_COLUMN = 80,  /* one long name should not push every other line off the screen */
    GAP = 2
};

struct cell {
    int column, width;
    size_t bytes;
    bool ends_line;
};

static inline struct cell cell_at(const char *text, int column)
{
    size_t bytes = 0;
    unsigned char all_bits = 0;
    for (; text[bytes] != '\t' && text[bytes] != '\n'; bytes++)
        all_bits |= text[bytes];
    size_t width = all_bits < 0x80 ? bytes : text_width(text, bytes);
    return (struct cell){column, (int)min_u64(width, WIDEST_COLUMN), bytes,
                         text[bytes] == '\n' || column == GRID_COLUMNS - 1};
}

static void widen_columns(struct grid *grid, const char *end)
{
    struct cell cell = {.ends_line = true};
    for (const char *at = grid->text.data; at < end; at += cell.bytes + 1) {
        cell = cell_at(at, cell.ends_line ? 0 : cell.column + 1);
        if (!cell.ends_line && cell.width > grid->widths[cell.column])
            grid->widths[cell.column] = cell.width;
    }
}

static void write_cells(const struct grid *grid, const char *end)
{
    char spaces[WIDEST_COLUMN + GAP];
    memset(spaces, ' ', sizeof spaces);
    struct cell cell = {.ends_line = true};
    flockfile(grid->out);
    for (const char *at = grid->text.data; at < end; at += cell.bytes + 1) {
        cell = cell_at(at, cell.ends_line ? 0 : cell.column + 1);
        fwrite_unlocked(at, 1, cell.bytes, grid->out);
        if (cell.ends_line)
            fputc_unlocked('\n', grid->out);
        else if (at[cell.bytes + 1] != '\n')
            fwrite_unlocked(spaces, 1, grid->widths[cell.column] - cell.width + GAP, grid->out);
    }
    funlockfile(grid->out);
}

/* Writes out, and lets go of, the text before `end`. */
static void write_up_to(struct grid *grid, const char *end)
{
    struct buffer *text = &grid->text;
    widen_columns(grid, end);
    write_cells(grid, end);
    memmove(text->data, end, text->size -= end - text->data);
}

/* open_memstream would drop what it has no room for, and give no sign. */
static ssize_t keep_cells(void *context, const char *data, size_t bytes)
{
    struct grid *grid = context;
    struct buffer *text = &grid->text;
    if (!shortage_note(!shortage_noted() && buffer_append(text, data, bytes) == ANYN_OK))
        return 0;
    /* Where it is cut decides the widths, and must not depend on the pieces that it came in. */
    size_t from = max_u64(text->size - bytes, MOST_HELD);
    const char *newline =
        from < text->size ? memchr(text->data + from, '\n', text->size - from) : NULL;
    if (newline)
        write_up_to(grid, newline + 1);
    return ferror(grid->out) ? 0 : (ssize_t)bytes;
}

FILE *grid_start(struct grid *grid, FILE *out)
{
    *grid = (struct grid){.out = out};
    grid->cells = fopencookie(grid, "w", (cookie_io_functions_t){.write = keep_cells});
    return shortage_note(grid->cells) ? grid->cells : out;
}

void grid_finish(struct grid *grid)
{
    if (!grid->cells)
        return;
    fclose(grid->cells);
    const struct buffer *text = &grid->text;
    const char *newline = text->size != 0 ? memrchr(text->data, '\n', text->size) : NULL;
    if (newline && !shortage_noted())
        write_up_to(grid, newline + 1);
    free(grid->text.data);
}

void grid_write_number(FILE *cells, bool exists, struct digits value)
{
    fputs(exists && value.text[0] == '-' ? "\t" : "\t ", cells);
    fputs(exists ? grouped(value).text : "none", cells);
}
