/* What the element-wise kernels (gpu.cu) and their launcher (gpu.c) agree on. */
#ifndef ANYN_MAP_KERNEL_H
#define ANYN_MAP_KERNEL_H

#include "cuda/tiles.h"
#include "map/rule.h"

/* A block does one tile and ends, so the hardware hands tiles out in address order. With one block
 * to a multiprocessor, axpy's two inputs are then just enough to keep the memory busy. */
enum { MAP_THREADS = 1024, MAP_TILE_BYTES = MULTIPROCESSOR_BYTES / 2 };

struct map_launch {
    struct map map;
    struct tiling tiling; /* of the output */
};

#endif
