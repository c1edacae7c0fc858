/* How a streaming kernel sees an array: as tiles of whole 16-byte vectors on aligned addresses.
 * The host describes them here, and tiles.cuh walks them. */
#ifndef ANYN_CUDA_TILES_H
#define ANYN_CUDA_TILES_H

#include "core/shared.h"

enum {
    VECTOR_BYTES = 16,
    /* The tiles in flight on a multiprocessor. This much covers the memory's latency, and more only
     * scatters the requests over more DRAM pages. */
    MULTIPROCESSOR_BYTES = 64 << 10,
    /* Tiles start here, so that no warp's load straddles a cache line that it only partly uses. */
    TILE_ALIGNMENT = 256,
    /* Two for each multiprocessor of any card. */
    MAX_BLOCKS = 512
};

struct tiling {
    uint64_t origin;     /* the address of tile 0, at or a little before the array */
    uint64_t begin, end; /* the array, in bytes from the origin */
    uint32_t tiles;
    uint32_t first_whole, whole_tiles; /* those that lie wholly inside the array */
    uint32_t aligned; /* 0 if the elements straddle vectors, and must be shifted into place */
};

static inline struct tiling tiling_of(uint64_t address, uint64_t bytes, unsigned element_bytes,
                                      uint64_t tile_bytes)
{
    struct tiling tiling = {.aligned = address % element_bytes == 0};
    tiling.begin = tiling.aligned && bytes != 0 ? address % TILE_ALIGNMENT : 0;
    tiling.origin = address - tiling.begin;
    tiling.end = tiling.begin + bytes;
    tiling.tiles = (uint32_t)((tiling.end + tile_bytes - 1) / tile_bytes);
    tiling.first_whole = tiling.begin != 0;
    if (tiling.aligned && tiling.end >= tile_bytes)
        tiling.whole_tiles = (uint32_t)(tiling.end / tile_bytes) - tiling.first_whole;
    return tiling;
}

#endif
