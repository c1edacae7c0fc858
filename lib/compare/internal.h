/* What the project's own fronts need of the comparison, beyond the public calls. */
#ifndef ANYN_COMPARE_INTERNAL_H
#define ANYN_COMPARE_INTERNAL_H

#include "anyn.h"

/* anyn_compare_views, but it starts a partial and leaves the pairs in that, as if they were flat.
 * Its region means nothing. */
anyn_status compare_take_views(anyn_compare_partial *partial, const anyn_view *a,
                               const anyn_view *b, const anyn_comparison *comparison,
                               const anyn_options *options);

/* anyn_compare_merge for such partials, with the indices of `other` following those of `partial`.
 */
anyn_status compare_append(anyn_compare_partial *partial, const anyn_compare_partial *other);

#endif
