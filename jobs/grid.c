#include "jobs/grid.h"

#include "core/shared.h"
#include "jobs/names.h"
#include "jobs/shortage.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 16,
    WIDEST_COLUMN = 80, /* one long name should not push every other line off the screen */
    GAP = 2
};

/* open_memstream would drop what it has no room for, and give no sign. */
static ssize_t keep_cells(void *text, const char *data, size_t bytes)
{
    return shortage_note(buffer_append(text, data, bytes) == ANYN_OK) ? (ssize_t)bytes : 0;
}

FILE *grid_start(struct grid *grid, FILE *out)
{
    *grid = (struct grid){.out = out};
    grid->cells = fopencookie(&grid->text, "w", (cookie_io_functions_t){.write = keep_cells});
    return grid->cells ? grid->cells : out; /* without memory, the tabs will do */
}

/* Widens the columns to fit the cells; and, unless `out` is NULL, writes the cells in them. */
static void lay_out(const char *text, int widths[MAX_COLUMNS], FILE *out)
{
    for (int column = 0; *text;) {
        size_t bytes = strcspn(text, "\t\n");
        int width = (int)min_u64(text_width(text, bytes), WIDEST_COLUMN);
        int ends_line = text[bytes] != '\t' || column == MAX_COLUMNS - 1;
        if (!ends_line && width > widths[column])
            widths[column] = width;
        int padding = ends_line || text[bytes + 1] == '\n' ? 0 : widths[column] - width + GAP;
        if (out)
            fprintf(out, "%.*s%*s%s", (int)bytes, text, padding, "", ends_line ? "\n" : "");
        column = ends_line ? 0 : column + 1;
        text += bytes + (text[bytes] != '\0');
    }
}

void grid_finish(struct grid *grid)
{
    if (!grid->cells)
        return;
    int widths[MAX_COLUMNS] = {0};
    fputc('\0', grid->cells);
    fclose(grid->cells);
    if (!shortage_noted()) {
        lay_out(grid->text.data, widths, NULL);
        lay_out(grid->text.data, widths, grid->out);
    }
    free(grid->text.data);
}

void grid_write_number(FILE *cells, bool exists, struct digits value)
{
    fprintf(cells, "\t%s%s", exists && value.text[0] == '-' ? "" : " ",
            exists ? grouped(value).text : "none");
}
