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
enum { MOST_THREAD_WORDS = 8 };

/* Types with the same bits share a kernel. */
SHARED anyn_dtype kernel_dtype(enum map_operation operation, anyn_dtype dtype)
{
    if (operation == MAP_AXPY || (operation == MAP_IOTA && is_float(dtype)))
        return dtype;
    int size = size_of(dtype);
    return size == 1 ? ANYN_U8 : size == 2 ? ANYN_U16 : size == 4 ? ANYN_U32 : ANYN_U64;
}

struct map_launch {
    struct map map;
    struct tiling tiling;  /* of the output */
    uint32_t plain_tiles;  /* its whole ones, if the inputs are aligned as it is; else 0 */
    uint32_t thread_words; /* 1 for axpy */
    uint64_t *mail;        /* for the last block to say that all is written; or NULL */
    unsigned *ticket;
};

#endif
