#include "jobs/shared/scan.h"

#include "core/dtype.h"
#include "cpu/threads.h"
#include "formats/blame.h"
#include "jobs/shared/failure.h"

#include <math.h>
#include <pthread.h>

enum {
    CPU_CHUNK_BYTES = 256 << 10, /* stays in any recent core's L2 from the read to the loop */
    GPU_CHUNK_BYTES = 4 << 20,   /* takes the bus many times longer than a launch takes */
    TILE_BYTES = 2 << 20, /* of each side; a read of fewer than its root is mostly overhead */
    STORED_TILE_BYTES = 256 << 10, /* each tile seeks its largest errors afresh */
    MOST_STINT_BYTES = 4 << 20,
    STINTS_PER_WORKER = 8, /* so that none is left working long after the others */
    CACHE_LINE = 64
};

/* The most workers that are worth their memory. */
enum {
    CPU_WORKERS = 32, /* over 100 GB/s between them; each one's stack counts towards RLIMIT_DATA */
    GPU_WORKERS = 8,  /* enough to fill the bus; pinning more memory costs time */
    TILE_WORKERS = 6, /* with three tiles each */
    STORED_TILE_WORKERS = 16, /* likewise, but smaller ones */
    STREAM_WORKERS = 4        /* only one reads a side at a time, and the rest need only keep up */
};

/* What the workers share. */
struct pass {
    struct scanner *scanner;
    const struct route *route;
    chunk_function *visit;
    void *context;
    size_t buffer_bytes; /* a worker has one for each file, and a spare */
    char *spares;        /* not in the scanner's buffers, since they need not be pinned */
    uint64_t chunk_bytes, stint_bytes;
    struct failure failure;
    atomic_bool ran_dry; /* a stream of unknown length has ended */

    /* Each guards its side's stream. A worker takes the second before it lets go of the first, so
     * the streams are read at the same time and yet in step. */
    pthread_mutex_t locks[SIDES];

    /* The first lock guards these too, and the scanner's progress. */
    size_t upcoming;         /* the first item that has not been begun */
    const struct item *item; /* the one that has, and has not been ended; or NULL */
    struct tiling tiling;    /* its tiles; none if it is read in storage order */
    uint64_t next, end;      /* its tiles, or else its elements, that no worker has taken yet */
};

/* What a worker reads at once. */
struct piece {
    struct chunk chunk;
    struct tile tile;
};

/* Small items in a row, which one worker takes whole: it then seldom needs the lock, and shares no
 * item with another. */
struct stint {
    const struct item *first, *end;
};

/* ---- Sizes --------------------------------------------------------------------------------- */

static size_t element_bytes(const struct item *item, int side)
{
    return item->arrays[side] ? size_of(item->arrays[side]->dtype) : 0;
}

static size_t wider_element_bytes(const struct item *item)
{
    return max_u64(max_u64(element_bytes(item, 0), element_bytes(item, 1)), 1);
}

static bool is_streamed(const struct item *item, int side)
{
    return item->arrays[side] && array_is_streamed(item->arrays[side]);
}

/* Whether its tiles are gathered from many runs. */
static bool is_gathered(const struct route *route, const struct item *item)
{
    return route->in_c_order && item_is_tiled(item) && !item_keeps_order(item);
}

static bool is_tiled(const struct route *route, const struct item *item)
{
    return route->in_c_order && item_is_tiled(item);
}

static uint64_t elements_in(const struct item *item, size_t bytes)
{
    uint64_t channels = item_channels(item);
    return max_u64(bytes / wider_element_bytes(item) / channels, 1) * channels;
}

bool item_needs_seeking(const struct item *item)
{
    return item_is_tiled(item) && item_count(item) > elements_in(item, TILE_BYTES);
}

/* New memory costs several times what reading into it does, and if it is pinned some fifty times.
 * So a short route has smaller chunks. They are powers of two, and so divide no complex number. */
