/* The element-wise kernels for one element type. Tiles follow the output's alignment. An input that
 * is aligned otherwise is read as aligned vectors all the same, and shifted into place. */
#include "map/kernel.h"

#define THREAD_BYTES (MAP_TILE_BYTES / MAP_THREADS)
#include "cuda/tiles.cuh"

enum { VECTOR_ELEMENTS = VECTOR_BYTES / DTYPE_BYTES };

/* The two aligned vectors that one at any address lies in. */
struct straddle {
    uint4 low, high;
};

DEVICE struct straddle load_straddle(const char *address, unsigned skew)
{
    const uint4 *aligned = (const uint4 *)(address - skew);
    struct straddle straddle = {aligned[0], {0, 0, 0, 0}};
    if (skew != 0)
        straddle.high = aligned[1];
    return straddle;
}

/* Shifts by 8 bytes, by 4, and by the rest, so that no register is picked by a variable. */
DEVICE uint4 unskew(struct straddle straddle, unsigned skew)
{
    uint32_t words[8];
    memcpy(words, &straddle, sizeof words);
#pragma unroll
    for (int i = 0; i < 6; i++)
        words[i] = skew & 8 ? words[i + 2] : words[i];
#pragma unroll
    for (int i = 0; i < 5; i++)
        words[i] = skew & 4 ? words[i + 1] : words[i];
#pragma unroll
    for (int i = 0; i < 4; i++)
        words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
    return make_uint4(words[0], words[1], words[2], words[3]);
}

/* `offset` is the vector's, in bytes from the start of the array. */
DEVICE uint4 map_vector(enum map_operation operation, uint64_t constant, int64_t offset, uint4 x,
                        uint4 y)
{
    uint4 out;
#pragma unroll
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
        put_element(DTYPE, &out, i,
                    map_element(DTYPE, operation, constant, (uint64_t)(offset / DTYPE_BYTES + i),
                                element_at(DTYPE, &x, i), element_at(DTYPE, &y, i)));
    return out;
}

/* A vector at an end of the array, or of an output whose elements straddle vectors. */
DEVICE void map_bytewise(enum map_operation operation, const struct map *map, int64_t offset,
                         int64_t bytes)
{
    int from = (int)max(-offset, (int64_t)0);
    int to = (int)min(bytes - offset, (int64_t)VECTOR_BYTES);
    uint4 inputs[OPERANDS] = {};
#pragma unroll
    for (int i = X; i < operand_count(operation); i++)
        inputs[i] = gather_vector((uint64_t)map->arrays[i] + offset, from, to, inputs[i]);
    uint4 out = map_vector(operation, map->constant, offset, inputs[X], inputs[Y]);
#pragma unroll
    for (int i = 0; i < VECTOR_BYTES; i++)
        if (i >= from && i < to)
            map->arrays[OUT][offset + i] = (char)element_at(ANYN_U8, &out, i);
}

DEVICE void map_tile(enum map_operation operation, const struct map_launch *launch)
{
    const struct map *map = &launch->map;
    int64_t bytes = (int64_t)map->count * DTYPE_BYTES;
    unsigned skews[OPERANDS] = {};
#pragma unroll
    for (int i = X; i < operand_count(operation); i++)
        skews[i] = ((uint64_t)map->arrays[i] - launch->tiling.begin) % VECTOR_BYTES;
    /* A straddle reaches into the vectors on either side, which must be inside the array too. */
    int margin = skews[X] != 0 || skews[Y] != 0 ? VECTOR_BYTES : 0;

    int64_t offsets[THREAD_VECTORS];
    bool inner[THREAD_VECTORS];
    struct straddle inputs[THREAD_VECTORS][OPERANDS] = {};
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++) {
        offsets[v] = (int64_t)(vector_offset(blockIdx.x, MAP_THREADS, v) - launch->tiling.begin);
        inner[v] = launch->tiling.aligned && offsets[v] >= margin &&
                   offsets[v] + VECTOR_BYTES + margin <= bytes;
#pragma unroll
        for (int i = X; i < operand_count(operation); i++)
            if (inner[v])
                inputs[v][i] = load_straddle(map->arrays[i] + offsets[v], skews[i]);
    }
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++)
        if (inner[v])
            *(uint4 *)(map->arrays[OUT] + offsets[v]) =
                map_vector(operation, map->constant, offsets[v], unskew(inputs[v][X], skews[X]),
                           unskew(inputs[v][Y], skews[Y]));
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++)
        if (!inner[v] && offsets[v] > -VECTOR_BYTES && offsets[v] < bytes)
            map_bytewise(operation, map, offsets[v], bytes);
}

#define KERNEL extern "C" __global__ void __launch_bounds__(MAP_THREADS, 1)

KERNEL map_axpy(const struct map_launch launch)
{
    if (has_axpy(DTYPE))
        map_tile(MAP_AXPY, &launch);
}

KERNEL map_fill(const struct map_launch launch)
{
    map_tile(MAP_FILL, &launch);
}

KERNEL map_iota(const struct map_launch launch)
{
    map_tile(MAP_IOTA, &launch);
}
