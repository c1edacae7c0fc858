/* What the project's own fronts need of the reductions, beyond the public calls. */
#ifndef ANYN_REDUCE_INTERNAL_H
#define ANYN_REDUCE_INTERNAL_H

#include "anyn.h"

/* Makes `partial`, which is started and empty, that of a whole view of its type. */
anyn_status partial_take_view(anyn_partial *partial, const anyn_view *x,
                              const anyn_options *options);

/* anyn_partial_merge, with the indices of `other` following all those of `partial`. */
anyn_status partial_append(anyn_partial *partial, const anyn_partial *other);

#endif
