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

/* Widens the columns to fit the cells; and, unless `out` is NULL, writes the cells in them. */
static void lay_out(const char *text, const char *last_newline, int widths[GRID_COLUMNS], FILE *out)
{
    for (int column = 0; text <= last_newline;) {
        size_t bytes = strcspn(text, "\t\n");
        int width = (int)min_u64(text_width(text, bytes), WIDEST_COLUMN);
        int ends_line = text[bytes] != '\t' || column == GRID_COLUMNS - 1;
        if (!ends_line && width > widths[column])
            widths[column] = width;
        int padding = ends_line || text[bytes + 1] == '\n' ? 0 : widths[column] - width + GAP;
        if (out)
            fprintf(out, "%.*s%*s%s", (int)bytes, text, padding, "", ends_line ? "\n" : "");
        column = ends_line ? 0 : column + 1;
        text += bytes + 1;
    }
}

/* Writes out the lines that are whole. */
static void write_lines(struct grid *grid)
{
    struct buffer *text = &grid->text;
    char *end = text->size != 0 ? memrchr(text->data, '\n', text->size) : NULL;
    if (!end || shortage_noted())
        return;
    size_t bytes = end + 1 - text->data;
    lay_out(text->data, end, grid->widths, NULL);
    lay_out(text->data, end, grid->widths, grid->out);
    memmove(text->data, end + 1, text->size -= bytes);
}

/* open_memstream would drop what it has no room for, and give no sign. */
static ssize_t keep_cells(void *context, const char *data, size_t bytes)
{
    struct grid *grid = context;
    if (!shortage_note(buffer_append(&grid->text, data, bytes) == ANYN_OK))
        return 0;
    if (grid->text.size > MOST_HELD && memchr(data, '\n', bytes))
        write_lines(grid);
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
    write_lines(grid);
    free(grid->text.data);
}

void grid_write_number(FILE *cells, bool exists, struct digits value)
{
    fprintf(cells, "\t%s%s", exists && value.text[0] == '-' ? "" : " ",
            exists ? grouped(value).text : "none");
}
