/* Takes arrays through at full speed, in bounded memory, alone or two side by side. Each worker
 * reads a chunk into a buffer of its own and deals with it while it is still in cache, so reading
 * overlaps computing. Workers do not wait at the end of an array, so many small ones cost no more
 * than one large one. */
#ifndef ANYN_JOBS_SHARED_SCAN_H
#define ANYN_JOBS_SHARED_SCAN_H

#include "formats/file.h"
#include "formats/tiles.h"
#include "jobs/shared/progress.h"
#include "jobs/shared/team.h"

enum { SIDES = 2 };

/* Start from zeros and a device. It keeps its buffers from one scan to the next. */
struct scanner {
    int device; /* ANYN_CPU or ANYN_GPU(n): the buffers are memory that it reads directly */
    struct listener listener;
    struct team *team;        /* for jobs/shared/fold.h to divide routes among; may be NULL */
    struct progress progress; /* a scan adds to `done`; the caller sets the rest */
    void *buffers;
    size_t capacity;
};

/* The part of an item that one rank reads: `from` up to `to`, if the whole is `of`. Zeros are all.
 */
struct portion {
    uint64_t from, to, of;
    size_t cut; /* which it is of the items that ranks divide */
};

/* An array, or two that are read as far as the shorter goes. If either is in Fortran order, they
 * have one shape. */
struct item {
    struct array *arrays[SIDES]; /* either may be NULL */
    bool whole_pixels;           /* no chunk is to divide the last axis */
    bool is_marked;              /* every tile is wanted in C order */
    bool stays_whole;            /* ranks are not to divide it */
    void *owner;                 /* the caller's */
    struct portion portion;
};

/* Items, in an order in which their files can be read. */
struct route {
    struct array_file *files[SIDES];
    const char *names[SIDES]; /* to blame for a failure to read; may be NULL */
    struct item *items;
    size_t item_count;
    bool in_c_order; /* for items of two arrays; otherwise chunks come in storage order */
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

/* These may be UNKNOWN_SIZE. */
uint64_t item_count(const struct item *item);
uint64_t route_bytes(const struct route *route);

/* The elements that stay together: 1 unless it has whole pixels. */
uint64_t item_channels(const struct item *item);

/* For an item of two arrays: whether it comes in tiles, and whether those come as they are stored,
 * since both sides are in the same order. */
bool item_is_tiled(const struct item *item);
bool item_keeps_order(const struct item *item);

/* Rearranges, where they are, the elements of a tile that came as stored. It uses the spare. */
void chunk_transpose(struct chunk chunk);

/* Whether C order would take an item's arrays out of storage order, which no stream allows. */
bool item_needs_seeking(const struct item *item);

/* How many workers suit a route: at least 1. */
unsigned scan_workers(const struct scanner *scanner, const struct route *route);

/* Calls `visit` on every chunk. The first failure stops all workers, and becomes the caller's. */
anyn_status scan(struct scanner *scanner, const struct route *route, unsigned workers,
                 chunk_function *visit, void *context);

void scanner_free(struct scanner *scanner);

#endif
