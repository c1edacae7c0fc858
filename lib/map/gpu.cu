/* The element-wise kernels for one element type. Words follow the output's alignment. An input that
 * is aligned otherwise is read as aligned words all the same, and shifted into place. */
#include "map/kernel.h"

enum { WORD_ELEMENTS = MAP_WORD_BYTES / DTYPE_BYTES };

/* The one or two aligned words that a word at any address lies in. */
struct straddle {
    uint64_t low, high;
    unsigned skew;
};

DEVICE struct straddle load_straddle(const char *address)
{
    unsigned skew = (uint64_t)address % MAP_WORD_BYTES;
    const uint64_t *aligned = (const uint64_t *)(address - skew);
    struct straddle straddle = {aligned[0], skew != 0 ? aligned[1] : 0, skew};
    return straddle;
}

DEVICE uint64_t unskew(struct straddle straddle)
{
    return straddle.low >> 8 * straddle.skew | straddle.high << ((64 - 8 * straddle.skew) & 63);
}

/* `offset` is the word's, in bytes from the start of the array. */
DEVICE uint64_t map_word(enum map_operation operation, uint64_t constant, int64_t offset,
                         uint64_t x, uint64_t y)
{
    uint64_t out;
#pragma unroll
    for (int i = 0; i < WORD_ELEMENTS; i++)
        put_element(DTYPE, &out, i,
                    map_element(DTYPE, operation, constant, (uint64_t)(offset / DTYPE_BYTES + i),
                                element_at(DTYPE, &x, i), element_at(DTYPE, &y, i)));
    return out;
}

/* A word at an end of the array, or of an output whose elements straddle words. */
DEVICE void map_bytewise(enum map_operation operation, const struct map *map, int64_t offset,
                         int64_t bytes)
{
    int from = (int)max(-offset, (int64_t)0);
    int to = (int)min(bytes - offset, (int64_t)MAP_WORD_BYTES);
    uint64_t inputs[OPERANDS] = {};
#pragma unroll
    for (int input = X; input < operand_count(operation); input++) {
#pragma unroll
        for (int i = 0; i < MAP_WORD_BYTES; i++)
            if (i >= from && i < to)
                inputs[input] |= (uint64_t)(uint8_t)map->arrays[input][offset + i] << 8 * i;
    }
    uint64_t out = map_word(operation, map->constant, offset, inputs[X], inputs[Y]);
#pragma unroll
    for (int i = 0; i < MAP_WORD_BYTES; i++)
        if (i >= from && i < to)
            map->arrays[OUT][offset + i] = (char)(out >> 8 * i);
}

DEVICE void map_whole(enum map_operation operation, const struct map *map, int64_t offset)
{
    struct straddle inputs[OPERANDS] = {};
#pragma unroll
    for (int input = X; input < operand_count(operation); input++)
        inputs[input] = load_straddle(map->arrays[input] + offset);
    *(uint64_t *)(map->arrays[OUT] + offset) =
        map_word(operation, map->constant, offset, unskew(inputs[X]), unskew(inputs[Y]));
}

/* In bytes from the start of the array. */
DEVICE int64_t tile_offset(enum map_operation operation, const struct map_launch *launch)
{
    unsigned threads = operation == MAP_AXPY ? blockDim.x : (unsigned)MAP_THREADS;
    return (int64_t)((uint64_t)blockIdx.x * map_tile_bytes(operation, threads) -
                     launch->tiling.begin);
}

DEVICE void map_tile(enum map_operation operation, const struct map_launch *launch)
{
    int64_t bytes = (int64_t)launch->map.count * DTYPE_BYTES;
    int64_t offset = tile_offset(operation, launch) + threadIdx.x * MAP_WORD_BYTES;
    /* The sooner a block's loads start, the fuller the memory's queues stay. */
    if (operation == MAP_AXPY && blockIdx.x - launch->tiling.first_whole < launch->plain_tiles) {
        char *const *arrays = launch->map.arrays;
        *(uint64_t *)(arrays[OUT] + offset) = map_word(operation, launch->map.constant, offset,
                                                       *(const uint64_t *)(arrays[X] + offset),
                                                       *(const uint64_t *)(arrays[Y] + offset));
        return;
    }
#pragma unroll 1
    for (int i = 0; i < thread_words(operation); i++, offset += MAP_THREADS * MAP_WORD_BYTES) {
        /* A straddle reaches into the words on either side, which must be inside the array too. */
        if (launch->tiling.aligned && offset >= MAP_WORD_BYTES &&
            offset + 2 * MAP_WORD_BYTES <= bytes)
            map_whole(operation, &launch->map, offset);
        else if (offset > -MAP_WORD_BYTES && offset < bytes)
            map_bytewise(operation, &launch->map, offset, bytes);
    }
}

#define KERNEL extern "C" __global__ void __launch_bounds__(MAP_THREADS)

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
    uint64_t first = launch.map.constant + tile_offset(MAP_IOTA, &launch) / DTYPE_BYTES;
    if (iota_is_flat(DTYPE, first, map_tile_bytes(MAP_IOTA, MAP_THREADS) / DTYPE_BYTES)) {
        struct map_launch fill = launch;
        fill.map.constant = iota_element(DTYPE, (int64_t)first);
        map_tile(MAP_FILL, &fill);
    } else {
        map_tile(MAP_IOTA, &launch);
    }
}
