/* Copies a view to a plain array, with reads and writes that both go along memory. */
#include "views/gather_kernel.h"

enum { THREAD_WORDS = GATHER_TILE_WORDS / GATHER_THREADS };

DEVICE uint4 load_word(const char *from, unsigned bytes)
{
    uint2 pair;
    switch (bytes) {
    case 1: return make_uint4(__ldg((const uint8_t *)from), 0, 0, 0);
    case 2: return make_uint4(__ldg((const uint16_t *)from), 0, 0, 0);
    case 4: return make_uint4(__ldg((const uint32_t *)from), 0, 0, 0);
    case 8: pair = __ldg((const uint2 *)from); return make_uint4(pair.x, pair.y, 0, 0);
    default: return __ldg((const uint4 *)from);
    }
}

DEVICE void store_word(void *to, uint32_t index, uint4 word, unsigned bytes)
{
    switch (bytes) {
    case 1: ((uint8_t *)to)[index] = (uint8_t)word.x; break;
    case 2: ((uint16_t *)to)[index] = (uint16_t)word.x; break;
    case 4: ((uint32_t *)to)[index] = word.x; break;
    case 8: ((uint2 *)to)[index] = make_uint2(word.x, word.y); break;
    default: ((uint4 *)to)[index] = word; break;
    }
}

/* For a view whose last axis lies along memory. A thread past the end reads the last word again. */
DEVICE void copy_along(const struct gather_launch *launch, unsigned bytes)
{
    uint32_t first = blockIdx.x * GATHER_TILE_WORDS + threadIdx.x;
    uint32_t rest[THREAD_WORDS];
    int64_t offsets[THREAD_WORDS] = {};
    uint4 words[THREAD_WORDS];
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++)
        rest[i] = min(first + i * GATHER_THREADS, launch->count - 1);
#pragma unroll 1
    for (uint32_t axis = launch->axes - 1; axis != 0; axis--) {
#pragma unroll
        for (int i = 0; i < THREAD_WORDS; i++) {
            offsets[i] += rest[i] % launch->shape[axis] * launch->strides[axis];
            rest[i] /= launch->shape[axis];
        }
    }
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++)
        words[i] = load_word(launch->from + offsets[i] + rest[i] * launch->strides[0], bytes);
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++)
        if (first + i * GATHER_THREADS < launch->count)
            store_word(launch->to, first + i * GATHER_THREADS, words[i], bytes);
}

/* A block's part of the plane of the row axis and the last. */
struct tile {
    const char *from;
    uint32_t to, row_pitch; /* in words */
    uint32_t rows, columns; /* from its corner to the plane's far sides */
};

DEVICE struct tile find_tile(const struct gather_launch *launch)
{
    struct tile tile = {launch->from, 0, 0, 0, 0};
    uint32_t rest = blockIdx.x;
    uint32_t pitch = 1;
#pragma unroll 1
    for (uint32_t axis = launch->axes; axis-- != 0;) {
        bool is_rows = axis == launch->row_axis;
        bool is_columns = axis == launch->axes - 1;
        uint32_t bits = is_rows      ? launch->row_bits
                        : is_columns ? GATHER_TILE_BITS - launch->row_bits
                                     : 0;
        uint32_t extent = launch->shape[axis];
        uint32_t coordinate = rest % tiles_along(extent, bits) << bits;
        rest /= tiles_along(extent, bits);
        tile.from += coordinate * launch->strides[axis];
        tile.to += coordinate * pitch;
        if (is_rows) {
            tile.rows = extent - coordinate;
            tile.row_pitch = pitch;
        } else if (is_columns) {
            tile.columns = extent - coordinate;
        }
        pitch *= extent;
    }
    return tile;
}

/* For any other view. A tile is read down its columns, and written along its rows. Between the two
 * it is in shared memory, where a word of padding after each column spreads a row over the banks.
 */
DEVICE void copy_across(const struct gather_launch *launch, uint2 *turned, unsigned bytes)
{
    struct tile tile = find_tile(launch);
    uint32_t row_bits = launch->row_bits;
    uint32_t column_bits = GATHER_TILE_BITS - row_bits;
    uint4 words[THREAD_WORDS];
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++) {
        uint32_t at = threadIdx.x + i * GATHER_THREADS;
        uint32_t row = min(at & ((1U << row_bits) - 1), tile.rows - 1);
        uint32_t column = min(at >> row_bits, tile.columns - 1);
        words[i] = load_word(tile.from + row * launch->strides[launch->row_axis] +
                                 column * launch->strides[launch->axes - 1],
                             bytes);
    }
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++) {
        uint32_t at = threadIdx.x + i * GATHER_THREADS;
        store_word(turned, at + (at >> row_bits), words[i], max(bytes, 4U));
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < THREAD_WORDS; i++) {
        uint32_t at = threadIdx.x + i * GATHER_THREADS;
        uint32_t row = at >> column_bits;
        uint32_t column = at & ((1U << column_bits) - 1);
        uint32_t slot = (column << row_bits) + column + row;
        uint2 word = bytes == 8 ? turned[slot] : make_uint2(((uint32_t *)turned)[slot], 0);
        if (row < tile.rows && column < tile.columns)
            store_word(launch->to, tile.to + row * tile.row_pitch + column,
                       make_uint4(word.x, word.y, 0, 0), bytes);
    }
}

#define KERNEL extern "C" __global__ void __launch_bounds__(GATHER_THREADS)

KERNEL gather_along(const struct gather_launch launch)
{
    switch (launch.word_bytes) {
    case 1: copy_along(&launch, 1); break;
    case 2: copy_along(&launch, 2); break;
    case 4: copy_along(&launch, 4); break;
    case 8: copy_along(&launch, 8); break;
    default: copy_along(&launch, 16); break;
    }
}

/* A column has two words or more, so padding adds at most half. */
KERNEL gather_across(const struct gather_launch launch)
{
    __shared__ uint2 turned[GATHER_TILE_WORDS * 3 / 2];
    switch (launch.word_bytes) {
    case 1: copy_across(&launch, turned, 1); break;
    case 2: copy_across(&launch, turned, 2); break;
    case 4: copy_across(&launch, turned, 4); break;
    default: copy_across(&launch, turned, 8); break;
    }
}
