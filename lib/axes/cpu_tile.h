/* The CPU's hot loops. Each takes a tile, in which every lane is a part of some line, and adds it
 * to that lane's tally. They need the default floating-point mode. */
#ifndef ANYN_AXES_CPU_TILE_H
#define ANYN_AXES_CPU_TILE_H

#include "axes/rule.h"
#include "cpu/prefetch.h"

enum {
    /* Rows this long stream well from memory, and their running results fit the first cache. */
    TILE_LANES = 1024,
    /* Enough to pay for the tallies; few enough that an f64 mostly holds their sum exactly. */
    TILE_ROWS = 128,
    /* A run is taken a stretch at a time, for the same reasons. */
    STRETCH = 256,
    SHORTEST_RUN_BYTES = 64,
    /* A block's rows share one visit to the running results, and are as many streams from memory.
     * It is narrow, so that its prefetches come in small bursts. */
    BLOCK_ROWS = 4,
    BLOCK_BYTES = 256
};

struct tile {
    const char *data; /* a row's lanes are adjacent */
    int64_t pitch;    /* from one row to the next */
    size_t rows, lanes;
    uint64_t first, spacing; /* the position of row 0, and from one row's to the next's */
    int64_t ahead;           /* from a row to what should be fetched meanwhile; 0 for nothing */
    /* Or, if has_run_kernel: each lane is a dense run, at this offset. */
    const int64_t *runs;
    /* For a min or max of whole lines, where the answers go in place of tallies; or NULL. */
    void *answers;
};

SHARED bool has_run_kernel(const struct query *query)
{
    return query->work == FIND_BEST ||
           (query->work == ADD_FLOATS && query->dtype != ANYN_F64 && !query->skip_nan);
}

/* ---- A tally for each lane, laid out for vectors ------------------------------------------- */

/* The padding keeps a lane's words out of one set of the cache. */
enum { LANE_ROOM = TILE_LANES + CACHE_LINE / sizeof(uint64_t) };

struct estimates {
    double heads[LANE_ROOM], tails[LANE_ROOM], slacks[LANE_ROOM];
};

union tallies {
    _Alignas(CACHE_LINE) uint64_t words[TALLY_WORDS][LANE_ROOM];
    struct {
        uint64_t scores[LANE_ROOM], indices[LANE_ROOM];
    } best;
    struct {
        struct estimates sums;
        uint64_t skipped[LANE_ROOM];
        struct estimates squares;
    } real;
};

SHARED union tally lane_tally(enum work work, const union tallies *tallies, size_t lane)
{
    union tally tally = {0};
    for (int i = 0; i < tally_words(work); i++)
        tally.words[i] = tallies->words[i][lane];
    return tally;
}

SHARED void set_lane_tally(enum work work, union tallies *tallies, size_t lane, union tally tally)
{
    for (int i = 0; i < tally_words(work); i++)
        tallies->words[i][lane] = tally.words[i];
}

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

/* A lane's positions must rise from one tile to the next. */
typedef void tile_kernel(const struct query *query, const struct tile *tile,
                         union tallies *tallies);

/* Some of the lanes. */
struct chosen {
    size_t count;
    uint16_t lanes[TILE_LANES];
};

/* Writes the answers of `count` lanes to an array, and returns the troubles of those that are not
 * unproven. */
typedef unsigned answer_kernel(const struct query *query, const union tallies *tallies,
                               size_t count, void *answers, struct chosen *unproven);

/* ---- Reading ------------------------------------------------------------------------------- */

SHARED const char *fetch(const char *start, size_t bytes, int64_t ahead)
{
    for (size_t at = 0; ahead != 0 && at < bytes; at += CACHE_LINE)
        prefetch((uintptr_t)start + ahead + at);
    return start;
}

/* Past a tile's last row, a block has zeros, or else its own first row again. */
struct block {
    size_t row, lane; /* its first */
    size_t lanes;
    const void *rows[BLOCK_ROWS];
};

/* Moves on, from a block of all zeros at first. Returns false after the last. */
SHARED bool next_block(struct block *block, const struct tile *tile, size_t element_bytes,
                       bool pads_with_zeros)
{
    static const char zeros[BLOCK_BYTES];
    block->lane += block->lanes;
    if (block->lane == tile->lanes) {
        block->lane = 0;
        block->row += BLOCK_ROWS;
    }
    if (block->row >= tile->rows)
        return false;
    block->lanes = min_u64(BLOCK_BYTES / element_bytes, tile->lanes - block->lane);
    const char *start =
        tile->data + (int64_t)block->row * tile->pitch + block->lane * element_bytes;
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        block->rows[i] = block->row + i < tile->rows
                             ? fetch(start + (int64_t)i * tile->pitch, BLOCK_BYTES, tile->ahead)
                         : pads_with_zeros ? zeros
                                           : start;
    return true;
}

#endif
