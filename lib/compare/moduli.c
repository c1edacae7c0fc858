#include "compare/moduli.h"

#include "compare/terms.h"
#include "core/status.h"
#include "views/traverse.h"

#include <pthread.h>

struct job {
    struct rule rule;
    struct misses *total;
    pthread_mutex_t lock; /* of the total */
};

static uint64_t index_in(const struct box *box, uint64_t position)
{
    return position == ANYN_NO_INDEX ? position : box_index(box, 2 * position) / 2;
}

static anyn_status take(void *context, struct view_block *block)
{
    struct job *job = context;
    const struct box *box = block->box;
    struct complex_pairs pairs = {block->arrays[0], block->arrays[1], box->count / 2, 0};
    struct misses part = no_misses();
    if (box->along[box->axes - 1].extent != 2)
        return FAIL(ANYN_INVALID, "the complex numbers overlap one another");
    if (block->placement.gpu != ANYN_CPU)
        TRY(moduli_with_gpu(&part, &job->rule, pairs, &block->placement));
    else
        moduli_on_cpu(&part, &job->rule, pairs);
    part.first = index_in(box, part.first);
    part.worst = index_in(box, part.worst);
    pthread_mutex_lock(&job->lock);
    misses_merge(job->total, part);
    pthread_mutex_unlock(&job->lock);
    return ANYN_OK;
}

anyn_status compare_moduli(struct misses *misses, const anyn_view *a, const anyn_view *b,
                           const anyn_comparison *comparison, const anyn_options *options)
{
    struct view views[2];
    struct terms terms;
    struct placement placement;
    struct box box;
    TRY(view_of(&views[0], a, "a"));
    TRY(view_of(&views[1], b, "b"));
    TRY(terms_of(&terms, &(anyn_comparison){a->dtype, b->dtype, comparison->rtol, comparison->atol,
                                            .flags = comparison->flags}));
    TRY(check_options(&options));
    TRY(place(&placement, (struct array_bytes[]){view_span(&views[0]), view_span(&views[1])}, 2,
              options));
    *misses = no_misses();
    if (views->count == 0)
        return ANYN_OK;
    box_of(&box, views, 2);
    struct job job = {terms.rule, misses, PTHREAD_MUTEX_INITIALIZER};
    return traverse(&(struct traversal){views, 2, &box, &placement, .take = take, .context = &job,
                                        .options = options, .keeps_index_order = true});
}
