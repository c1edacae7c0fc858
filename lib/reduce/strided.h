/* The reduction of a view that is no plain array. */
#ifndef ANYN_REDUCE_STRIDED_H
#define ANYN_REDUCE_STRIDED_H

#include "core/view.h"
#include "reduce/rule.h"

/* `partial` is started and empty, and the view has one element or more. */
anyn_status reduce_strided(struct partial *partial, const struct view *view,
                           const struct placement *placement, const anyn_options *options);

/* The same, but the partial is then only for finishing, as settle_on_cpu's is. */
anyn_status settle_strided(struct partial *partial, const struct view *view,
                           const struct placement *placement, const anyn_options *options);

#endif
