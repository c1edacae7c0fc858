/* The figures of a reduction that depend on the order of the elements; see views/traverse.h. */
#ifndef ANYN_REDUCE_LEADS_H
#define ANYN_REDUCE_LEADS_H

#include "reduce/rule.h"

/* The leads are each side's extreme, and then this. */
enum { FIRST_NAN = SIDES, REDUCE_LEADS };

SHARED bool needs_lead(struct question question, int lead)
{
    if (lead != FIRST_NAN)
        return question.figures & (lead == LOW ? ANYN_ARGMIN : ANYN_ARGMAX);
    unsigned figures = question.skip_nan ? ANYN_NONFINITE : ANYN_NONFINITE | NEEDS_INDEX;
    return is_float(question.dtype) && (question.figures & figures);
}

static inline uint64_t *index_of_lead(struct partial *partial, int lead)
{
    return lead == FIRST_NAN ? &partial->first_nan : &partial->extremes[lead].index;
}

#endif
