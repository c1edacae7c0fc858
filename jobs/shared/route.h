/* What a job is to read: arrays, alone or in pairs. */
#ifndef ANYN_JOBS_SHARED_ROUTE_H
#define ANYN_JOBS_SHARED_ROUTE_H

#include "formats/file.h"

enum { SIDES = 2 };

/* The part of an item that one rank reads: `from` up to `to`, if the whole is `of`. All if 0. */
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

/* These may be UNKNOWN_SIZE. */
uint64_t item_count(const struct item *item);
uint64_t item_bytes(const struct item *item);
uint64_t route_bytes(const struct route *route);

/* The bytes, and for each item as many as could be read while it is started and finished. */
uint64_t item_cost(const struct item *item);
uint64_t route_cost(const struct route *route);

/* The elements that stay together: 1 unless it has whole pixels. */
uint64_t item_channels(const struct item *item);

/* For an item of two arrays: whether it comes in tiles, and whether those come as they are stored,
 * since both sides are in the same order. */
bool item_is_tiled(const struct item *item);
bool item_keeps_order(const struct item *item);

/* Whether either side can be read only in order. */
bool item_is_streamed(const struct item *item);

#endif
