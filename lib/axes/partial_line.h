/* A line's answer by way of the whole-array reduction. */
#ifndef ANYN_AXES_PARTIAL_LINE_H
#define ANYN_AXES_PARTIAL_LINE_H

#include "axes/exact_line.h"

static inline void start_line(struct partial *partial, const struct query *query)
{
    uint32_t figure = query->figure == ANYN_STD ? ANYN_VARIANCE : query->figure;
    partial_start(partial, (struct question){query->dtype, figure, query->skip_nan, query->ddof});
}

/* Uses up the partial, each of whose elements stands for `repeats`. An index is left as it is. */
static inline struct answer partial_answer(const struct query *query, struct partial *partial,
                                           uint64_t repeats)
{
    struct exact_line sums = {partial->nan_count, partial->inf_counts, partial->sum,
                              partial->squares};
    if (query->work != FIND_BEST)
        return exact_answer(query, sums, repeats);
    struct extreme best = partial->extremes[query->figure & NEEDS_LOW ? LOW : HIGH];
    if (nan_propagates(partial) || best.index == ANYN_NO_INDEX)
        return best_answer(query, query->scoring.nan_score, partial->first_nan);
    return best_answer(query, best.key, best.index);
}

#endif
