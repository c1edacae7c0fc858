/* A lower bound on each tile's sad or ssd. Where a patch's sum differs from the sample's by d, its
 * pixels differ by at least |d| in all, and their squares by d^2 over its area. The patches keep to
 * the image's cells, so the 16 positions of a cell share the image's sums and not the sample's. */
#include "cuda/dot.cuh"
#include "find/gpu_kernel.cuh"
#include "find/kernel.h"

DEVICE uint64_t cells_in_plane(const struct scene *scene)
{
    return scene->planes.stride / CELL;
}

DEVICE uint64_t this_cell(void)
{
    return (uint64_t)blockIdx.x * FIND_THREADS + threadIdx.x;
}

/* ---- The image's patches ------------------------------------------------------------------- */

/* Those that cross the image's edge serve no position, so they may hold anything. */
KERNEL(FIND_THREADS) find_strips(struct bound_launch launch)
{
    const struct scene *scene = &launch.scene;
    if (this_cell() >= cells_in_plane(scene))
        return;
    const uint4 *cells = (const uint4 *)scene->planes.words + this_cell();
    for (unsigned colour = 0; colour < colours_of(&scene->image); colour++) {
        uint32_t strip = 0;
        for (unsigned byte = 0; byte < value_bytes(&scene->image); byte++) {
            uint32_t bytes = 0;
            for (unsigned row = 0; row < launch.patch_rows; row++) {
                uint4 cell = __ldg(cells + row);
                bytes = dot(ANYN_U8, cell.x, BYTE_ONES, dot(ANYN_U8, cell.y, BYTE_ONES, bytes));
                bytes = dot(ANYN_U8, cell.z, BYTE_ONES, dot(ANYN_U8, cell.w, BYTE_ONES, bytes));
            }
            strip += bytes << 8 * byte;
            cells += cells_in_plane(scene);
        }
        launch.strips[colour * cells_in_plane(scene) + this_cell()] = strip;
    }
}

KERNEL(FIND_THREADS) find_boxes(struct bound_launch launch)
{
    const struct scene *scene = &launch.scene;
    uint32_t pitch = scene->planes.rows / CELL;
    if (this_cell() + (uint64_t)(launch.patch_columns - 1) * pitch >= cells_in_plane(scene))
        return;
    for (unsigned colour = 0; colour < colours_of(&scene->image); colour++) {
        uint64_t cell = colour * cells_in_plane(scene) + this_cell();
        uint32_t box = 0;
        for (unsigned column = 0; column < launch.patch_columns; column++)
            box += __ldg(launch.strips + cell + (uint64_t)column * pitch);
        launch.boxes[cell] = (float)box;
    }
}

/* ---- The sample's -------------------------------------------------------------------------- */

/* In cells from the one that holds the sample's corner. */
struct patch {
    unsigned colour, column, row;
};

DEVICE struct patch patch_of(const struct bound_launch *launch, unsigned colour, unsigned across,
                             unsigned down)
{
    return (struct patch){colour, 1 + across * launch->patch_columns,
                          1 + down * launch->patch_rows};
}

/* A block takes a patch, and a warp one place of the corner. */
KERNEL(PATCH_THREADS) find_patches(struct bound_launch launch)
{
    assume_block(PATCH_THREADS);
    const struct scene *scene = &launch.scene;
    const struct overlay *overlay = &scene->overlay;
    unsigned line = blockIdx.x / launch.patches_down;
    struct patch patch = patch_of(&launch, line / launch.patches_across,
                                  line % launch.patches_across, blockIdx.x % launch.patches_down);
    unsigned place = threadIdx.x / WARP_THREADS;
    unsigned rows = launch.patch_rows * CELL;
    unsigned bytes = value_bytes(&scene->sample);
    uint32_t total = 0;
    bool has_hole = false;
#pragma unroll 4
    for (unsigned i = this_lane(); i < rows * launch.patch_columns; i += WARP_THREADS) {
        const struct shifts *word = overlay->words +
                                    (uint64_t)(patch.column + i / rows) * overlay->rows +
                                    (patch.row * CELL + i % rows - place / CELL);
        uint32_t marks = __ldg(&word[scene->planes.values * overlay->stride].by[place % CELL]);
        has_hole |= (marks & BYTE_ONES) != BYTE_ONES;
        word += patch.colour * bytes * overlay->stride;
        total = dot(ANYN_U8, __ldg(&word->by[place % CELL]), BYTE_ONES, total);
        if (bytes == 2)
            total += dot(ANYN_U8, __ldg(&word[overlay->stride].by[place % CELL]), BYTE_ONES, 0)
                     << 8;
    }
    total = anyn_warp_sum(total);
    has_hole = __syncthreads_or(has_hole);
    if (this_lane() == 0)
        launch.patches[blockIdx.x].at[place] = has_hole ? -1.0F : (float)total;
}

