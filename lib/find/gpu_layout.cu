/* Lays out the caller's pixels as planes and an overlay. */
#include "find/gpu_kernel.cuh"
#include "find/gpu_slices.cuh"
#include "find/kernel.h"

/* ---- The image ----------------------------------------------------------------------------- */

DEVICE uint64_t squares_of(const anyn_image *image, const uint8_t *pixel)
{
    uint64_t squares = 0;
    for (unsigned colour = 0; colour < colours_of(image); colour++) {
        uint32_t value = channel_of(image, pixel, colour);
        squares += value * value;
    }
    return squares;
}

/* A cell that crosses the image's edge repeats the last pixel. */
DEVICE void lay_cell(const struct scene *scene, uint32_t column, uint32_t top)
{
    const anyn_image *image = &scene->image;
    const struct planes *planes = &scene->planes;
    const uint8_t *rows[CELL];
    unsigned across[CELL];
#pragma unroll
    for (unsigned i = 0; i < CELL; i++) {
        rows[i] = pixel_at(image, column * CELL, min(top + i, (uint32_t)image->height - 1));
        across[i] = min(i, (uint32_t)image->width - 1 - column * CELL) * pixel_bytes(image);
    }
    uint32_t *cell = planes->words + (uint64_t)column * planes->rows + top;
    for (unsigned plane = 0; plane < planes->values; plane++, cell += planes->stride) {
        uint32_t words[CELL] = {0};
#pragma unroll
        for (unsigned i = 0; i < CELL_AREA; i++)
            words[i / CELL] |= (uint32_t)__ldg(rows[i / CELL] + across[i % CELL] + plane)
                               << i % CELL * 8;
        *(uint4 *)cell = make_uint4(words[0], words[1], words[2], words[3]);
    }
    if (planes->squares == 0)
        return;
#pragma unroll
    for (unsigned row = 0; row < CELL; row++) {
        uint64_t squares[CELL];
#pragma unroll
        for (unsigned i = 0; i < CELL; i++)
            squares[i] = squares_of(image, rows[row] + across[i]);
        ROLLED
        for (unsigned plane = 0; plane < planes->squares; plane++) {
            uint32_t word = 0;
#pragma unroll
            for (unsigned i = 0; i < CELL; i++)
                word |= (uint32_t)(uint8_t)(squares[i] >> 8 * plane) << 8 * i;
            cell[plane * planes->stride + row] = word;
        }
    }
}

/* Two lanes side by side take cells one above the other, and so write a whole sector. */
DEVICE void lay_image(const struct scene *scene, uint32_t block)
{
    uint32_t blocks_across = (scene->planes.columns + LAID_COLUMNS - 1) / LAID_COLUMNS;
    uint32_t column = block % blocks_across * LAID_COLUMNS + threadIdx.x / 2;
    if (column < scene->planes.columns)
        lay_cell(scene, column, (block / blocks_across * 2 + threadIdx.x % 2) * CELL);
}

/* ---- The sample ---------------------------------------------------------------------------- */

/* `bytes` holds a word's 4 pixels above the 3 to their left. */
DEVICE struct shifts shifts_of(uint64_t bytes)
{
    struct shifts shifts;
#pragma unroll
    for (int shift = 0; shift < CELL; shift++)
        shifts.by[shift] = (uint32_t)(bytes >> 8 * (CELL - 1 - shift));
    return shifts;
}

/* The mark is a factor of 1 for products, and a mask for differences. */
DEVICE void lay_word(const struct scene *scene, int column, int row, struct sample_sums *sums)
{
    enum { REACH = 2 * CELL - 1 };
    const anyn_image *sample = &scene->sample;
    const uint8_t *pixels[REACH];
    uint64_t marks = 0;
#pragma unroll
    for (unsigned i = 0; i < REACH; i++) {
        uint32_t x = (uint32_t)column * CELL + i - (CELL - 1);
        pixels[i] = pixel_at(sample, x, (uint32_t)row);
        if (x >= sample->width || (uint32_t)row >= sample->height || !is_scored(sample, pixels[i]))
            continue;
        marks |= 1ULL << 8 * i;
        if (i < CELL - 1)
            continue;
        sums->pixels++;
        sums->squares += squares_of(sample, pixels[i]);
        for (unsigned colour = 0; colour < colours_of(sample); colour++)
            sums->sum += channel_of(sample, pixels[i], colour);
    }
    struct shifts *word = scene->overlay.words + (int64_t)column * scene->overlay.rows + row;
    for (unsigned plane = 0; plane < scene->planes.values; plane++, word += scene->overlay.stride) {
        uint64_t bytes = 0;
#pragma unroll
        for (unsigned i = 0; i < REACH; i++)
            if (marks >> 8 * i & 1)
                bytes |= (uint64_t)__ldg(pixels[i] + plane) << 8 * i;
        *word = shifts_of(is_sliced(scene) ? slice_across_lanes(bytes) : bytes);
    }
    marks *= is_correlation(scene->metric) ? 1 : 0xff;
    *word = shifts_of(is_sliced(scene) ? slice_across_lanes(marks) & FIELD_TOPS : marks);
}

DEVICE void lay_sample(const struct scene *scene, uint32_t blocks)
{
    struct sample_sums sums = {0};
    for (uint64_t i = blockIdx.x * FIND_THREADS + threadIdx.x; i < scene->overlay.stride;
         i += blocks * FIND_THREADS)
        lay_word(scene, i / scene->overlay.rows - LEFT_MARGIN,
                 (int)(i % scene->overlay.rows) - TOP_MARGIN, &sums);
    sums.pixels = anyn_block_sum(sums.pixels);
    sums.sum = anyn_block_sum(sums.sum);
    sums.squares = anyn_block_sum(sums.squares);
    if (threadIdx.x != 0)
        return;
    if (blocks == 1) {
        *scene->sums = sums;
        return;
    }
    atomicAdd(&scene->sums->pixels, sums.pixels);
    atomicAdd(&scene->sums->sum, sums.sum);
    atomicAdd(&scene->sums->squares, sums.squares);
}

KERNEL(FIND_THREADS) find_lay(struct lay_launch launch)
{
    assume_block(FIND_THREADS);
    if (blockIdx.x < launch.sample_blocks)
        lay_sample(&launch.scene, launch.sample_blocks);
    else
        lay_image(&launch.scene, blockIdx.x - launch.sample_blocks);
}
