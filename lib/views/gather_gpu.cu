/* Copies a view to a plain array, with reads and writes that both go along memory. */
#include "cuda/skewed.cuh"
#include "cuda/tiles.h"
#include "views/gather_kernel.h"

enum { THREAD_STORES = 8, MOST_THREAD_WORDS = 32 };

DEVICE uint4 load_word(const char *from, unsigned bytes)
{
    uint2 pair;
    switch (bytes) {
    case 1: return make_uint4(*(const uint8_t *)from, 0, 0, 0);
    case 2: return make_uint4(*(const uint16_t *)from, 0, 0, 0);
    case 4: return make_uint4(*(const uint32_t *)from, 0, 0, 0);
    case 8: pair = *(const uint2 *)from; return make_uint4(pair.x, pair.y, 0, 0);
    default: return *(const uint4 *)from;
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

/* Where some words are, and how far along the last axis. */
DEVICE void locate(const char **addresses, uint32_t *columns, const uint32_t *positions, int count,
                   const struct gather_launch *launch)
{
    uint32_t rest[THREAD_STORES];
#pragma unroll
    for (int i = 0; i < count; i++) {
        addresses[i] = launch->from;
        columns[i] = rest[i] = positions[i];
    }
#pragma unroll 1
    for (uint32_t axis = launch->axes - 1; axis != 0; axis--) {
#pragma unroll
        for (int i = 0; i < count; i++) {
            uint32_t outer = divide_by(launch->divisors[axis], rest[i]);
            uint32_t coordinate = rest[i] - outer * launch->shape[axis];
            addresses[i] += coordinate * launch->strides[axis];
            columns[i] = axis == launch->axes - 1 ? coordinate : columns[i];
            rest[i] = outer;
        }
    }
#pragma unroll
    for (int i = 0; i < count; i++)
        addresses[i] += rest[i] * launch->strides[0];
}

DEVICE const char *address_of(const struct gather_launch *launch, uint32_t position)
{
    uint32_t column;
    const char *address;
    locate(&address, &column, &position, 1, launch);
    return address;
}

/* The narrow words that fill four bytes, from the one at `first`. A row has two words or more, so
 * they lie in one row or two: the rest are found by stepping back from the last. */
DEVICE void load_parts(uint32_t *parts, const struct gather_launch *launch, unsigned bytes,
                       bool is_plane, const char *first, uint32_t column, uint32_t position)
{
    const uint32_t count = 4 / bytes;
    int64_t step = launch->strides[launch->axes - 1];
    uint32_t in_row = launch->shape[launch->axes - 1] - column;
    const char *later = first;
    if (is_plane) {
        later += launch->strides[0] - launch->shape[1] * step;
    } else if (in_row < count) {
        position += count - 1;
        locate(&later, &column, &position, 1, launch);
        later -= (count - 1) * step;
    }
#pragma unroll
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load_word((i == 0 || i < in_row ? first : later) + i * step, bytes).x;
}

/* For a view whose last axis lies along memory. Each store has four bytes or more. A thread past
 * the end reads for the last store again. */
DEVICE void copy_along(const struct gather_launch *launch, unsigned bytes, bool is_plane)
{
    const uint32_t parts = bytes < 4 ? 4 / bytes : 1;
    uint32_t stores = launch->count / parts;
    uint32_t first = blockIdx.x * GATHER_THREADS * THREAD_STORES + threadIdx.x;
    uint32_t positions[THREAD_STORES];
    uint32_t columns[THREAD_STORES];
    const char *addresses[THREAD_STORES];
    uint4 words[THREAD_STORES];
    if (stores == 0)
        return;
#pragma unroll
    for (int i = 0; i < THREAD_STORES; i++)
        positions[i] = min(first + i * GATHER_THREADS, stores - 1) * parts;
    locate(addresses, columns, positions, THREAD_STORES, launch);
#pragma unroll
    for (int i = 0; i < THREAD_STORES; i++) {
        if (parts == 1)
            words[i] = load_word(addresses[i], bytes);
        else
            load_parts(&words[i].x, launch, bytes, is_plane, addresses[i], columns[i],
                       positions[i]);
    }
#pragma unroll
    for (int i = 0; i < THREAD_STORES; i++) {
        uint4 word = words[i];
        if (parts == 2)
            word.x |= word.y << 16;
        if (parts == 4)
            word.x |= word.y << 8 | word.z << 16 | word.w << 24;
        if (first + i * GATHER_THREADS < stores)
            store_word(launch->to, first + i * GATHER_THREADS, word, bytes * parts);
    }
}

DEVICE void copy_one(const struct gather_launch *launch, uint32_t position, unsigned bytes)
{
    store_word(launch->to, position, load_word(address_of(launch, position), bytes), bytes);
}

/* On two axes, every row ends with the same jump. The last words may be too few to fill a store. */
DEVICE void copy_narrow(const struct gather_launch *launch, unsigned bytes)
{
    if (launch->axes == 2)
        copy_along(launch, bytes, true);
    else
        copy_along(launch, bytes, false);
    if (blockIdx.x == 0 && threadIdx.x < launch->count % (4 / bytes))
        copy_one(launch, launch->count - 1 - threadIdx.x, bytes);
}

/* ---- Rows of a vector or more, at any alignment -------------------------------------------- */

DEVICE bool is_in_reach(const struct gather_launch *launch, const char *address)
{
    return (uint64_t)(address - launch->lowest) <= launch->reach;
}

/* The first `bytes` of one vector, and the rest of the other. */
DEVICE uint4 splice(uint4 one, uint4 other, int bytes)
{
    uint32_t words[2][4] = {{one.x, one.y, one.z, one.w}, {other.x, other.y, other.z, other.w}};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        uint32_t mask = __funnelshift_lc(UINT32_MAX, 0, 8 * max(bytes - 4 * i, 0));
        words[0][i] = (words[0][i] & mask) | (words[1][i] & ~mask);
    }
    return make_uint4(words[0][0], words[0][1], words[0][2], words[0][3]);
}

/* `vector` was loaded from the address of the byte at `position`, if that is in reach. Returns
 * false if what belongs in it cannot be loaded so. */
DEVICE bool complete(uint4 *vector, const struct gather_launch *launch, const char *address,
                     uint32_t column, uint32_t position)
{
    uint32_t in_row = launch->shape[launch->axes - 1] - column;
    if (position + VECTOR_BYTES > launch->count || !is_in_reach(launch, address))
        return false;
    if (in_row >= VECTOR_BYTES)
        return true;
    const char *later = address_of(launch, position + in_row) - in_row;
    if (!is_in_reach(launch, later))
        return false;
    *vector = splice(*vector, load_skewed(later), (int)in_row);
    return true;
}

/* The words are bytes. A vector lies in one row or two, and is loaded whole from each. */
DEVICE void copy_rows(const struct gather_launch *launch)
{
    const uint32_t first = blockIdx.x * GATHER_THREADS * ROW_THREAD_VECTORS + threadIdx.x;
    uint32_t positions[ROW_THREAD_VECTORS];
    uint32_t columns[ROW_THREAD_VECTORS];
    const char *addresses[ROW_THREAD_VECTORS];
    uint4 vectors[ROW_THREAD_VECTORS];
#pragma unroll
    for (int i = 0; i < ROW_THREAD_VECTORS; i++)
        positions[i] = min((first + i * GATHER_THREADS) * VECTOR_BYTES, launch->count);
    locate(addresses, columns, positions, ROW_THREAD_VECTORS, launch);
#pragma unroll
    for (int i = 0; i < ROW_THREAD_VECTORS; i++)
        vectors[i] = load_skewed(is_in_reach(launch, addresses[i]) ? addresses[i] : launch->lowest);
#pragma unroll
    for (int i = 0; i < ROW_THREAD_VECTORS; i++) {
        if (complete(&vectors[i], launch, addresses[i], columns[i], positions[i])) {
            store_word(launch->to, positions[i] / VECTOR_BYTES, vectors[i], VECTOR_BYTES);
            continue;
        }
        ROLLED
        for (uint32_t at = positions[i]; at < min(positions[i] + VECTOR_BYTES, launch->count); at++)
            copy_one(launch, at, 1);
    }
}

/* ---- Across -------------------------------------------------------------------------------- */

/* A block's part of the plane of the row axis and the last. */
struct tile {
    const char *from;
    uint32_t to, row_pitch; /* in words */
    uint32_t rows, columns; /* from its corner to the plane's far sides */
};

DEVICE struct tile find_tile(const struct gather_launch *launch)
{
    struct tile tile = {launch->from, 0, launch->pitches[launch->row_axis], 0, 0};
    uint32_t rest = blockIdx.x;
#pragma unroll 1
    for (uint32_t turn = launch->axes; turn-- != 0;) {
        uint32_t axis = !launch->rows_go_first || turn < launch->row_axis ? turn
                        : turn == launch->axes - 1                        ? launch->row_axis
                                                                          : turn + 1;
        uint32_t bits = tile_bits_on(launch, axis);
        uint32_t extent = launch->shape[axis];
        uint32_t outer = divide_by(launch->divisors[axis], rest);
        uint32_t coordinate = (rest - outer * tiles_along(extent, bits)) << bits;
        rest = outer;
        tile.from += coordinate * launch->strides[axis];
        tile.to += coordinate * launch->pitches[axis];
        if (axis == launch->row_axis)
            tile.rows = extent - coordinate;
        else if (axis == launch->axes - 1)
            tile.columns = extent - coordinate;
    }
    return tile;
}

/* One side of a tile: its length as a power of two, how much of that the plane fills, and the steps
 * along it in the two memories that a copy goes between. */
struct side {
    uint32_t bits, filled;
    int64_t device_step;
    uint32_t shared_step;
};

/* A thread's words in a tile, which are evenly spaced. */
struct stroke {
    int64_t device, device_step;
    uint32_t shared, shared_step;
    int count; /* of those within the plane */
};

/* Neighbouring lanes go along the near side. The block covers one side, and steps along the other.
 */
DEVICE struct stroke stroke_in(struct side near, struct side far)
{
    bool covers_near = near.bits <= GATHER_THREAD_BITS;
    uint32_t near_bits = covers_near ? near.bits : GATHER_THREAD_BITS - far.bits;
    uint32_t along = threadIdx.x & ((1U << near_bits) - 1);
    uint32_t across = threadIdx.x >> near_bits;
    struct side stepped = covers_near ? far : near;
    uint32_t step_bits = covers_near ? GATHER_THREAD_BITS - near_bits : near_bits;
    uint32_t left = stepped.filled - (covers_near ? across : along);
    struct stroke stroke = {
        along * near.device_step + across * far.device_step, stepped.device_step * (1 << step_bits),
        along * near.shared_step + across * far.shared_step, stepped.shared_step << step_bits,
        along < near.filled && across < far.filled ? (int)tiles_along(left, step_bits) : 0};
    return stroke;
}

/* For any other view. A tile is read down its columns, and written along its rows. Between the two
 * it is in shared memory, where padding after each column spreads a row over the banks. */
DEVICE void copy_across(const struct gather_launch *launch, char *turned, unsigned bytes)
{
    const int count = (1 << gather_tile_bits(bytes)) / GATHER_THREADS;
    struct tile tile = find_tile(launch);
    uint32_t column_bytes = bytes << launch->row_bits;
    struct side rows = {launch->row_bits, tile.rows, launch->strides[launch->row_axis], bytes};
    struct side columns = {gather_tile_bits(bytes) - rows.bits, tile.columns,
                           launch->strides[launch->axes - 1],
                           column_bytes + (column_bytes <= 4 ? 0 : max(bytes, 4U))};
    struct stroke in = stroke_in(rows, columns);
    uint4 words[MOST_THREAD_WORDS] = {};
    const char *from = tile.from + in.device;
#pragma unroll
    for (int i = 0; i < count; i++, from += in.device_step)
        if (i < in.count)
            words[i] = load_word(from, bytes);
#pragma unroll
    for (int i = 0; i < count; i++)
        store_word(turned + in.shared + i * in.shared_step, 0, words[i], bytes);
    __syncthreads();

    rows.device_step = (int64_t)tile.row_pitch * bytes;
    columns.device_step = bytes;
    struct stroke out = stroke_in(columns, rows);
    char *to = launch->to + tile.to * bytes + out.device;
#pragma unroll
    for (int i = 0; i < count; i++)
        words[i] = load_word(turned + out.shared + i * out.shared_step, bytes);
#pragma unroll
    for (int i = 0; i < count; i++, to += out.device_step)
        if (i < out.count)
            store_word(to, 0, words[i], bytes);
}

#define KERNEL extern "C" __global__ void __launch_bounds__(GATHER_THREADS, 4)

KERNEL gather_along(const struct gather_launch launch)
{
    switch (launch.word_bytes) {
    case 1: copy_narrow(&launch, 1); break;
    case 2: copy_narrow(&launch, 2); break;
    case 4: copy_along(&launch, 4, false); break;
    case 8: copy_along(&launch, 8, false); break;
    default: copy_along(&launch, 16, false); break;
    }
}

KERNEL gather_rows(const struct gather_launch launch)
{
    copy_rows(&launch);
}

/* A padded column has two words or more, and 8 bytes, so padding adds at most half. */
KERNEL gather_across(const struct gather_launch launch)
{
    __shared__ __align__(8) char turned[(8 << 11) * 3 / 2];
    switch (launch.word_bytes) {
    case 1: copy_across(&launch, turned, 1); break;
    case 2: copy_across(&launch, turned, 2); break;
    case 4: copy_across(&launch, turned, 4); break;
    default: copy_across(&launch, turned, 8); break;
    }
}
