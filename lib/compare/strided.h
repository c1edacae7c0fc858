/* The comparison of two views that are not both plain arrays. */
#ifndef ANYN_COMPARE_STRIDED_H
#define ANYN_COMPARE_STRIDED_H

#include "compare/partial.h"
#include "views/box.h"

/* `comparison` is started and empty. `box` is all of the views, with the axes of its layout. */
anyn_status compare_strided(struct comparison *comparison, const struct view *views,
                            const struct box *box, const struct placement *placement,
                            const anyn_options *options);

#endif
