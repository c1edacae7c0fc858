/* Picks a kernel, and shares a large array out among threads. */
#include "cpu/float_mode.h"
#include "cpu/isa.h"
#include "cpu/threads.h"
#include "reduce/backends.h"
#include "reduce/cpu_kernel.h"

#include <pthread.h>
#include <stdatomic.h>

#define DECLARE(isa, stem) reduce_kernel stem##_##isa;
#define DECLARE_ROW(TYPE, name) FOR_EACH_ISA(DECLARE, reduce_##name)
FOR_EACH_DTYPE(DECLARE_ROW)

#define ENTRY(isa, stem) stem##_##isa,
#define ROW(TYPE, name) [ANYN_##TYPE] = {FOR_EACH_ISA(ENTRY, reduce_##name)},
static reduce_kernel *const kernels[DTYPE_END][ISA_COUNT] = {FOR_EACH_DTYPE(ROW)};

enum { PIECE_BYTES = 256 << 10 };

struct job {
    struct partial *total;
    pthread_mutex_t lock; /* of the total */
    struct question question;
    const char *data;
    uint64_t count, first;
    _Atomic uint64_t taken;
};

static void run_kernel(struct partial *partial, const char *data, uint64_t count, uint64_t first)
{
    float_mode callers = use_default_float_mode();
    kernels[partial->question.dtype][current_isa()](partial, data, count, first);
    restore_float_mode(&callers);
}

/* One task a thread, so that each keeps its partial on its own stack. */
static void reduce_pieces(void *context, uint64_t task, unsigned worker)
{
    (void)task, (void)worker;
    struct job *job = context;
    int size = size_of(job->question.dtype);
    uint64_t piece = PIECE_BYTES / size;
    struct partial mine;
    partial_start(&mine, job->question);
    for (uint64_t start; (start = atomic_fetch_add(&job->taken, piece)) < job->count;)
        run_kernel(&mine, job->data + start * size, min_u64(piece, job->count - start),
                   job->first + start);
    pthread_mutex_lock(&job->lock);
    partial_merge(job->total, &mine);
    pthread_mutex_unlock(&job->lock);
}

void reduce_on_cpu(struct partial *partial, const void *data, uint64_t count, uint64_t first,
                   unsigned threads)
{
    threads = threads_for(count * size_of(partial->question.dtype) / PIECE_BYTES, threads);
    if (threads <= 1) {
        run_kernel(partial, data, count, first);
        return;
    }
    struct job job = {partial, PTHREAD_MUTEX_INITIALIZER, partial->question, data, count, first, 0};
    parallel_for(threads, threads, reduce_pieces, &job);
}