static size_t chunk_bytes(int device, const struct route *route)
{
    enum { FEWEST_CHUNKS = 128, LEAST_CPU_BYTES = 64 << 10, LEAST_GPU_BYTES = 256 << 10 };
    size_t bytes = device == ANYN_CPU ? CPU_CHUNK_BYTES : GPU_CHUNK_BYTES;
    size_t least = device == ANYN_CPU ? LEAST_CPU_BYTES : LEAST_GPU_BYTES;
    for (uint64_t most = route_bytes(route) / FEWEST_CHUNKS; bytes > most && bytes > least;)
        bytes /= 2;
    return bytes;
}

/* The most elements of an item that are read at once. */
static uint64_t piece_count(const struct pass *pass, const struct item *item)
{
    size_t sides = item->arrays[0] && item->arrays[1] ? 2 : 1;
    size_t bytes = pass->chunk_bytes / sides;
    if (!is_tiled(pass->route, item))
        return elements_in(item, bytes);
    /* A stream must be one tile. */
    if (!item_keeps_order(item) || item_is_streamed(item))
        return elements_in(item, TILE_BYTES);
    return elements_in(item, max_u64(bytes, STORED_TILE_BYTES));
}

anyn_options worker_options(int device)
{
    /* cudaStreamPerThread, so that the workers' kernels overlap. NOLINTNEXTLINE(*int-to-ptr) */
    void *own_stream = (void *)2;
    return (anyn_options){
        .device = device, .threads = 1, .stream = device == ANYN_CPU ? NULL : own_stream};
}

unsigned scan_workers(const struct scanner *scanner, const struct route *route)
{
    unsigned most = scanner->device == ANYN_CPU ? CPU_WORKERS : GPU_WORKERS;
    for (const struct item *item = route->items; item < route->items + route->item_count; item++) {
        if (is_gathered(route, item))
            most = min_u64(most, TILE_WORKERS);
        else if (is_tiled(route, item))
            most = min_u64(most, STORED_TILE_WORKERS);
        if (item_is_streamed(item))
            most = min_u64(most, STREAM_WORKERS);
    }
    /* Each takes about as long to start and give memory as a chunk takes, one after another. The
     * sum of that and a worker's share of the chunks is least at their square root. */
    double chunks = (double)route_cost(route) / CPU_CHUNK_BYTES;
    return threads_for(max_u64((uint64_t)sqrt(chunks), 1), most);
}

/* ---- Handing out work, under the first lock ------------------------------------------------ */

typedef anyn_status array_step(struct array_file *file, struct array *array);

static anyn_status step_streams(struct pass *pass, array_step *step)
{
    const struct route *route = pass->route;
    for (int side = 0; pass->item && side < SIDES; side++)
        if (is_streamed(pass->item, side))
            TRY(blame(route->names[side], step(route->files[side], pass->item->arrays[side])));
    return ANYN_OK;
}

/* Narrows `next` and `end`, without dividing a pixel or a complex number. */
static void keep_to_portion(struct pass *pass, struct portion portion)
{
    uint64_t whole = pass->end;
    uint64_t grain = pass->tiling.count ? 1 : 2 * item_channels(pass->item);
    uint128 grains = divide_up(whole, grain);
    pass->next = min_u64(grains * portion.from / portion.of * grain, whole);
    pass->end = min_u64(grains * portion.to / portion.of * grain, whole);
}

static anyn_status change_item(struct pass *pass)
{
    const struct route *route = pass->route;
    TRY(step_streams(pass, array_end));
    const struct item *item =
        pass->upcoming < route->item_count ? &route->items[pass->upcoming++] : NULL;
    pass->item = item;
    pass->ran_dry = false;
    pass->tiling.count = pass->next = pass->end = 0;
    if (!item)
        return ANYN_OK;
    if (is_gathered(route, item))
        pass->tiling = tiling_of(item->arrays[0], item->arrays[1], piece_count(pass, item),
                                 item->whole_pixels);
    else if (is_tiled(route, item))
        pass->tiling = tiling_as_stored(item->arrays[0], piece_count(pass, item));
    pass->end = pass->tiling.count ? pass->tiling.count : item_count(item);
    if (item->portion.of != 0)
        keep_to_portion(pass, item->portion);
    return step_streams(pass, array_begin);
}

