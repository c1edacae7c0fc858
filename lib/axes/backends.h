/* What the entry point needs from each device. Both give the troubles of the lines that have no
 * answer, which never include UNPROVEN. */
#ifndef ANYN_AXES_BACKENDS_H
#define ANYN_AXES_BACKENDS_H

#include "core/placement.h"

struct lines;

/* The arrays of the placement. */
enum { AXES_IN, AXES_OUT };

/* `threads` is the most to use, or 0 for all. */
unsigned axes_on_cpu(const struct lines *lines, unsigned threads);

/* For all work that involves a GPU: as the worker, or only as the holder of an array. The worker
 * reaches the data. If it cannot reach the output, the lines are in slot order. */
anyn_status axes_with_gpu(unsigned *troubles, const struct lines *lines,
                          const struct placement *placement);

/* Loads every kernel on a GPU. */
anyn_status axes_warm_up(int device);

#endif
