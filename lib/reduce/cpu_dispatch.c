/* Picks a kernel, and shares a large array out among threads. */
#include "cpu/float_mode.h"
#include "cpu/prefetch.h"
#include "cpu/shares.h"
#include "cpu/variants.h"
#include "reduce/backends.h"
#include "reduce/cpu_kernel.h"
#include "views/gather.h"

#include <pthread.h>
#include <stdatomic.h>

VARIANT_TABLE(kernels, reduce_kernel, reduce);

struct job {
    struct partial *total, *slack;
    struct question question;
    const char *data;
    uint64_t count, first;
    uint64_t piece; /* in elements, as is `taken` */
    _Atomic uint64_t taken;
    unsigned pages;
    pthread_mutex_t lock; /* of the total and the slack */
};

static void add_pieces(struct partial *partial, struct partial *slack, struct job *job)
{
    reduce_kernel *kernel = kernels[job->question.dtype][current_isa()];
    int size = size_of(job->question.dtype);
    float_mode callers = use_default_float_mode();
    for (uint64_t start; job->taken < job->count &&
                         (start = atomic_fetch_add(&job->taken, job->piece)) < job->count;) {
        uint64_t length = min_u64(job->piece, job->count - start);
        kernel(partial, slack, &(struct guess){0},
               &(struct piece){job->data + start * size, length, job->first + start,
                               .pages = job->pages});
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
    struct partial slack;
    partial_start(&mine, job->question);
    partial_start(&slack, job->question);
    add_pieces(&mine, job->slack ? &slack : NULL, job);
    if (mine.count == 0)
        return;
    pthread_mutex_lock(&job->lock);
    partial_merge(job->total, &mine);
    if (slack.count != 0)
        partial_merge(job->slack, &slack);
    pthread_mutex_unlock(&job->lock);
}

void estimate_on_cpu(struct partial *partial, struct partial *slack, const void *data,
                     uint64_t count, uint64_t first, unsigned threads)
{
    unsigned size = size_of(partial->question.dtype);
    struct shares shares = share_out(count * size, threads);
    struct job job = {.total = partial,
                      .slack = slack,
                      .question = partial->question,
                      .data = data,
                      .count = count,
                      .first = first,
                      .piece = shares.piece_bytes / size,
                      .pages = pages_at_once(count * size / shares.threads),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    if (shares.threads == 1)
        add_pieces(partial, slack, &job);
    else
        parallel_for(shares.threads, shares.threads, take_part, &job);
}

void reduce_on_cpu(struct partial *partial, const void *data, uint64_t count, uint64_t first,
                   unsigned threads)
{
    estimate_on_cpu(partial, NULL, data, count, first, threads);
}

/* A strip is some whole rows, or a part of one. While it is worked on, the next is on its way. */
void estimate_rows_on_cpu(struct partial *partial, struct partial *slack, const struct view *rows)
{
    enum { STRIP_BYTES = 16 << 10 }; /* it stays in the first-level cache */
    _Alignas(CACHE_LINE) char copy[STRIP_BYTES];
    reduce_kernel *kernel = kernels[rows->dtype][current_isa()];
    int last = rows->axes - 1;
    uint64_t columns = rows->shape[last];
    uint64_t room = STRIP_BYTES / size_of(rows->dtype);
    uint64_t most = columns < room ? room / columns * columns : room;
    struct guess guess = {0};
    struct view strip = *rows;
    for (uint64_t done = 0; done < rows->count; done += strip.count) {
        strip.shape[last] = min_u64(columns - done % columns, room);
        strip.count = columns < room ? min_u64(rows->count - done, most) : strip.shape[last];
        if (last != 0)
            strip.shape[0] = strip.count / strip.shape[last];
        gather_on_cpu(copy, &strip, 1);
        strip.data = rows->data + view_offset(rows, min_u64(done + strip.count, rows->count - 1));
        uintptr_t ahead =
            (uintptr_t)strip.data + prefetch_distance(); /* the gather asked that far */
        kernel(partial, slack, &guess,
               &(struct piece){copy, strip.count, done, .elsewhere = ahead});
    }
}
