/* The figures of a comparison that depend on the order of the pairs; see views/traverse.h. */
#ifndef ANYN_COMPARE_LEADS_H
#define ANYN_COMPARE_LEADS_H

#include "compare/partial.h"

/* The leads are the worst of each error, and then these. */
enum { FIRST_FINITE = ERRORS, FIRST_NONFINITE, COMPARE_LEADS };

static inline struct witness *witness_of(struct comparison *comparison, int lead)
{
    return lead == FIRST_FINITE      ? &comparison->first_finite
           : lead == FIRST_NONFINITE ? &comparison->first_nonfinite
                                     : &comparison->worst[lead];
}

#endif
