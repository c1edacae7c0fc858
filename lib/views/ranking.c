#include "views/ranking.h"

#include "views/box.h"

#include <stdlib.h>

/* The elements that one step along an axis passes, in index order. */
static uint32_t ranks_in_a_step(const struct box *box, int axis)
{
    uint32_t ranks = 1;
    for (int other = 0; other < box->axes; other++)
        if (llabs(box->along[other].steps[INDICES]) < llabs(box->along[axis].steps[INDICES]))
            ranks *= box->along[other].extent;
    return ranks;
}

void ranking_of(struct ranking *ranking, const struct box *box)
{
    uint32_t stride = 1;
    ranking->axes = ranking->origin = 0;
    for (int axis = 0; axis < box->axes; axis++)
        ranking->axes += box->along[axis].extent != 1;
    for (int axis = box->axes - 1, kept = (int)ranking->axes; axis >= 0; axis--) {
        uint32_t extent = box->along[axis].extent;
        if (extent <= 1)
            continue;
        int32_t step = (int32_t)ranks_in_a_step(box, axis);
        bool falls = box->along[axis].steps[INDICES] < 0;
        ranking->along[--kept] =
            (struct ranked_axis){stride, divisor_of(stride), falls ? -step : step, ranking->origin};
        ranking->origin += falls ? (extent - 1) * step : 0;
        stride *= extent;
    }
}
