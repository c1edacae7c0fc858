/* A box's elements in index order. An element's rank is the number that come before it, which is
 * its position in the same box with the axes sorted. */
#ifndef ANYN_VIEWS_RANKING_H
#define ANYN_VIEWS_RANKING_H

#include "views/divisor.h"

/* Each is at least 2 long, and there are at most DIVISION_LIMIT elements. */
enum { RANKED_AXES = 31 };

struct ranked_axis {
    uint32_t stride; /* in positions */
    struct divisor by_stride;
    int32_t step;  /* in ranks */
    uint32_t drop; /* the most that the axes within it can take off a rank */
};

struct ranking {
    uint32_t axes;
    uint32_t origin; /* the rank of position 0 */
    struct ranked_axis along[RANKED_AXES];
};

/* No position from `first` to `last` has a lower rank. If the two are one, this is its rank. */
SHARED uint32_t lowest_rank(const struct ranking *ranking, uint32_t first, uint32_t last)
{
    uint32_t rank = ranking->origin;
    ROLLED
    for (uint32_t axis = 0; axis < ranking->axes; axis++) {
        struct ranked_axis along = ranking->along[axis];
        uint32_t from = divide_by(along.by_stride, first);
        uint32_t to = divide_by(along.by_stride, last);
        rank += (along.step < 0 ? to : from) * along.step;
        if (from != to)
            return rank - along.drop;
        first -= from * along.stride;
        last -= from * along.stride;
    }
    return rank;
}

struct box;

void ranking_of(struct ranking *ranking, const struct box *box);

#endif
