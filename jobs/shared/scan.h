/* Takes arrays through at full speed, in bounded memory, alone or two side by side. Each worker
 * reads a chunk into a buffer of its own and deals with it while it is still in cache, so reading
 * overlaps computing. Workers do not wait at the end of an array, so many small ones cost no more
 * than one large one. */
#ifndef ANYN_JOBS_SHARED_SCAN_H
#define ANYN_JOBS_SHARED_SCAN_H

#include "formats/tiles.h"
#include "jobs/shared/progress.h"
#include "jobs/shared/route.h"
#include "jobs/shared/team.h"

/* Start from zeros and a device. It keeps its buffers from one scan to the next. */
struct scanner {
    int device; /* ANYN_CPU or ANYN_GPU(n): the buffers are memory that it reads directly */
    struct listener listener;
    struct team *team;        /* for jobs/shared/fold.h to divide routes among; may be NULL */
    struct progress progress; /* a scan adds to `done`; the caller sets the rest */
    void *buffers;
    size_t capacity;
};

/* Elements of each side, in this machine's byte order: consecutive ones, or else a tile. A tile is
 * in its own C order, unless its item keeps its order; then `first` counts in that. */
struct chunk {
    const struct item *item;
    const void *data[SIDES];
    uint64_t count, first;
    const struct tile *tile; /* or NULL */
    void *spare; /* aligned room for as many bytes as either side has, and at least 64 */
};

/* Calls that run at once have different workers. A worker never returns to an item it has left. */
typedef anyn_status chunk_function(void *context, struct chunk chunk, unsigned worker);

/* Rearranges, where they are, the elements of a tile that came as stored. It uses the spare. */
void chunk_transpose(struct chunk chunk);

/* Whether C order would take an item's arrays out of storage order, which no stream allows. */
bool item_needs_seeking(const struct item *item);

/* For a worker's calls of the library on a chunk. */
anyn_options worker_options(int device);

/* How many workers suit a route: at least 1. */
unsigned scan_workers(const struct scanner *scanner, const struct route *route);

/* Calls `visit` on every chunk. The first failure stops all workers, and becomes the caller's. */
anyn_status scan(struct scanner *scanner, const struct route *route, unsigned workers,
                 chunk_function *visit, void *context);

void scanner_free(struct scanner *scanner);

#endif
