/* What the gather kernels and their launcher agree on. */
#ifndef ANYN_VIEWS_GATHER_KERNEL_H
#define ANYN_VIEWS_GATHER_KERNEL_H

#include "views/divisor.h"

enum {
    GATHER_THREAD_BITS = 8,
    GATHER_THREADS = 1 << GATHER_THREAD_BITS,
    /* Each is at least 2 long, and there are fewer than 2^31 words. */
    GATHER_AXES = 32,
    ROW_THREAD_VECTORS = 4 /* for gather_rows */
};

/* A block copies one tile, of 2 to the power of so many words. Each thread has eight loads in
 * flight, or 32 bytes if that is more. */
SHARED uint32_t gather_tile_bits(uint32_t word_bytes)
{
    return word_bytes == 1 ? 13 : word_bytes == 2 ? 12 : 11;
}

/* The view as words of 1 to 16 bytes, all of them aligned. */
struct gather_launch {
    const char *from;
    char *to;
    uint32_t word_bytes, count, axes;
    /* For gather_across: the axis that lies along memory, and a tile's length on it. The rest of a
     * tile is on the last axis. */
    uint32_t row_axis, row_bits;
    bool rows_go_first; /* blocks follow each other along that axis, and then along the last */
    /* For gather_rows: a vector can be loaded from any address that is up to `reach` past this. */
    const char *lowest;
    uint64_t reach;
    uint32_t shape[GATHER_AXES];
    struct divisor divisors[GATHER_AXES]; /* by the shape; for gather_across, in tiles */
    int64_t strides[GATHER_AXES];
    uint32_t pitches[GATHER_AXES]; /* for gather_across: the plain array's strides, in words */
};

/* Those that cover `extent` when each has 2^bits. */
SHARED uint32_t tiles_along(uint32_t extent, uint32_t bits)
{
    return ((extent - 1) >> bits) + 1;
}

/* For gather_across: a tile's length on an axis, as a power of two. */
SHARED uint32_t tile_bits_on(const struct gather_launch *launch, uint32_t axis)
{
    if (axis == launch->axes - 1)
        return gather_tile_bits(launch->word_bytes) - launch->row_bits;
    return axis == launch->row_axis ? launch->row_bits : 0;
}

#endif
