/* The CPU's hot loops. Each takes a tile, in which every lane is a part of some line, and adds it
 * to that lane's tally. They need the default floating-point mode. */
#ifndef ANYN_AXES_CPU_TILE_H
#define ANYN_AXES_CPU_TILE_H

#include "axes/lines.h"
#include "cpu/misses.h"
#include "cpu/prefetch.h"

enum {
    /* Rows this long stream well from memory, and their running results fit the first cache. */
    TILE_LANES = 1024,
    /* Enough to pay for the tallies; few enough that an f64 mostly holds their sum exactly. */
    TILE_ROWS = 128,
    /* Rows are taken so many at a time: cpu_blocks.h. */
    BLOCK_ROWS = 4,
    /* Loops take so many floats at a time, or a cache line of anything else; never fewer. */
    FLOAT_STEP = 16,
    /* Of each row, where a min or max needs no tallies. */
    WIDEST_ANSWERED_BYTES = 16 << 10
};

struct tile {
    const char *data; /* a row's lanes are adjacent */
    int64_t pitch;    /* from one row to the next */
    size_t rows, lanes;
    uint64_t first, spacing; /* the position of row 0, and from one row's to the next's */
    int64_t ahead;           /* from its data to the next tile's; or in runs, to what is fetched */
    /* Or, if the runs are long enough: each lane is a dense run, at this offset. */
    const int64_t *runs;
    struct misses *misses; /* of plain sums, in the tiles before it */
};

SHARED size_t padded_lanes(size_t lanes, size_t step)
{
    return (lanes + step - 1) / step * step;
}

/* Of the dense runs that are better read along than side by side. */
SHARED uint64_t shortest_run(const struct query *query)
{
    uint64_t in_line = CACHE_LINE / size_of(query->dtype);
    if (query->work == ADD_SQUARES || (query->work == ADD_FLOATS && query->skip_nan))
        return UINT64_MAX;
    return query->work == FIND_BEST ? in_line : max_u64(in_line, FLOAT_STEP);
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
        uint64_t centres[LANE_ROOM]; /* of a variance of 8-byte elements; no part of a tally */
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

/* A lane's positions must rise from one tile to the next. Whole lines that are short may be given
 * an array of answers in place of tallies. Returns how many lanes were done: all, unless a sum is
 * too hard for that. */
typedef size_t tile_kernel(const struct query *query, const struct tile *tile,
                           union tallies *tallies, void *answers);

/* Adds up to COPIED_LANES whole lines, at these offsets, to tallies about their centres. If there
 * is room for their levels, f64 are scaled too. */
typedef void centring_kernel(const struct lines *lines, const int64_t *offsets, size_t count,
                             union tallies *tallies, int *levels);

/* Some of the lanes. */
struct chosen {
    size_t count;
    uint16_t lanes[TILE_LANES];
};

/* Writes the answers of `count` lanes to an array, and returns the troubles of those that are not
 * unproven. There are no levels unless the tallies are scaled. */
typedef unsigned answer_kernel(const struct query *query, const union tallies *tallies,
                               const int *levels, size_t count, void *answers,
                               struct chosen *unproven);

#endif
