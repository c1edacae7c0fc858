/* The least that a streaming kernel can do: read every byte, and reach no answer. */
#include "cuda/ceiling.h"

#define THREAD_BYTES (CEILING_TILE_BYTES / CEILING_THREADS)
#include "cuda/tiles.cuh"

extern "C" __global__ void __launch_bounds__(CEILING_THREADS)
    read_only(const struct ceiling_launch launch)
{
    struct tiling tiling = launch.tiling;
    uint32_t checksum = 0;
    for (struct walk walk = walk_start(tiling.tiles); walk.tile < tiling.tiles; walk_on(&walk)) {
        struct share share = is_whole(tiling, walk.tile)
                                 ? load_whole_share(tiling, walk.tile, CEILING_THREADS)
                                 : load_padded_share(tiling, walk.tile, CEILING_THREADS, 0);
        walk_claim(&walk, tiling.tiles, launch.tile_counter);
#pragma unroll
        for (int i = 0; i < THREAD_VECTORS; i++)
            checksum +=
                share.vectors[i].x ^ share.vectors[i].y ^ share.vectors[i].z ^ share.vectors[i].w;
    }
    /* Hardly ever true, but the compiler must keep the loads. */
    if (checksum == 0x9e3779b9)
        *launch.sink = checksum;
}
