/* A block's tile of positions, and how the sample is shared among those who work on it. Sums have
 * SUM_BITS, and may wrap on the way to a total that fits. */
#ifndef ANYN_FIND_GPU_TILE_CUH
#define ANYN_FIND_GPU_TILE_CUH

#include "cuda/dot.cuh"
#include "find/gpu_kernel.cuh"
#include "find/kernel.h"

#if SUM_BITS == 32
typedef unsigned sum;
#else
typedef unsigned long long sum;
#endif

enum {
    WARPS = FIND_THREADS / WARP_THREADS,
    OWNED = TILE_AREA / FIND_THREADS, /* a thread scores this many positions, one below another */
};

struct tile {
    const struct scene *scene;
    uint32_t left, top;
    uint32_t part, parts;
    const uint32_t *corner; /* in the first plane */
    unsigned warp;
};

/* The shuffle tells the compiler that the warp's number is the
 * same in all its lanes. */
DEVICE struct tile tile_at(const struct scene *scene, uint32_t left, uint32_t top, uint32_t part,
                           uint32_t parts)
{
    return (struct tile){scene,
                         left,
                         top,
                         part,
                         parts,
                         scene->planes.words + (uint64_t)(left / CELL) * scene->planes.rows + top,
                         __shfl_sync(ALL_LANES, threadIdx.x / WARP_THREADS, 0)};
}

/* Only u8 has sums that are sure to fit 32 bits. */
DEVICE unsigned bytes_in_value(const struct scene *scene)
{
    return SUM_BITS == 32 ? 1 : value_bytes(&scene->image);
}

/* ---- The board, where warps bring their sums together -------------------------------------- */

__shared__ sum board[TILE_HEIGHT][TILE_WIDTH + 1];

/* Bits 1 and 2 change places, which gives a product's 32 lanes a bank each. */
DEVICE sum *board_row(unsigned y)
{
    return board[(y & ~6U) | (y & 2) << 1 | (y & 4) >> 1];
}

DEVICE unsigned owned_x(void)
{
    return threadIdx.x % TILE_WIDTH;
}

DEVICE unsigned owned_y(void)
{
    return threadIdx.x / TILE_WIDTH * OWNED;
}

DEVICE sum *owned_place(unsigned i)
{
    return board_row(i) + owned_y() * (TILE_WIDTH + 1) + owned_x();
}

DEVICE void clear_board(void)
{
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        *owned_place(i) = 0;
    __syncthreads();
}

DEVICE void take_board(sum owned[OWNED])
{
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        owned[i] = *owned_place(i);
}

/* ---- The layers of a term ------------------------------------------------------------------ */

/* Layers of the image against layers of the overlay, all of which add to one sum. */
struct layers {
    const uint32_t *image;
    const struct shifts *overlay;
    uint64_t image_stride, overlay_stride; /* from a layer to the next */
    unsigned count;
    unsigned shift; /* its weight is 2 to this */
};

/* One byte of each colour of the image, against one byte of each of the sample's. */
DEVICE struct layers colour_layers(const struct tile *tile, unsigned image_byte,
                                   unsigned sample_byte)
{
    const struct scene *scene = tile->scene;
    unsigned bytes = bytes_in_value(scene);
    return (struct layers){tile->corner + image_byte * scene->planes.stride,
                           scene->overlay.words + sample_byte * scene->overlay.stride,
                           bytes * scene->planes.stride,
                           bytes * scene->overlay.stride,
                           colours_of(&scene->image),
                           8 * (image_byte + sample_byte)};
}

/* A term has a set of layers for each weight of byte. */
DEVICE unsigned weights_in(const struct scene *scene, unsigned term)
{
    unsigned bytes = bytes_in_value(scene);
    return term == PAIRED ? bytes * bytes : term == SQUARES ? scene->planes.squares : bytes;
}

/* Under a mask, a window's sums are correlations too: with the plane that marks the pixels. */
DEVICE struct layers layers_of(const struct tile *tile, unsigned term, unsigned i)
{
    const struct scene *scene = tile->scene;
    if (term == PAIRED)
        return colour_layers(tile, i % 2, i / 2);
    struct layers layers = colour_layers(tile, i, 0);
    layers.overlay += scene->planes.values * scene->overlay.stride;
    layers.overlay_stride = 0;
    if (term == SQUARES) {
        layers.image += scene->planes.values * scene->planes.stride;
        layers.count = 1;
    }
    return layers;
}

/* ---- Walking the sample -------------------------------------------------------------------- */

/* A step takes one column of words, in one line of the sample, in one layer. */
struct walk {
    uint32_t layer, line, column;
    uint32_t lines, columns;
    uint32_t left; /* steps */
};

/* Where share `i` of `shares` starts; together they cover `total` evenly. */
DEVICE uint32_t share_start(uint32_t total, uint32_t i, uint32_t shares)
{
    return shares == 1 ? total * i : total / shares * i + min(i, total % shares);
}

DEVICE struct walk walk_of(const struct tile *tile, unsigned layers, uint32_t lines,
                           unsigned walker, unsigned walkers)
{
    uint32_t columns = tile->scene->overlay.columns;
    uint32_t steps = layers * lines * columns;
    uint32_t start = share_start(steps, tile->part, tile->parts);
    steps = share_start(steps, tile->part + 1, tile->parts) - start;
    uint32_t first = start + share_start(steps, walker, walkers);
    uint32_t end = start + share_start(steps, walker + 1, walkers);
    struct walk walk = {0, first / columns, first % columns, lines, columns, end - first};
    for (; walk.line >= lines; walk.line -= lines)
        walk.layer++;
    return walk;
}

/* The steps that can be taken without leaving the line, up to `most`. */
DEVICE uint32_t run_length(const struct walk *walk, uint32_t most)
{
    return min(min(walk->left, most), walk->columns - walk->column);
}

DEVICE void advance(struct walk *walk, uint32_t steps)
{
    walk->left -= steps;
    walk->column += steps;
    if (walk->column != walk->columns)
        return;
    walk->column = 0;
    if (++walk->line != walk->lines)
        return;
    walk->line = 0;
    walk->layer++;
}

/* These two give the words under the walk, for lines of `line_rows` rows. */
DEVICE const uint32_t *image_under(const struct tile *tile, const struct layers *layers,
                                   const struct walk *walk, unsigned line_rows)
{
    return layers->image + walk->layer * layers->image_stride +
           (uint64_t)walk->column * tile->scene->planes.rows + walk->line * line_rows;
}

DEVICE const struct shifts *overlay_under(const struct tile *tile, const struct layers *layers,
                                          const struct walk *walk, unsigned line_rows)
{
    return layers->overlay + walk->layer * layers->overlay_stride +
           (uint64_t)walk->column * tile->scene->overlay.rows + walk->line * line_rows;
}

#endif
