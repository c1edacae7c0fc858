/* Shares large arrays out among threads, and sets each one's floating-point mode. */
#include "compare/cpu.h"
#include "cpu/float_mode.h"
#include "cpu/shares.h"

#include <pthread.h>
#include <stdatomic.h>

struct job {
    struct comparison *total;
    const struct terms *terms;
    struct pairs pairs;
    uint64_t piece; /* in pairs, as is `taken` */
    _Atomic uint64_t taken;
    pthread_mutex_t lock; /* of the total */
};

/* There is one task a thread, so that each keeps a comparison on its stack and merges it once. */
static void take_part(void *context, uint64_t task, unsigned worker)
{
    (void)task, (void)worker;
    struct job *job = context;
    struct comparison mine;
    float_mode callers = use_default_float_mode();
    pthread_mutex_lock(&job->lock);
    comparison_start_after(&mine, job->total, job->pairs.first);
    pthread_mutex_unlock(&job->lock);
    for (uint64_t start; (start = atomic_fetch_add(&job->taken, job->piece)) < job->pairs.count;)
        compare_piece(&mine, pairs_from(job->pairs, &job->terms->rule, start, job->piece));
    pthread_mutex_lock(&job->lock);
    merge_into(job->total, &mine);
    pthread_mutex_unlock(&job->lock);
    restore_float_mode(&callers);
}

void compare_on_cpu(struct comparison *comparison, struct pairs pairs, unsigned threads)
{
    const struct terms *terms = &comparison->terms;
    unsigned size = max_u64(size_of(terms->rule.a_dtype), size_of(terms->rule.b_dtype));
    /* A bare count is so quick that another thread pays only for twice as many bytes. */
    unsigned weight = terms->rule.flags & ANYN_COUNT_ONLY ? 1 : 2;
    struct shares shares = share_out(weight * pairs.count * size, threads);
    if (shares.threads == 1 && comparison->count == 0 && 2 * pairs.count * size <= LARGEST_PIECE) {
        float_mode callers = use_default_float_mode();
        compare_piece(comparison, pairs); /* a merge would take longer than a few pairs do */
        restore_float_mode(&callers);
        return;
    }
    struct job job = {.total = comparison,
                      .terms = terms,
                      .pairs = pairs,
                      .piece = shares.piece_bytes / size / 2,
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    parallel_for(shares.threads, shares.threads, take_part, &job);
}

void mark_on_cpu(uint64_t *marks, const struct terms *terms, struct pairs pairs)
{
    float_mode callers = use_default_float_mode();
    mark_piece(marks, &terms->rule, pairs);
    restore_float_mode(&callers);
}

void merge_on_cpu(struct comparison *comparison, const struct comparison *other)
{
    float_mode callers = use_default_float_mode();
    merge_into(comparison, other);
    restore_float_mode(&callers);
}

void report_on_cpu(struct comparison *comparison, anyn_report *report)
{
    float_mode callers = use_default_float_mode();
    report_of(comparison, report);
    restore_float_mode(&callers);
}
