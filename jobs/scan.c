#include "jobs/scan.h"

#include "core/dtype.h"
#include "core/status.h"
#include "cpu/threads.h"

#include <pthread.h>
#include <stdio.h>

enum {
    CPU_CHUNK_BYTES = 256 << 10, /* stays in any recent core's L2 from the read to the loop */
    GPU_CHUNK_BYTES = 4 << 20,   /* takes the bus many times longer than a launch takes */
    SMALL_ARRAYS_PER_CHUNK = 32, /* take as long as one chunk, however small they are */
    CACHE_LINE = 64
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
    struct array_file *file;
    chunk_function *visit;
    void *context;
    size_t chunk_bytes;  /* of a full chunk */
    size_t buffer_bytes; /* of each worker */

    pthread_mutex_t lock; /* guards the rest, the scanner's progress and a stream */
    size_t upcoming;      /* the first array that has not been begun */
    struct array *array;  /* the one that has, and has not been ended; or NULL */
    uint64_t next, end;   /* its positions that no worker has taken yet */
    anyn_status status;
    char message[1024];
};

/* The work in a file. */
struct load {
    uint64_t total_bytes, largest_bytes; /* either may be UNKNOWN_SIZE */
    bool is_streamed, needs_parting;
};

/* In Fortran order the last axis varies slowest, but a complex number's parts lie side by side. */
static bool needs_parting(const struct array *array)
{
    return array->is_complex && array->fortran_order;
}

static struct load load_of(const struct array_file *file)
{
    struct load load = {0};
    for (const struct array *array = file->arrays; array < file->arrays + file->array_count;
         array++) {
        if (array->not_numbers)
            continue;
        uint64_t bytes =
            array->count == UNKNOWN_SIZE ? UNKNOWN_SIZE : array->count * size_of(array->dtype);
        load.total_bytes += min_u64(bytes, UNKNOWN_SIZE - load.total_bytes);
        load.largest_bytes = max_u64(load.largest_bytes, bytes);
        load.is_streamed |= array_is_streamed(array);
        load.needs_parting |= needs_parting(array);
    }
    return load;
}

static size_t full_chunk_bytes(const struct scanner *scanner)
{
    return scanner->device == ANYN_CPU ? CPU_CHUNK_BYTES : GPU_CHUNK_BYTES;
}

unsigned scan_workers(const struct scanner *scanner, const struct array_file *file)
{
    struct load load = load_of(file);
    uint64_t chunks = divide_up(load.total_bytes, full_chunk_bytes(scanner)) +
                      file->array_count / SMALL_ARRAYS_PER_CHUNK;
    unsigned most = scanner->device == ANYN_CPU ? CPU_WORKERS : GPU_WORKERS;
    return threads_for(max_u64(chunks, 1), load.is_streamed ? STREAM_WORKERS : most);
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
    const struct array *array = &pass->file->arrays[pairs.array];
    for (int part = 0; part < 2; part++) {
        uint64_t count = pairs.count / 2;
        const char *from = (const char *)pairs.data + part * size_of(array->dtype);
        if (array->dtype == ANYN_F32)
            copy_alternate(spare, from, count, sizeof(float));
        else
            copy_alternate(spare, from, count, sizeof(double));
        uint64_t first = (pairs.first + part * array->count) / 2;
        TRY(pass->visit(pass->context, (struct chunk){pairs.array, spare, count, first}, worker));
    }
    return ANYN_OK;
}

/* These four need the lock. */

static void note_status(struct pass *pass, anyn_status status)
{
    if (status == ANYN_OK || pass->status != ANYN_OK)
        return;
    pass->status = status;
    /* The message belongs to this thread, which need not be the caller's. */
    snprintf(pass->message, sizeof pass->message, "%s", anyn_message());
}

/* Moves on to an array that has elements left, if there is one. */
static anyn_status advance(struct pass *pass)
{
    while (pass->next == pass->end) {
        if (pass->array)
            TRY(array_end(pass->file, pass->array));
        pass->array = NULL;
        if (pass->upcoming == pass->file->array_count)
            break;
        struct array *array = &pass->file->arrays[pass->upcoming++];
        if (array->not_numbers)
            continue;
        TRY(array_begin(pass->file, array));
        pass->array = array;
        pass->next = 0;
        pass->end = array->count;
    }
    return ANYN_OK;
}

/* Gives the next chunk that nobody has taken, unread. Its count is 0 at the end or after a failure.
 */
static struct chunk claim(struct pass *pass, const char *buffer)
{
    if (pass->status == ANYN_OK)
        note_status(pass, advance(pass));
    if (pass->status != ANYN_OK || !pass->array)
        return (struct chunk){0};
    struct scanner *scanner = pass->scanner;
    if (scanner->listener.notify)
        scanner->listener.notify(scanner->listener.context, &scanner->progress);

    int size = size_of(pass->array->dtype);
    uint64_t count = min_u64(pass->chunk_bytes / size, pass->end - pass->next);
    scanner->progress.done += count * size;
    pass->next += count;
    return (struct chunk){pass->upcoming - 1, buffer, count, pass->next - count};
}

/* The lock is held on entry and on return, and meanwhile only while a stream is read. */
static anyn_status deal_with(struct pass *pass, struct chunk chunk, char *buffer, unsigned worker)
{
    const struct array *array = pass->array;
    bool is_streamed = array_is_streamed(array);
    size_t got = 0;
    if (is_streamed) {
        TRY(array_read(array, chunk.first, chunk.count, buffer, &got));
        if (got < chunk.count)
            pass->next = pass->end;
    }
    pthread_mutex_unlock(&pass->lock);
    anyn_status status =
        is_streamed ? ANYN_OK : array_read(array, chunk.first, chunk.count, buffer, &got);
    chunk.count = got;
    if (status == ANYN_OK && got != 0)
        status = needs_parting(array) ? visit_parts(pass, chunk, buffer + pass->chunk_bytes, worker)
                                      : pass->visit(pass->context, chunk, worker);
    pthread_mutex_lock(&pass->lock);
    return status;
}

static void run_worker(void *context, uint64_t worker, unsigned thread)
{
    (void)thread;
    struct pass *pass = context;
    char *buffer = (char *)pass->scanner->buffers + worker * pass->buffer_bytes;
    pthread_mutex_lock(&pass->lock);
    for (struct chunk chunk; (chunk = claim(pass, buffer)).count != 0;)
        note_status(pass, deal_with(pass, chunk, buffer, worker));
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

anyn_status scan(struct scanner *scanner, struct array_file *file, unsigned workers,
                 chunk_function *visit, void *context)
{
    struct load load = load_of(file);
    size_t chunk_bytes = min_u64(full_chunk_bytes(scanner), load.largest_bytes);
    chunk_bytes = divide_up(max_u64(chunk_bytes, 1), CACHE_LINE) * CACHE_LINE;
    struct pass pass = {
        .scanner = scanner,
        .file = file,
        .visit = visit,
        .context = context,
        .chunk_bytes = chunk_bytes,
        .buffer_bytes = chunk_bytes + (load.needs_parting ? chunk_bytes / 2 : 0),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    scanner->progress.total = load.total_bytes;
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
