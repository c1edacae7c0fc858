/* The CPU's hot loops. Each takes a tile, in which every lane is a part of some line, and gives a
 * tally for each lane. They need the default floating-point mode. */
#ifndef ANYN_AXES_CPU_TILE_H
#define ANYN_AXES_CPU_TILE_H

#include "axes/rule.h"
#include "cpu/prefetch.h"

enum {
    /* Rows this long stream well from memory, and their running results fit the first cache. */
    TILE_LANES = 512,
    /* Enough to pay for the tallies; few enough that an f64 mostly holds their sum exactly. */
    LOG2_TILE_ROWS = 6,
    TILE_ROWS = 1 << LOG2_TILE_ROWS
};

struct tile {
    const char *data; /* a row's lanes are adjacent */
    int64_t pitch;    /* from one row to the next */
    size_t rows, lanes;
    int64_t ahead; /* from a row to what should be fetched meanwhile; 0 for nothing */
};

/* An index is the number of a row. */
typedef void tile_kernel(const struct query *query, const struct tile *tile, union tally *tallies);

/* Writes the answers of `count` lines, and returns their troubles. The numbers of those that are
 * unproven go to `unproven`, and `count` becomes how many they are. */
typedef unsigned answer_kernel(const struct query *query, const union tally *tallies, size_t *count,
                               void *out, const uint64_t *slots, uint16_t *unproven);

SHARED const char *fetch_tile_row(const struct tile *tile, size_t row, size_t element_bytes)
{
    const char *start = tile->data + (int64_t)row * tile->pitch;
    for (size_t at = 0; tile->ahead != 0 && at < tile->lanes * element_bytes; at += CACHE_LINE)
        prefetch((uintptr_t)start + tile->ahead + at);
    return start;
}

#endif
