/* From a caller's edges to the binning that the back ends work by. */
#ifndef ANYN_HISTOGRAM_EDGES_H
#define ANYN_HISTOGRAM_EDGES_H

#include "histogram/rule.h"

anyn_status check_edges(const double *edges, uint64_t bins);

/* Fills in `lasts`, which has room for a rank for each bin, and the binning, with no line. That
 * has no bins if no value of the type is in any. Returns which of the caller's is its first. */
uint32_t round_edges(struct binning *binning, void *lasts, anyn_dtype dtype, const double *edges,
                     uint32_t bins);

/* Gives the binning a line if one fits. It needs the default floating-point mode. `edges` start at
 * its first bin. */
void fit_line(struct binning *binning, anyn_dtype dtype, const double *edges);

/* The slot of an element of one byte. */
uint32_t slot_of_byte(const struct binning *binning, anyn_dtype dtype, unsigned byte);

/* The slot that a kernel counts a zero in. */
uint32_t slot_of_zero(const struct binning *binning);

#endif
