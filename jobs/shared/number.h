/* Whole numbers as people write them, evaluated exactly:
 *
 *     3628800   3,628,800   1e12   2.5e9   10!   2^32+1   2^64-1e9
 *
 * A failure's message quotes the text as it was typed. */
#ifndef ANYN_JOBS_SHARED_NUMBER_H
#define ANYN_JOBS_SHARED_NUMBER_H

#include "anyn.h"

/* Accepts 0 to `most`. Every step on the way must be whole, and below 2^127 in magnitude. */
anyn_status parse_number(const char *text, uint64_t most, uint64_t *number);

/* Reads a number as C writes it, whatever the locale, and moves `text` past it. It is NaN if there
 * is none, or if it is too small for an f64. */
anyn_status parse_real(const char **text, double *number);

#endif
