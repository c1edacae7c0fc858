/* Picks a kernel, and shares a large array out among threads. */
#include "cpu/float_mode.h"
#include "cpu/shares.h"
#include "cpu/variants.h"
#include "reduce/backends.h"
#include "reduce/cpu_kernel.h"

#include <pthread.h>
#include <stdatomic.h>

VARIANT_TABLE(kernels, reduce_kernel, reduce);

struct job {
    struct partial *total;
    struct question question;
    const char *data;
    uint64_t count, first;
    uint64_t piece; /* in elements, as is `taken` */
    _Atomic uint64_t taken;
    pthread_mutex_t lock; /* of the total */
};

static void add_pieces(struct partial *partial, struct job *job)
{
    reduce_kernel *kernel = kernels[job->question.dtype][current_isa()];
    int size = size_of(job->question.dtype);
    float_mode callers = use_default_float_mode();
    for (uint64_t start; job->taken < job->count &&
                         (start = atomic_fetch_add(&job->taken, job->piece)) < job->count;) {
        uint64_t length = min_u64(job->piece, job->count - start);
        kernel(partial, job->data + start * size, length, job->first + start);
        /* The pieces that no thread has taken come after this one, and so need only be counted. */
        if (is_decided(job->question.dtype, partial, partial->extremes,
                       job->first + start + length))
            partial->count +=
                job->count - min_u64(atomic_exchange(&job->taken, job->count), job->count);
    }
    restore_float_mode(&callers);
}

/* There is one task a thread, so that each keeps a partial on its own stack and merges it once. */
static void take_part(void *context, uint64_t task, unsigned worker)
{
    (void)task, (void)worker;
    struct job *job = context;
    struct partial mine;
    partial_start(&mine, job->question);
    add_pieces(&mine, job);
    if (mine.count == 0)
        return;
    pthread_mutex_lock(&job->lock);
    partial_merge(job->total, &mine);
    pthread_mutex_unlock(&job->lock);
}

void reduce_on_cpu(struct partial *partial, const void *data, uint64_t count, uint64_t first,
                   unsigned threads)
{
    unsigned size = size_of(partial->question.dtype);
    struct shares shares = share_out(count * size, threads);
    struct job job = {.total = partial,
                      .question = partial->question,
                      .data = data,
                      .count = count,
                      .first = first,
                      .piece = shares.piece_bytes / size,
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    if (shares.threads == 1)
        add_pieces(partial, &job);
    else
        parallel_for(shares.threads, shares.threads, take_part, &job);
}
