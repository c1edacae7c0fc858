/* Writing many like lines, or entries, on all threads. Turning a result into text takes longer than
 * finding it, for a small array or a short line of one. */
#ifndef ANYN_JOBS_SHARED_LINES_H
#define ANYN_JOBS_SHARED_LINES_H

#include <stdint.h>
#include <stdio.h>

/* It may be called on any thread, and for the same line again. */
typedef void line_writer(FILE *out, const void *context, uint64_t line);

/* Writes each line from 0 in turn, until the stream fails. */
void write_lines(FILE *out, uint64_t count, line_writer *write, const void *context);

#endif
