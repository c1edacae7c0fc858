/* What the read-only kernel (ceiling.cu) and its launchers agree on. */
#ifndef ANYN_CUDA_CEILING_H
#define ANYN_CUDA_CEILING_H

#include "cuda/tiles.h"

enum { CEILING_THREADS = 512, CEILING_TILE_BYTES = MULTIPROCESSOR_BYTES / 2 };

struct ceiling_launch {
    struct tiling tiling;
    uint32_t *tile_counter;
    uint32_t *sink;
};

#endif
