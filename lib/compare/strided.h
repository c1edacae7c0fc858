/* The comparison of two views that are not both plain arrays. */
#ifndef ANYN_COMPARE_STRIDED_H
#define ANYN_COMPARE_STRIDED_H

#include "compare/partial.h"
#include "views/pair.h"

/* `comparison` is started and empty, and the pair is not empty. */
anyn_status compare_strided(struct comparison *comparison, const struct view_pair *pair);

#endif
