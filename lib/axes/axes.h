/* For fronts whose arrays belong to a stream. */
#ifndef ANYN_AXES_AXES_H
#define ANYN_AXES_AXES_H

#include "anyn.h"

/* anyn_reduce_axes, but if both arrays are in the worker's own GPU memory and every line is sure to
 * have its figure, it returns once the work is queued on options->stream. */
anyn_status reduce_axes_in_stream(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                                  anyn_dtype out_dtype, const anyn_options *options);

#endif