/* ---- The bounds ---------------------------------------------------------------------------- */

/* A warp takes a tile, and each lane this many of its cells. */
enum { CELL_ROWS = TILE_HEIGHT / CELL, LANE_CELLS = TILE_AREA / CELL_AREA / WARP_THREADS };

DEVICE void add_patch(float totals[LANE_CELLS][CELL_AREA], const float *boxes, uint32_t pitch,
                      const struct patch_sums *patch, bool is_squared)
{
    struct patch_sums sample = *patch;
    float image[LANE_CELLS];
#pragma unroll
    for (unsigned cell = 0; cell < LANE_CELLS; cell++)
        image[cell] = __ldg(boxes + (uint64_t)cell * pitch);
    if (sample.at[0] < 0)
        return;
#pragma unroll
    for (unsigned i = 0; i < LANE_CELLS * CELL_AREA; i++) {
        float *total = &totals[i / CELL_AREA][i % CELL_AREA];
        float difference = image[i / CELL_AREA] - sample.at[i % CELL_AREA];
        *total = is_squared ? fmaf(difference, difference, *total) : *total + fabsf(difference);
    }
}

DEVICE float least_total(const struct bound_launch *launch, uint32_t tile, bool is_squared)
{
    const struct scene *scene = &launch->scene;
    uint32_t pitch = scene->planes.rows / CELL;
    uint32_t column =
        tile % scene->tiles_across * TILE_WORDS + this_lane() / CELL_ROWS * LANE_CELLS;
    uint32_t row = tile / scene->tiles_across * CELL_ROWS + this_lane() % CELL_ROWS;
    float totals[LANE_CELLS][CELL_AREA] = {{0}};
    const struct patch_sums *sums = launch->patches;
    for (unsigned colour = 0; colour < colours_of(&scene->image); colour++) {
        for (unsigned across = 0; across < launch->patches_across; across++) {
            ROLLED
            for (unsigned down = 0; down < launch->patches_down; down++) {
                struct patch patch = patch_of(launch, colour, across, down);
                add_patch(totals,
                          launch->boxes + colour * cells_in_plane(scene) +
                              (uint64_t)(column + patch.column) * pitch + row + patch.row,
                          pitch, sums++, is_squared);
            }
        }
    }
    float least = INFINITY;
#pragma unroll
    for (unsigned i = 0; i < LANE_CELLS * CELL_AREA; i++)
        if ((column + i / CELL_AREA) * CELL + i % CELL < scene->across &&
            row * CELL + i % CELL_AREA / CELL < scene->down)
            least = fminf(least, totals[i / CELL_AREA][i % CELL_AREA]);
    return anyn_warp_min(least);
}

/* Takes off what rounding may have added: to each difference, when its two sums became floats, and
 * to their total, in a few hundred operations at most. */
DEVICE uint64_t bound_from(const struct bound_launch *launch, float total, bool is_squared)
{
    const float shrink = 1 - 0x1p-14F;
    const anyn_image *image = &launch->scene.image;
    float area = (float)(launch->patch_columns * launch->patch_rows * CELL_AREA);
    float count = (float)(colours_of(image) * launch->patches_across * launch->patches_down);
    float slack = area * (float)all_bits(image->dtype) * 0x1p-22F;
    if (!is_squared)
        return (uint64_t)fmaxf(total * shrink - count * slack, 0);
    float root = fmaxf(sqrtf(total) * shrink - sqrtf(count) * slack, 0);
    return (uint64_t)(root * root / area);
}

KERNEL(FIND_THREADS) find_bounds(struct bound_launch launch)
{
    assume_block(FIND_THREADS);
    uint32_t slot = (blockIdx.x * FIND_THREADS + threadIdx.x) / WARP_THREADS;
    if (slot >= launch.count)
        return;
    bool is_squared = launch.scene.metric == ANYN_SSD;
    float total = is_squared ? least_total(&launch, launch.first + slot, true)
                             : least_total(&launch, launch.first + slot, false);
    if (this_lane() == 0)
        launch.bounds[slot] = bound_from(&launch, total, is_squared);
}
