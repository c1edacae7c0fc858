/* Walking through a tile a block at a time. A block's rows share one visit to the running results,
 * and are as many streams from memory. */
#ifndef ANYN_AXES_CPU_BLOCKS_H
#define ANYN_AXES_CPU_BLOCKS_H

#include "axes/cpu_tile.h"

/* Each row is fetched a block ahead, which is near enough to stay in the first cache. */
enum { BLOCK_BYTES = 1024, LONGEST_STEP_BYTES = FLOAT_STEP * sizeof(double) };

/* Past a tile's last lane it has zeros. Past the last row too, or else its own first row again. */
struct block {
    size_t row, lane; /* its first */
    size_t lanes;     /* a whole number of steps */
    const void *rows[BLOCK_ROWS];
    uintptr_t ahead[BLOCK_ROWS];
};

/* It starts at row 0 and lane 0. */
struct walk {
    size_t size, step, most; /* the bytes of an element; the lanes of a step, and of a block */
    bool pads_with_zeros;
    size_t row, lane;
};

/* The last lanes of a block's rows, if they are less than a step, end in the middle of these. */
struct padded_steps {
    _Alignas(CACHE_LINE) char rows[BLOCK_ROWS][2 * LONGEST_STEP_BYTES];
};

/* This is done well before they are read, since a load that spans two fresh stores must wait. */
SHARED void copy_tails(struct padded_steps *padded, const struct walk *walk,
                       const struct tile *tile, const char *band, size_t tail_bytes)
{
    const size_t row_bytes = tile->lanes * walk->size;
    const size_t copied = walk->step * walk->size > CACHE_LINE ? LONGEST_STEP_BYTES : CACHE_LINE;
    for (size_t i = 0; i < BLOCK_ROWS && walk->row + i < tile->rows; i++) {
        const char *end = band + (int64_t)i * tile->pitch + row_bytes;
        char *middle = padded->rows[i] + LONGEST_STEP_BYTES;
        if (walk->row == 0) {
            memset(middle, 0, CACHE_LINE);
            memset(middle + CACHE_LINE, 0, CACHE_LINE);
        }
        if (row_bytes < copied) {
            memcpy(middle - tail_bytes, end - tail_bytes, tail_bytes);
            continue;
        }
        memcpy(middle - CACHE_LINE, end - CACHE_LINE, CACHE_LINE);
        if (copied > CACHE_LINE)
            memcpy(middle - LONGEST_STEP_BYTES, end - LONGEST_STEP_BYTES, CACHE_LINE);
    }
}

/* A row's short block comes first, so that each of the others can fetch a whole one. */
SHARED bool next_block(struct block *block, struct walk *walk, const struct tile *tile,
                       struct padded_steps *padded)
{
    static const char zeros[BLOCK_BYTES];
    if (walk->row >= tile->rows)
        return false;
    const size_t whole = tile->lanes / walk->step * walk->step;
    const bool is_tail = walk->lane == whole;
    const char *band = tile->data + (int64_t)walk->row * tile->pitch;
    const char *start = band + walk->lane * walk->size;
    const size_t tail_bytes = (tile->lanes - whole) * walk->size;
    if (walk->lane == 0 && tail_bytes != 0)
        copy_tails(padded, walk, tile, band, tail_bytes);
    block->row = walk->row;
    block->lane = walk->lane;
    block->lanes = is_tail ? walk->step : (whole - walk->lane - 1) % walk->most + 1;
    walk->lane += block->lanes;

    uintptr_t ahead = (uintptr_t)start + walk->most * walk->size;
    size_t rows_ahead = tile->rows - walk->row;
    if (walk->lane >= whole) {
        bool is_last = rows_ahead <= BLOCK_ROWS;
        ahead = (is_last ? (uintptr_t)tile->data + tile->ahead
                         : (uintptr_t)band + BLOCK_ROWS * tile->pitch) +
                (is_tail ? start - band : 0);
        rows_ahead = is_last ? tile->rows : rows_ahead - BLOCK_ROWS;
    }
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        block->ahead[i] = ahead + (i < rows_ahead ? i * tile->pitch : 0);
        if (block->row + i >= tile->rows) {
            block->rows[i] = walk->pads_with_zeros ? zeros : block->rows[0];
        } else if (is_tail) {
            block->rows[i] = padded->rows[i] + LONGEST_STEP_BYTES - tail_bytes;
        } else {
            block->rows[i] = start + (int64_t)i * tile->pitch;
        }
    }
    if (walk->lane >= tile->lanes) {
        walk->lane = 0;
        walk->row += BLOCK_ROWS;
    }
    return true;
}

/* Call this at each step, so that the requests are spread evenly. */
SHARED void fetch_ahead(const struct block *block, size_t offset)
{
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        prefetch(block->ahead[i] + offset);
}

#endif
