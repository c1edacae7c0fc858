/* From what a caller asks for to the terms that the back ends work by. */
#ifndef ANYN_COMPARE_TERMS_H
#define ANYN_COMPARE_TERMS_H

#include "compare/partial.h"

/* With no shape, the layout is one axis of INT64_MAX elements. */
anyn_status terms_of(struct terms *terms, const anyn_comparison *comparison);

anyn_status layout_of(struct layout *layout, const uint64_t *shape, int axes);

#endif
