#include "jobs/scan.h"

#include "core/dtype.h"
#include "core/status.h"
#include "cpu/threads.h"

#include <pthread.h>
#include <stdio.h>

enum {
    CPU_CHUNK_BYTES = 256 << 10, /* stays in any recent core's L2 from the read to the loop */
    GPU_CHUNK_BYTES = 4 << 20    /* takes the bus many times longer than a launch takes */
};

/* The most workers that are worth their memory. */
enum {
    CPU_WORKERS = 32,  /* over 100 GB/s between them; each one's stack counts towards RLIMIT_DATA */
    GPU_WORKERS = 8,   /* enough to fill the bus; pinning more memory costs time */
    STREAM_WORKERS = 4 /* only one reads at a time, and the rest need only keep up */
};

/* What the workers share. */
struct pass {
    struct scanner *scanner;
    const struct array *array;
    struct source *source;
    chunk_function *visit;
    void *context;
    size_t chunk_count;  /* elements in a full chunk */
    size_t buffer_bytes; /* of each worker */

    pthread_mutex_t lock; /* guards the rest, the scanner's progress and a stream */
    uint64_t next, end;   /* the positions that no worker has taken yet */
    anyn_status status;
    char message[1024];
};

static size_t chunk_count_of(const struct scanner *scanner, const struct array *array)
{
    size_t bytes = scanner->device == ANYN_CPU ? CPU_CHUNK_BYTES : GPU_CHUNK_BYTES;
    return min_u64(bytes / size_of(array->dtype), array->count);
}

/* In Fortran order the last axis varies slowest, but a complex number's parts lie side by side. */
static bool needs_parting(const struct array *array)
{
    return array->is_complex && array->fortran_order;
}

unsigned scan_workers(const struct scanner *scanner, const struct array *array,
                      const struct source *source)
{
    if (array->count == 0)
        return 1;
    uint64_t chunks = divide_up(array->count, chunk_count_of(scanner, array));
    if (source->is_stream)
        return threads_for(chunks, STREAM_WORKERS);
    return threads_for(chunks, scanner->device == ANYN_CPU ? CPU_WORKERS : GPU_WORKERS);
}

static inline void copy_alternate(char *to, const char *from, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + 2 * i * size, size);
}

/* Visits a chunk's real parts and then its imaginary parts, each as a chunk of their own. */
static anyn_status visit_parts(const struct pass *pass, struct chunk pairs, char *spare,
                               unsigned worker)
{
    for (int part = 0; part < 2; part++) {
        uint64_t count = pairs.count / 2;
        const char *from = (const char *)pairs.data + part * size_of(pass->array->dtype);
        if (pass->array->dtype == ANYN_F32)
            copy_alternate(spare, from, count, sizeof(float));
        else
            copy_alternate(spare, from, count, sizeof(double));
        uint64_t first = (pairs.first + part * pass->array->count) / 2;
        TRY(pass->visit(pass->context, (struct chunk){spare, count, first}, worker));
    }
    return ANYN_OK;
}

static void report_progress(const struct pass *pass)
{
    struct scanner *scanner = pass->scanner;
    uint64_t count = pass->array->count;
    int size = size_of(pass->array->dtype);
    scanner->progress.done = pass->next * size;
    scanner->progress.total = count == UNKNOWN_SIZE ? UNKNOWN_SIZE : count * size;
    if (scanner->listener.notify)
        scanner->listener.notify(scanner->listener.context, &scanner->progress);
}

/* Reads the next chunk that nobody has taken. At the end its count is 0. */
static anyn_status read_next(struct pass *pass, char *buffer, struct chunk *chunk)
{
    bool is_stream = pass->source->is_stream;
    pthread_mutex_lock(&pass->lock);
    report_progress(pass);
    uint64_t first = pass->next;
    size_t count = min_u64(pass->chunk_count, pass->end - first);
    pass->next += count;
    if (!is_stream)
        pthread_mutex_unlock(&pass->lock);

    size_t got = 0;
    anyn_status status = array_read(pass->array, pass->source, first, count, buffer, &got);
    if (is_stream) {
        if (got < count)
            pass->next = pass->end = first + got;
        pthread_mutex_unlock(&pass->lock);
    }
    *chunk = (struct chunk){buffer, got, first};
    return status;
}

static anyn_status work_to_the_end(struct pass *pass, unsigned worker)
{
    char *buffer = (char *)pass->scanner->buffers + worker * pass->buffer_bytes;
    char *spare = buffer + pass->chunk_count * size_of(pass->array->dtype);
    for (;;) {
        struct chunk chunk;
        TRY(read_next(pass, buffer, &chunk));
        if (chunk.count == 0)
            return ANYN_OK;
        TRY(needs_parting(pass->array) ? visit_parts(pass, chunk, spare, worker)
                                       : pass->visit(pass->context, chunk, worker));
    }
}

static void run_worker(void *context, uint64_t worker, unsigned thread)
{
    (void)thread;
    struct pass *pass = context;
    anyn_status status = work_to_the_end(pass, worker);
    pthread_mutex_lock(&pass->lock);
    if (status != ANYN_OK && pass->status == ANYN_OK) {
        pass->end = pass->next;
        pass->status = status;
        /* The message belongs to this thread, which need not be the caller's. */
        snprintf(pass->message, sizeof pass->message, "%s", anyn_message());
    }
    pthread_mutex_unlock(&pass->lock);
}

static anyn_status reserve(struct scanner *scanner, size_t bytes)
{
    if (bytes <= scanner->capacity)
        return ANYN_OK;
    scanner_free(scanner);
    TRY(scanner->device == ANYN_CPU ? anyn_alloc(&scanner->buffers, bytes, ANYN_CPU)
                                    : anyn_alloc_pinned(&scanner->buffers, bytes, scanner->device));
    scanner->capacity = bytes;
    return ANYN_OK;
}

anyn_status scan(struct scanner *scanner, const struct array *array, struct source *source,
                 unsigned workers, chunk_function *visit, void *context)
{
    if (array->count == 0)
        return ANYN_OK;
    size_t chunk_count = chunk_count_of(scanner, array);
    size_t chunk_bytes = chunk_count * size_of(array->dtype);
    struct pass pass = {
        .scanner = scanner,
        .array = array,
        .source = source,
        .visit = visit,
        .context = context,
        .chunk_count = chunk_count,
        .buffer_bytes = chunk_bytes + (needs_parting(array) ? chunk_bytes / 2 : 0),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .end = array->count,
    };
    TRY(reserve(scanner, workers * pass.buffer_bytes));
    parallel_for(workers, workers, run_worker, &pass);
    return pass.status == ANYN_OK ? ANYN_OK : FAIL(pass.status, "%s", pass.message);
}

void scanner_free(struct scanner *scanner)
{
    if (scanner->buffers)
        anyn_free(scanner->buffers);
    scanner->buffers = NULL;
    scanner->capacity = 0;
}
