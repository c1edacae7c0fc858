#include "reduce/strided.h"

#include "core/status.h"
#include "reduce/backends.h"
#include "reduce/kernel.h"
#include "reduce/leads.h"
#include "views/traverse.h"

#include <pthread.h>

struct job {
    struct question question;
    const struct view *view;
    struct partial *total, *slack; /* with no slack, the sums are exact */
    pthread_mutex_t lock;          /* of those two */
};

/* Turns the positions in a block's partial into indices, and tells the block its leads. */
static void locate(struct partial *partial, struct view_block *block)
{
    struct question question = partial->question;
    for (int side = LOW; side < SIDES; side++) {
        struct extreme *best = &partial->extremes[side];
        if (best->index == ANYN_NO_INDEX)
            continue;
        if (needs_lead(question, side))
            block->leads[side] =
                (struct lead){(uint128)tie_key(question.dtype, best->key) + 1, best->index};
        best->index = box_index(block->numbering, best->index);
    }
    if (partial->first_nan == ANYN_NO_INDEX)
        return;
    block->leads[FIRST_NAN] = (struct lead){needs_lead(question, FIRST_NAN), partial->first_nan};
    partial->first_nan = box_index(block->numbering, partial->first_nan);
}

static void merge_leads(struct partial *total, const struct partial *other)
{
    total->first_nan = min_u64(total->first_nan, other->first_nan);
    for (int side = LOW; side < SIDES; side++)
        extreme_merge(total->question.dtype, &total->extremes[side], other->extremes[side]);
}

static void take_on_cpu(struct partial *partial, struct partial *slack, const struct job *job,
                        const struct view_block *block)
{
    if (block->arrays[0]) {
        estimate_on_cpu(partial, slack, block->arrays[0], block->box->count, 0, 1);
        return;
    }
    struct view rows;
    box_view(&rows, block->box, job->view, 0);
    estimate_rows_on_cpu(partial, slack, &rows);
}

static anyn_status take(void *context, struct view_block *block)
{
    struct job *job = context;
    struct partial partial;
    struct partial slack;
    partial_start(&partial, job->question);
    partial_start(&slack, job->question);
    if (block->placement.gpu != ANYN_CPU)
        TRY(reduce_with_gpu(&partial, block->arrays[0], block->box->count, 0, &block->placement,
                            &block->arrangement));
    else
        take_on_cpu(&partial, job->slack ? &slack : NULL, job, block);
    locate(&partial, block);
    pthread_mutex_lock(&job->lock);
    (block->is_review ? merge_leads : partial_merge)(job->total, &partial);
    if (!block->is_review && slack.count != 0)
        partial_merge(job->slack, &slack);
    pthread_mutex_unlock(&job->lock);
    return ANYN_OK;
}

/* Makes a partial that of `times` copies of its elements, by doubling. */
static void repeat(struct partial *partial, uint64_t times)
{
    struct partial once = *partial;
    for (int bit = highest_bit(times) - 1; bit >= 0; bit--) {
        struct partial half = *partial;
        partial_merge(partial, &half);
        if (times >> bit & 1)
            partial_merge(partial, &once);
    }
}

static anyn_status estimate_strided(struct partial *partial, struct partial *slack,
                                    const struct view *view, const struct placement *placement,
                                    const anyn_options *options)
{
    struct job job = {partial->question, view, partial, slack, PTHREAD_MUTEX_INITIALIZER};
    struct box box;
    box_of(&box, view, 1);
    box_drop_repeats(&box);
    bool has_leads = (job.question.figures & NEEDS_INDEX) || needs_lead(job.question, FIRST_NAN);
    TRY(traverse(&(struct traversal){view, 1, &box, placement, has_leads, take, &job, options,
                                     .takes_rows = true, .takes_lattices = true,
                                     .takes_stencils = reads_stencils(view->dtype)}));
    if (box.count != view->count)
        repeat(partial, view->count / box.count);
    if (box.count != view->count && slack)
        repeat(slack, view->count / box.count);
    return ANYN_OK;
}

anyn_status reduce_strided(struct partial *partial, const struct view *view,
                           const struct placement *placement, const anyn_options *options)
{
    return estimate_strided(partial, NULL, view, placement, options);
}

anyn_status settle_strided(struct partial *partial, const struct view *view,
                           const struct placement *placement, const anyn_options *options)
{
    struct partial slack;
    partial_start(&slack, partial->question);
    TRY(estimate_strided(partial, &slack, view, placement, options));
    if (estimate_is_proved(partial, &slack))
        return ANYN_OK;
    partial_start(partial, partial->question);
    return reduce_strided(partial, view, placement, options);
}
