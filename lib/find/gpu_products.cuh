/* Correlation on the integer tensor cores. One product takes 8 rows of a column of words: its 16
 * rows are the sample moved to each place in a cell, and its 8 columns are cells of the image, one
 * above another. The sample then moves a word to the right over a window of the image that stays in
 * registers, so 16 products cost one new column of each. */
#ifndef ANYN_FIND_GPU_PRODUCTS_CUH
#define ANYN_FIND_GPU_PRODUCTS_CUH

#include "find/gpu_tile.cuh"

enum { PRODUCTS_BEFORE_OVERFLOW = 2048 }; /* each adds up to 32 * 255^2 to 32 bits */

/* In the instruction's layout, a lane has two rows of the band for two places of the sample that
 * are side by side; and those places' sums for two cells, one above the other. */
struct fragment {
    uint2 upper, lower;
};

DEVICE unsigned place_x(void)
{
    return this_lane() / 4 % 2 * 2;
}

DEVICE unsigned place_y(void)
{
    return this_lane() / 8;
}

enum { PAIRS_IN_ROW = sizeof(struct shifts) / sizeof(uint2) };

/* What this lane needs of the overlay where it falls on a row of the image. */
DEVICE const uint2 *pair_under(const struct shifts *row)
{
    return (const uint2 *)&(row - place_y())->by[place_x()];
}

DEVICE struct fragment load_fragment(const uint2 *upper, unsigned rows_apart)
{
    return (struct fragment){__ldg(upper), __ldg(upper + rows_apart * PAIRS_IN_ROW)};
}

/* Where one of the four sums that this lane holds for a column of the tile belongs. */
DEVICE sum *held_place(unsigned column, unsigned held)
{
    return board_row((this_lane() % 4 * 2 + held % 2) * CELL + place_y()) + column * CELL +
           place_x() + held / 2;
}

/* Hopper's kernel leaves a tile's sums in memory just as its threads hold them, so both trips are
 * coalesced. Each warp has every fourth column. */
enum { TILE_COLUMNS = TILE_WORDS / WARPS, HELD_IN_TILE = TILE_COLUMNS * FIND_THREADS };
struct __attribute__((aligned(16))) held {
    sum sums[4];
};

DEVICE void put_on_board(const struct held *tile)
{
    struct held columns[TILE_COLUMNS];
#pragma unroll
    for (unsigned column = 0; column < TILE_COLUMNS; column++)
        columns[column] = tile[column * FIND_THREADS + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        *held_place(i / 4 * WARPS + threadIdx.x / WARP_THREADS, i % 4) = columns[i / 4].sums[i % 4];
}

DEVICE void multiply_add(uint32_t sums[4], struct fragment sample, uint2 image)
{
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(sample.upper.x), "r"(sample.upper.y), "r"(sample.lower.x), "r"(sample.lower.y),
          "r"(image.x), "r"(image.y));
}

/* A lane's rows are adjacent, so it loads both of the image's at once. The sample's are loaded a
 * step early; the image's new column is needed last. */
DEVICE void multiply_run(uint32_t sums[TILE_WORDS][4], const struct scene *scene,
                         const uint32_t *image, const struct shifts *overlay, uint32_t steps)
{
    image += this_lane() / 4 * CELL + this_lane() % 4 * 2;
    const uint2 *pairs = pair_under(overlay + this_lane() % 4 * 2);
    struct fragment next = load_fragment(pairs, 1);
    uint2 window[TILE_WORDS];
#pragma unroll
    for (unsigned i = 1; i < TILE_WORDS; i++, image += scene->planes.rows)
        window[i] = __ldg((const uint2 *)image);
#pragma unroll 4
    for (uint32_t step = 0; step < steps; step++, image += scene->planes.rows) {
        struct fragment sample = next;
        next = load_fragment(pairs += (uint64_t)scene->overlay.rows * PAIRS_IN_ROW, 1);
#pragma unroll
        for (unsigned i = 0; i < TILE_WORDS; i++) {
            window[i] = i + 1 < TILE_WORDS ? window[i + 1] : __ldg((const uint2 *)image);
            multiply_add(sums[i], sample, window[i]);
        }
    }
}

DEVICE void add_products(const struct tile *tile, const struct layers *layers)
{
    struct walk walk =
        walk_of(tile, layers->count, bands_in(&tile->scene->overlay), tile->warp, WARPS);
    while (walk.left != 0) {
        uint32_t sums[TILE_WORDS][4] = {{0}};
        for (uint32_t room = PRODUCTS_BEFORE_OVERFLOW, steps; (steps = run_length(&walk, room));
             room -= steps) {
            multiply_run(sums, tile->scene, image_under(tile, layers, &walk, BAND_ROWS),
                         overlay_under(tile, layers, &walk, BAND_ROWS), steps);
            advance(&walk, steps);
        }
#pragma unroll
        for (unsigned held = 0; held < 4; held++)
#pragma unroll
            for (unsigned i = 0; i < TILE_WORDS; i++)
                atomicAdd(held_place(i, held), (sum)sums[i][held] << layers->shift);
    }
}

#endif
