/* Cuts work that involves a GPU into slabs of whole lines: few enough to be staged, if they must
 * be, and to let progress be heard. A line too long for that is reduced as a view of its own. */
#include "axes/backends.h"
#include "axes/outcome.h"
#include "axes/partial_line.h"
#include "axes/request.h"
#include "reduce/strided.h"

/* 0 if even one is too long. */
static uint64_t most_lines(const struct outcome *outcome, const struct request *request,
                           const struct placement *placement)
{
    uint64_t size = size_of(request->x.dtype);
    uint64_t positions = positions_of(request);
    if (needs_staging(placement, AXES_IN))
        return SLAB_BYTES / size / positions;
    if (placement->device == ANYN_CPU)
        return UINT64_MAX;
    if (positions >> LOG2_GPU_LINE != 0)
        return 0;
    if (!outcome->reporter.options->progress)
        return UINT64_MAX;
    if (placement->memories[AXES_IN].kind == MEMORY_PINNED)
        return ((uint64_t)1 << LOG2_PINNED_SLAB) / positions;
    /* Reading all of a card's memory is quick too, so only lines that overlap are cut. */
    return max_u64((uint64_t)1 << LOG2_GPU_SLAB, view_span(&request->x).bytes / size) / positions;
}

/* Narrows a request to at most `most` lines with consecutive slots, from `first`, which is where
 * the last such slab ended. Returns how many. */
static uint64_t narrow(struct request *slab, uint64_t first, uint64_t most)
{
    struct view *x = &slab->x;
    uint64_t count = 1;
    slab->out = (char *)slab->out + first * slab->query.out_bytes;
    for (int axis = x->axes - 1; axis >= 0; axis--) {
        if (slab->axes >> axis & 1)
            continue;
        uint64_t extent = x->shape[axis];
        uint64_t from = first % extent;
        first /= extent;
        x->data += (int64_t)from * x->strides[axis];
        x->shape[axis] = min_u64(extent - from, most);
        x->strides[axis] *= x->shape[axis] > 1;
        most = x->shape[axis] == extent ? most / extent : 1;
        count *= x->shape[axis];
    }
    x->count = count * slab->query.length;
    return count;
}

struct long_line {
    struct outcome *outcome;
    uint64_t positions;
};

static int hear_of_line(double done, void *context)
{
    const struct long_line *line = context;
    return report_outcome(line->outcome, done * (double)line->positions) != ANYN_OK;
}

static anyn_status answer_long_line(struct outcome *outcome, struct request *slab,
                                    const struct placement *placement)
{
    struct long_line line = {outcome, positions_of(slab)};
    anyn_options options = {.progress = hear_of_line, .progress_context = &line};
    struct partial partial;
    start_line(&partial, &slab->query);
    view_merge_axes(&slab->x, 1);
    TRY(reduce_strided(&partial, &slab->x, placement, &options));
    struct answer answer = partial_answer(&slab->query, &partial, 1);
    outcome->done += line.positions;
    outcome->troubles |= answer.trouble;
    options = (anyn_options){.stream = placement->stream};
    return anyn_fill(slab->out, &answer.bits, 1, slab->query.out_dtype, &options);
}

anyn_status axes_in_slabs(struct outcome *outcome, const struct request *request,
                          const struct placement *placement)
{
    uint64_t count = request->x.count / request->query.length;
    uint64_t most = most_lines(outcome, request, placement);
    if (needs_staging(placement, AXES_OUT))
        most = min_u64(most, SLAB_BYTES / request->query.out_bytes);
    for (uint64_t first = 0; first < count;) {
        struct request slab = *request;
        TRY(report_outcome(outcome, 0));
        first += narrow(&slab, first, max_u64(most, 1));
        TRY((most != 0 ? axes_with_gpu : answer_long_line)(outcome, &slab, placement));
    }
    return ANYN_OK;
}
