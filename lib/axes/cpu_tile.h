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
    /* Or, if has_run_kernel: each lane is a dense run of up to TILE_LANES, at this offset. */
    const int64_t *runs;
};

SHARED bool has_run_kernel(const struct query *query)
{
    return query->work == FIND_BEST ||
           (query->work == ADD_FLOATS && query->dtype != ANYN_F64 && !query->skip_nan);
}

/* An index is the number of a row. */
typedef void tile_kernel(const struct query *query, const struct tile *tile, union tally *tallies);

/* Writes the answers of `count` lines, and returns their troubles. The numbers of those that are
 * unproven go to `unproven`, and `count` becomes how many they are. */
typedef unsigned answer_kernel(const struct query *query, const union tally *tallies, size_t *count,
                               void *out, const uint64_t *slots, uint16_t *unproven);

/* One for each lane, laid out for vectors. */
struct estimates {
    _Alignas(CACHE_LINE) double heads[TILE_LANES];
    double tails[TILE_LANES], slacks[TILE_LANES];
};

SHARED struct estimate lane_estimate(const struct estimates *sums, size_t lane)
{
    return (struct estimate){sums->heads[lane], sums->tails[lane], sums->slacks[lane]};
}

SHARED void set_lane_estimate(struct estimates *sums, size_t lane, struct estimate value)
{
    sums->heads[lane] = value.head;
    sums->tails[lane] = value.tail;
    sums->slacks[lane] = value.slack;
}

SHARED const char *fetch(const char *start, size_t bytes, int64_t ahead)
{
    for (size_t at = 0; ahead != 0 && at < bytes; at += CACHE_LINE)
        prefetch((uintptr_t)start + ahead + at);
    return start;
}

SHARED const char *fetch_tile_row(const struct tile *tile, size_t row, size_t element_bytes)
{
    return fetch(tile->data + (int64_t)row * tile->pitch, tile->lanes * element_bytes, tile->ahead);
}

SHARED const char *fetch_run(const struct tile *tile, size_t lane, size_t element_bytes)
{
    return fetch(tile->data + tile->runs[lane], tile->rows * element_bytes, tile->ahead);
}

#endif
