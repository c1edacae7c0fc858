#include "compare/strided.h"

#include "compare/cpu.h"
#include "compare/leads.h"
#include "compare/terms.h"
#include "core/status.h"
#include "views/traverse.h"

#include <pthread.h>

_Static_assert((int)COMPARE_LEADS <= (int)MAX_LEADS, "a traversal keeps too few leads");

struct job {
    struct comparison *total;
    pthread_mutex_t lock; /* of all but its terms */
};

/* A block is compared as two arrays of its own shape. */
static anyn_status start(struct comparison *part, struct job *job, const struct view_block *block)
{
    const struct box *box = block->box;
    uint64_t shape[ANYN_MAX_AXES];
    struct terms terms = {.rule = job->total->terms.rule};
    for (int axis = 0; axis < box->axes; axis++)
        shape[axis] = box->along[axis].extent;
    TRY(layout_of(&terms.layout, shape, box->axes));
    comparison_start(part, &terms);
    if (!block->in_index_order)
        return ANYN_OK;
    /* The largest errors before it spare it the work of finding smaller ones. They stand in for its
     * first pair, and so lose to themselves when they are merged back. */
    pthread_mutex_lock(&job->lock);
    for (int error = 0; error < ERRORS; error++) {
        struct witness worst = job->total->worst[error];
        if (worst.index < box_index(box, 0))
            part->worst[error] = (struct witness){0, worst.a, worst.b};
    }
    pthread_mutex_unlock(&job->lock);
    return ANYN_OK;
}

/* Turns the witnesses' positions into indices, and tells the block its leads. */
static void locate_witnesses(struct comparison *part, struct view_block *block)
{
    for (int lead = 0; lead < COMPARE_LEADS; lead++) {
        struct witness *witness = witness_of(part, lead);
        if (witness->index == ANYN_NO_INDEX)
            continue;
        uint128 score = lead < ERRORS ? score_of_witness(&part->terms.rule, lead, *witness) : 1;
        block->leads[lead] = (struct lead){score, witness->index};
        witness->index = box_index(block->numbering, witness->index);
    }
}

/* Two opposite corners bound a region, however its axes are ordered or turned. */
static void locate_region(struct comparison *part, const struct box *box,
                          const struct layout *whole)
{
    const struct layout *layout = &part->terms.layout;
    bool is_empty = part->tallies[FINITE_MISMATCHES] == 0;
    uint64_t corners[2] = {0, 0};
    for (uint64_t axis = 0; axis < layout->axes && !is_empty; axis++) {
        uint64_t stride = layout->periods[axis + 1];
        corners[0] += part->region[axis].low / stride * stride;
        corners[1] += part->region[axis].high / stride * stride;
    }
    for (uint64_t axis = 0; axis < whole->axes; axis++)
        part->region[axis] = empty_range();
    for (int i = 0; i < 2 && !is_empty; i++) {
        uint64_t index = box_index(box, corners[i]);
        for (uint64_t axis = 0; axis < whole->axes; axis++)
            range_add(&part->region[axis], index % whole->periods[axis],
                      index % whole->periods[axis]);
    }
}

static void keep_only_witnesses(struct comparison *part)
{
    part->count = 0;
    memset(part->tallies, 0, sizeof part->tallies);
    memset(part->squares, 0, sizeof part->squares);
}

static anyn_status take(void *context, struct view_block *block)
{
    struct job *job = context;
    struct pairs pairs = {block->arrays[0], block->arrays[1], block->box->count, 0};
    struct comparison part;
    TRY(start(&part, job, block));
    if (block->placement.gpu != ANYN_CPU)
        TRY(compare_with_gpu(&part, pairs, &block->placement, &block->arrangement));
    else
        compare_piece(&part, pairs);
    if (block->is_review)
        keep_only_witnesses(&part);
    locate_witnesses(&part, block);
    locate_region(&part, block->box, &job->total->terms.layout);
    pthread_mutex_lock(&job->lock);
    merge_into(job->total, &part);
    pthread_mutex_unlock(&job->lock);
    return ANYN_OK;
}

/* A kernel finds coordinates from places in a stencil's span, so each step must divide the last. */
static bool may_share_stencil(const struct box *box, bool has_region)
{
    for (int axis = 0; axis < box->axes; axis++) {
        int64_t step = box->along[axis].steps[0];
        if (step != box->along[axis].steps[1] || step == 0 ||
            (has_region && axis != 0 && box->along[axis - 1].steps[0] % step != 0))
            return false;
    }
    return true;
}

anyn_status compare_strided(struct comparison *comparison, const struct view_pair *pair)
{
    struct job job = {comparison, PTHREAD_MUTEX_INITIALIZER};
    struct traversal traversal = traversal_of(pair, take, &job);
    anyn_dtype dtype = pair->views[0].dtype;
    traversal.has_leads = !(comparison->terms.rule.flags & ANYN_COUNT_ONLY);
    traversal.takes_lattices = dtype == pair->views[1].dtype;
    traversal.takes_stencils = traversal.takes_lattices && reads_stencils(dtype) &&
                               may_share_stencil(&pair->box, traversal.has_leads);
    return traverse(&traversal);
}
