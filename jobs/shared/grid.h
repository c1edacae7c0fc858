/* Text in aligned columns. Write cells to the grid's stream, with a tab after each but the last of
 * its line. A line's last cell does not widen its column, unless it has a tab too. Each line ends
 * with a newline. A very long table is written as it comes, so its columns may widen on the way;
 * and once writing has failed, the grid's stream is in error too. */
#ifndef ANYN_JOBS_SHARED_GRID_H
#define ANYN_JOBS_SHARED_GRID_H

#include "formats/buffer.h"
#include "jobs/shared/digits.h"

#include <stdio.h>

enum { GRID_COLUMNS = 16 };

struct grid {
    FILE *out, *cells;
    struct buffer text;
    int widths[GRID_COLUMNS];
};

FILE *grid_start(struct grid *grid, FILE *out);
void grid_finish(struct grid *grid);

/* Starts a cell with a number or "none". A space stands in for a plus sign. */
void grid_write_number(FILE *cells, bool exists, struct digits value);

#endif
