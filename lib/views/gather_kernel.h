/* What the gather kernels and their launcher agree on. */
#ifndef ANYN_VIEWS_GATHER_KERNEL_H
#define ANYN_VIEWS_GATHER_KERNEL_H

#include "core/shared.h"

enum {
    GATHER_THREADS = 256,
    /* A block copies one tile. Each thread has eight loads in flight. */
    GATHER_TILE_BITS = 11,
    GATHER_TILE_WORDS = 1 << GATHER_TILE_BITS,
    /* Each is at least 2 long, and there are fewer than 2^31 words. */
    GATHER_AXES = 32
};

/* The view as words of 1 to 16 bytes, all of them aligned. */
struct gather_launch {
    const char *from;
    char *to;
    uint32_t word_bytes, count, axes;
    /* For gather_across: the axis that lies along memory, and a tile's length on it. The rest of a
     * tile is on the last axis. */
    uint32_t row_axis, row_bits;
    uint32_t shape[GATHER_AXES];
    int64_t strides[GATHER_AXES];
};

/* Those that cover `extent` when each has 2^bits. */
SHARED uint32_t tiles_along(uint32_t extent, uint32_t bits)
{
    return ((extent - 1) >> bits) + 1;
}

#endif
