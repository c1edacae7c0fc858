/* The element-wise kernels for one element type. Words follow the output's alignment. An input that
 * is aligned otherwise is read as aligned words all the same, and shifted into place. */
#include "cuda/mail.h"
#include "cuda/warp.cuh"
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

/* A word near an end of the array. */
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

DEVICE uint64_t map_skewed(enum map_operation operation, const struct map *map, int64_t offset)
{
    struct straddle inputs[OPERANDS] = {};
#pragma unroll
    for (int input = X; input < operand_count(operation); input++)
        inputs[input] = load_straddle(map->arrays[input] + offset);
    return map_word(operation, map->constant, offset, unskew(inputs[X]), unskew(inputs[Y]));
}

/* A whole warp's words, side by side at an address that is not aligned. Each lane but the first
 * stores the aligned word that it shares with the lane before. That leaves eight bytes, from the
 * two ends, and eight lanes store one each. */
DEVICE void store_skewed(char *address, uint64_t word)
{
    int skew = (int)((uint64_t)address % MAP_WORD_BYTES);
    int lane = (int)this_lane();
    uint64_t before = __shfl_up_sync(ALL_LANES, word, 1);
    if (lane != 0)
        *(uint64_t *)(address - skew) = before >> (64 - 8 * skew) | word << 8 * skew;
    int end = lane < MAP_WORD_BYTES - skew ? 0 : WARP_THREADS - 1;
    uint64_t ends = __shfl_sync(ALL_LANES, word, end);
    if (lane < MAP_WORD_BYTES)
        address[(end - lane) * MAP_WORD_BYTES + lane] = (char)(ends >> 8 * lane);
}

DEVICE unsigned tile_bytes(enum map_operation operation, const struct map_launch *launch)
{
    return blockDim.x * MAP_WORD_BYTES * (operation == MAP_AXPY ? 1 : launch->thread_words);
}

/* In bytes from the start of the array. */
DEVICE int64_t tile_offset(enum map_operation operation, const struct map_launch *launch)
{
    return (int64_t)((uint64_t)blockIdx.x * tile_bytes(operation, launch) - launch->tiling.begin);
}

DEVICE void map_any_word(enum map_operation operation, const struct map *map, bool is_aligned,
                         int64_t offset)
{
    int64_t bytes = (int64_t)map->count * DTYPE_BYTES;
    /* A straddle reaches into the words on either side, which must be inside the array too. */
    bool is_inside = offset >= MAP_WORD_BYTES && offset + 2 * MAP_WORD_BYTES <= bytes;
    if (DTYPE_BYTES == 1 || is_aligned ? is_inside : __all_sync(ALL_LANES, is_inside)) {
        uint64_t word = map_skewed(operation, map, offset);
        if (DTYPE_BYTES == 1 || is_aligned)
            *(uint64_t *)(map->arrays[OUT] + offset) = word;
        else
            store_skewed(map->arrays[OUT] + offset, word);
    } else if (offset > -MAP_WORD_BYTES && offset < bytes) {
        map_bytewise(operation, map, offset, bytes);
    }
}

DEVICE void map_tile(enum map_operation operation, const struct map_launch *launch)
{
    int64_t offset = tile_offset(operation, launch) + threadIdx.x * MAP_WORD_BYTES;
    unsigned words = operation == MAP_AXPY ? 1 : launch->thread_words;
    /* The sooner a block's loads start, the fuller the memory's queues stay. */
    if (operation != MAP_IOTA && blockIdx.x - launch->tiling.first_whole < launch->plain_tiles) {
        char *const *arrays = launch->map.arrays;
        bool reads = operation == MAP_AXPY;
#pragma unroll 1
        for (unsigned i = 0; i < words; i++, offset += MAP_THREADS * MAP_WORD_BYTES)
            *(uint64_t *)(arrays[OUT] + offset) =
                map_word(operation, launch->map.constant, offset,
                         reads ? *(const uint64_t *)(arrays[X] + offset) : 0,
                         reads ? *(const uint64_t *)(arrays[Y] + offset) : 0);
        return;
    }
#pragma unroll 1
    for (unsigned i = 0; i < words; i++, offset += MAP_THREADS * MAP_WORD_BYTES)
        map_any_word(operation, &launch->map, launch->tiling.aligned, offset);
}

DEVICE void announce_end(const struct map_launch *launch)
{
    if (!launch->mail)
        return;
    if (gridDim.x == 1)
        __syncthreads();
    else if (!anyn_last_block(launch->ticket))
        return;
    if (threadIdx.x == 0) {
        __threadfence_system();
        *(volatile uint64_t *)launch->mail = mail_wrap(0);
    }
}

#define KERNEL extern "C" __global__ void __launch_bounds__(MAP_THREADS)

KERNEL map_axpy(const struct map_launch launch)
{
    if (!has_axpy(DTYPE))
        return;
    map_tile(MAP_AXPY, &launch);
    announce_end(&launch);
}

KERNEL map_fill(const struct map_launch launch)
{
    if (kernel_dtype(MAP_FILL, DTYPE) != DTYPE)
        return;
    map_tile(MAP_FILL, &launch);
    announce_end(&launch);
}

KERNEL map_iota(const struct map_launch launch)
{
    if (kernel_dtype(MAP_IOTA, DTYPE) != DTYPE)
        return;
    uint64_t first = launch.map.constant + tile_offset(MAP_IOTA, &launch) / DTYPE_BYTES;
    if (iota_is_flat(DTYPE, first, tile_bytes(MAP_IOTA, &launch) / DTYPE_BYTES)) {
        struct map_launch fill = launch;
        fill.map.constant = iota_element(DTYPE, (int64_t)first);
        map_tile(MAP_FILL, &fill);
    } else {
        map_tile(MAP_IOTA, &launch);
    }
    announce_end(&launch);
}
