/* Loads a thread's share of a tile. Define THREAD_BYTES, its size, before including this. */
#ifndef ANYN_CUDA_TILES_CUH
#define ANYN_CUDA_TILES_CUH

#include "cuda/skewed.cuh"
#include "cuda/tiles.h"
#include "cuda/walk.cuh"

enum { THREAD_VECTORS = THREAD_BYTES / VECTOR_BYTES };

/* One thread's part of a tile. Its vectors lie a block's width apart, so that warps read whole
 * lines. */
struct share {
    uint4 vectors[THREAD_VECTORS];
};

/* From the origin, in bytes. */
DEVICE uint64_t vector_offset(uint32_t tile, unsigned threads, unsigned vector)
{
    return (uint64_t)tile * (threads * THREAD_BYTES) +
           (vector * threads + threadIdx.x) * VECTOR_BYTES;
}

DEVICE bool is_whole(struct tiling tiling, uint32_t tile)
{
    return tile - tiling.first_whole < tiling.whole_tiles;
}

/* Reads the vector's bytes from `from` up to `to`, and no others. */
static __device__ __noinline__ uint4 gather_vector(uint64_t address, int from, int to,
                                                   uint4 padding)
{
    uint32_t words[4] = {padding.x, padding.y, padding.z, padding.w};
    uint32_t bytes[VECTOR_BYTES];
#pragma unroll
    for (int i = 0; i < VECTOR_BYTES; i++)
        bytes[i] = i >= from && i < to ? __ldg((const uint8_t *)address + i)
                                       : words[i / 4] >> i % 4 * 8 & 0xff;
#pragma unroll
    for (int i = 0; i < 4; i++)
        words[i] =
            bytes[4 * i] | bytes[4 * i + 1] << 8 | bytes[4 * i + 2] << 16 | bytes[4 * i + 3] << 24;
    return make_uint4(words[0], words[1], words[2], words[3]);
}

DEVICE struct share load_whole_share(struct tiling tiling, uint32_t tile, unsigned threads)
{
    struct share share;
    const uint4 *first = (const uint4 *)(tiling.origin + vector_offset(tile, threads, 0));
#pragma unroll
    for (unsigned i = 0; i < THREAD_VECTORS; i++)
        share.vectors[i] = __ldg(first + i * threads);
    return share;
}

/* For any tile. What lies outside the array reads as the 8 bytes of `padding`, repeated. */
DEVICE struct share load_padded_share(struct tiling tiling, uint32_t tile, unsigned threads,
                                      uint64_t padding)
{
    const int tile_bytes = (int)threads * THREAD_BYTES;
    uint64_t first = vector_offset(tile, threads, 0);
    int from = tile == 0 ? (int)tiling.begin - (int)first : 0;
    int to = (int)min((long long)(tiling.end - first), (long long)tile_bytes);
    uint4 pad = make_uint4((uint32_t)padding, padding >> 32, (uint32_t)padding, padding >> 32);
    struct share share;
    if (!tiling.aligned && tile != 0 && tile + 2 < tiling.tiles) {
#pragma unroll
        for (int i = 0; i < THREAD_VECTORS; i++)
            share.vectors[i] =
                load_skewed((const char *)(tiling.origin + first) + i * threads * VECTOR_BYTES);
        return share;
    }
    bool loaded[THREAD_VECTORS];
    /* All the plain loads start before any slow one waits. */
#pragma unroll
    for (int i = 0; i < THREAD_VECTORS; i++) {
        int at = i * (int)threads * VECTOR_BYTES;
        loaded[i] = tiling.aligned && at >= from && at + VECTOR_BYTES <= to;
        if (loaded[i])
            share.vectors[i] = __ldg((const uint4 *)(tiling.origin + first + at));
    }
#pragma unroll
    for (int i = 0; i < THREAD_VECTORS; i++) {
        int at = i * (int)threads * VECTOR_BYTES;
        if (!loaded[i])
            share.vectors[i] =
                at + VECTOR_BYTES <= from || at >= to
                    ? pad
                    : gather_vector(tiling.origin + first + at, from - at, to - at, pad);
    }
    return share;
}

DEVICE void prefetch_share(struct tiling tiling, uint32_t tile, unsigned threads)
{
    uint64_t start = tiling.origin + (uint64_t)tile * (threads * THREAD_BYTES);
    if (is_whole(tiling, tile))
        prefetch_line(start + threadIdx.x * THREAD_BYTES);
}

#endif