static bool may_go_on(struct pass *pass)
{
    return failure_note(&pass->failure, check_not_stopped(&pass->scanner->listener));
}

/* Moves on to an item that has elements left. Returns false at the end or after a failure. */
static bool advance(struct pass *pass)
{
    while (pass->next == pass->end || pass->ran_dry) {
        pthread_mutex_lock(&pass->locks[1]);
        bool is_well =
            pass->failure.status == ANYN_OK && failure_note(&pass->failure, change_item(pass));
        pthread_mutex_unlock(&pass->locks[1]);
        if (!is_well || !pass->item)
            return false;
    }
    return may_go_on(pass);
}

static void note_taken(struct scanner *scanner, const struct item *item, uint64_t count)
{
    if (scanner->listener.notify)
        scanner->listener.notify(scanner->listener.context, &scanner->progress);
    scanner->progress.done += count * (element_bytes(item, 0) + element_bytes(item, 1));
}

/* It is empty unless the last item is all taken, and the next is small. */
static struct stint claim_stint(struct pass *pass)
{
    const struct route *route = pass->route;
    struct stint stint = {route->items + pass->upcoming, route->items + pass->upcoming};
    for (uint64_t room = pass->stint_bytes;
         pass->next == pass->end && pass->upcoming < route->item_count; pass->upcoming++) {
        const struct item *item = stint.end;
        if (item_cost(item) > room || item->portion.of != 0 || is_tiled(route, item) ||
            item_is_streamed(item))
            break;
        room -= item_cost(item);
        note_taken(pass->scanner, item, item_count(item));
        stint.end++;
    }
    return stint;
}

/* Gives the next piece that nobody has taken, unread. */
static void claim_piece(struct pass *pass, struct piece *piece)
{
    struct chunk *chunk = &piece->chunk;
    chunk->item = pass->item;
    chunk->tile = pass->tiling.count != 0 ? &piece->tile : NULL;
    if (chunk->tile) {
        piece->tile = tile_at(&pass->tiling, pass->next++);
        chunk->first = tile_stored_at(chunk->tile, pass->item->arrays[0]);
        chunk->count = piece->tile.count;
    } else {
        chunk->first = pass->next;
        chunk->count = min_u64(piece_count(pass, pass->item), pass->end - pass->next);
        pass->next += chunk->count;
    }
    note_taken(pass->scanner, pass->item, chunk->count);
}

/* ---- A worker ------------------------------------------------------------------------------ */

static anyn_status read_side(struct pass *pass, struct piece *piece, int side)
{
    struct chunk *chunk = &piece->chunk;
    struct array *array = chunk->item->arrays[side];
    char *buffer = (char *)chunk->data[side];
    size_t got;
    TRY(is_gathered(pass->route, chunk->item)
            ? tile_read(chunk->tile, array, buffer, chunk->spare, &got)
            : array_read(array, chunk->first, chunk->count, buffer, &got));
    if (got == chunk->count)
        return ANYN_OK;
    chunk->count = got;
    pass->ran_dry = true;
    if (array->count == UNKNOWN_SIZE)
        return ANYN_OK;
    TRY(array_end(pass->route->files[side], array));
    return array_file_check_size(pass->route->files[side]);
}

static void read_side_unless_failed(struct pass *pass, struct piece *piece, int side)
{
    if (piece->chunk.item->arrays[side] && pass->failure.status == ANYN_OK)
        failure_note(&pass->failure, blame(pass->route->names[side], read_side(pass, piece, side)));
}

/* Lets go of the first lock, as soon as it can. */
static void read_piece(struct pass *pass, struct piece *piece)
{
    const bool streamed[SIDES] = {is_streamed(piece->chunk.item, 0),
                                  is_streamed(piece->chunk.item, 1)};
    if (streamed[0])
        read_side_unless_failed(pass, piece, 0);
    if (streamed[1])
        pthread_mutex_lock(&pass->locks[1]);
    pthread_mutex_unlock(&pass->locks[0]);
    if (streamed[1]) {
        read_side_unless_failed(pass, piece, 1);
        pthread_mutex_unlock(&pass->locks[1]);
    }
    for (int side = 0; side < SIDES; side++)
        if (!streamed[side])
            read_side_unless_failed(pass, piece, side);
}

