#include "compare/moduli.h"

#include "compare/terms.h"
#include "core/status.h"
#include "views/pair.h"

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
    struct view_pair pair;
    struct terms terms;
    TRY(view_pair_of(&pair, a, b, options));
    TRY(terms_of(&terms, &(anyn_comparison){a->dtype, b->dtype, comparison->rtol, comparison->atol,
                                            .flags = comparison->flags}));
    *misses = no_misses();
    if (pair.views->count == 0)
        return ANYN_OK;
    struct job job = {terms.rule, misses, PTHREAD_MUTEX_INITIALIZER};
    struct traversal traversal = traversal_of(&pair, take, &job);
    traversal.keeps_index_order = true;
    return traverse(&traversal);
}
