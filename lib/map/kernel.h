/* What the element-wise kernels (gpu.cu) and their launcher (gpu.c) agree on. */
#ifndef ANYN_MAP_KERNEL_H
#define ANYN_MAP_KERNEL_H

#include "cuda/tiles.h"
#include "map/rule.h"

/* A block does one tile and ends, so the hardware hands tiles out in address order. Mixed reads and
 * writes run fastest with about 32 KiB of loads in flight on a multiprocessor: that is one 8-byte
 * word of each input for each of its 2,048 threads. */
enum { MAP_THREADS = 512, MAP_WORD_BYTES = 8 };

/* Blocks that shift their inputs into place end less evenly, and smaller ones refill sooner. */
enum { MAP_SKEWED_THREADS = 256 };

/* Without inputs there is nothing to wait for, and blocks would end faster than they can start. */
SHARED int thread_words(enum map_operation operation)
{
    return operation == MAP_AXPY ? 1 : 8;
}

SHARED unsigned map_tile_bytes(enum map_operation operation, unsigned threads)
{
    return thread_words(operation) * threads * MAP_WORD_BYTES;
}

struct map_launch {
    struct map map;
    struct tiling tiling; /* of the output */
    uint32_t plain_tiles; /* its whole ones, if the inputs are aligned as it is; else 0 */
};

#endif
