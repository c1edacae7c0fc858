/* Picks the best matches that do not overlap, having the CPU score as few tiles of the map as it
 * must. Tiles are numbered in row order. */
#ifndef ANYN_FIND_SELECTION_H
#define ANYN_FIND_SELECTION_H

#include "find/backends.h"
#include "find/rule.h"

/* Gives the best of each tile in the list. Unless `ranks` is NULL, it also gets width * height for
 * each, in row order; those outside the map are never read. A tile may be asked for twice.
 * Without ranks, the list is in order. */
typedef anyn_status tile_scorer(void *context, const uint32_t *tiles, uint32_t count,
                                struct candidate *bests, uint64_t *ranks);

struct scorer {
    uint32_t width, height; /* of a tile, in positions */
    const uint64_t *bounds; /* for each tile, a rank that none of its own is below; or NULL */
    uint32_t first_opened;  /* how many tiles' ranks cost about as little to fetch as one's */
    tile_scorer *score;
    void *context;
};

/* Sets job->count, and each match's place and score. */
anyn_status select_matches(struct find_job *job, const struct scorer *scorer);

#endif
