/* Choosing a histogram's edges. */
#ifndef ANYN_JOBS_STATS_BINS_H
#define ANYN_JOBS_STATS_BINS_H

#include "anyn.h"

#include <stdbool.h>

/* Each needs room for one more edge than this. */
enum { ROUND_BINS = 25 };

/* As numpy.linspace gives them. `low` and `high` are finite. */
void even_edges(double *edges, uint64_t bins, double low, double high);

/* Multiples of 1, 2 or 5 times a power of ten, that take in both ends. For whole numbers, each bin
 * spans equally many. Returns the number of bins, or 0 if an f64 cannot tell such edges apart. */
uint64_t round_numbered_edges(double *edges, double low, double high, bool are_whole);

#endif