void chunk_transpose(struct chunk chunk)
{
    for (int side = 0; side < SIDES; side++) {
        memcpy(chunk.spare, chunk.data[side], chunk.count * element_bytes(chunk.item, side));
        tile_transpose(chunk.tile, chunk.item->arrays[side], (char *)chunk.data[side], chunk.spare);
    }
}

static size_t file_count(const struct route *route)
{
    return route->files[1] ? 2 : 1;
}

static void visit_unless_failed(struct pass *pass, struct chunk chunk, unsigned worker)
{
    if (pass->failure.status == ANYN_OK && chunk.count != 0)
        failure_note(&pass->failure, pass->visit(pass->context, chunk, worker));
}

static void do_stint(struct pass *pass, struct stint stint, struct piece *piece, unsigned worker)
{
    struct chunk *chunk = &piece->chunk;
    chunk->tile = NULL;
    for (chunk->item = stint.first; chunk->item < stint.end; chunk->item++) {
        uint64_t count = item_count(chunk->item);
        for (chunk->first = 0; chunk->first < count; chunk->first += chunk->count) {
            if (!may_go_on(pass))
                return;
            chunk->count = min_u64(piece_count(pass, chunk->item), count - chunk->first);
            for (int side = 0; side < SIDES; side++)
                read_side_unless_failed(pass, piece, side);
            visit_unless_failed(pass, *chunk, worker);
        }
    }
}

/* Returns false if there was nothing left to take. */
static bool take_turn(struct pass *pass, struct piece *piece, unsigned worker)
{
    pthread_mutex_lock(&pass->locks[0]);
    struct stint stint = claim_stint(pass);
    if (stint.first != stint.end) {
        pthread_mutex_unlock(&pass->locks[0]);
        do_stint(pass, stint, piece, worker);
        return pass->failure.status == ANYN_OK;
    }
    if (!advance(pass)) {
        pthread_mutex_unlock(&pass->locks[0]);
        return false;
    }
    claim_piece(pass, piece);
    read_piece(pass, piece);
    visit_unless_failed(pass, piece->chunk, worker);
    return true;
}

static void run_worker(void *context, uint64_t worker, unsigned thread)
{
    (void)thread;
    struct pass *pass = context;
    size_t bytes = pass->buffer_bytes;
    char *buffers = (char *)pass->scanner->buffers + worker * file_count(pass->route) * bytes;
    struct piece piece = {
        .chunk = {.data = {buffers, buffers + bytes}, .spare = pass->spares + worker * bytes}};
    while (take_turn(pass, &piece, worker))
        continue;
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

anyn_status scan(struct scanner *scanner, const struct route *route, unsigned workers,
                 chunk_function *visit, void *context)
{
    struct pass pass = {
        .scanner = scanner,
        .route = route,
        .visit = visit,
        .context = context,
        .chunk_bytes = chunk_bytes(scanner->device, route),
        .stint_bytes = min_u64(route_cost(route) / workers / STINTS_PER_WORKER, MOST_STINT_BYTES),
        .locks = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER},
    };
    size_t largest = 1;
    for (const struct item *item = route->items; item < route->items + route->item_count; item++) {
        uint64_t count = min_u64(piece_count(&pass, item), item_count(item));
        largest = max_u64(largest, count * wider_element_bytes(item));
    }
    pass.buffer_bytes = divide_up(largest, CACHE_LINE) * CACHE_LINE;
    TRY(reserve(scanner, workers * file_count(route) * pass.buffer_bytes));
    pass.spares = aligned_alloc(CACHE_LINE, workers * pass.buffer_bytes);
    if (!pass.spares)
        return out_of_memory();
    parallel_for(workers, workers, run_worker, &pass);
    free(pass.spares);
    return failure_status(&pass.failure);
}

void scanner_free(struct scanner *scanner)
{
    if (scanner->buffers)
        anyn_free(scanner->buffers);
    scanner->buffers = NULL;
    scanner->capacity = 0;
}
