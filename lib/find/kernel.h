/* What find's kernels and their launcher agree on. docs/internals/find.md has the layouts. */
#ifndef ANYN_FIND_KERNEL_H
#define ANYN_FIND_KERNEL_H

#include "find/rule.h"

enum {
    /* A cell is 4 x 4 pixels: one word wide, and as many positions as a matrix product has rows. */
    CELL = 4,
    /* A tile's positions are one warp's accumulators: 16 products, of 8 cells one above another. */
    TILE_WORDS = 16,
    TILE_WIDTH = TILE_WORDS * CELL,
    TILE_HEIGHT = 8 * CELL,
    TILE_AREA = TILE_WIDTH * TILE_HEIGHT,
    BAND_ROWS = 8, /* of the sample, in one product */
    FIND_THREADS = 128,
    FIND_RESIDENT = 4,
    LAID_COLUMNS = FIND_THREADS / 2,   /* of a band, by one block */
    BOUNDED_TILES = FIND_THREADS / 32, /* likewise */
    /* A position's sums: of products or differences; and of the window's squares and values. */
    MOST_SUMS = 3,
};

SHARED unsigned sums_in(anyn_metric metric)
{
    return metric == ANYN_NCC ? MOST_SUMS : metric == ANYN_SSD ? 2 : 1;
}

SHARED bool is_correlation(anyn_metric metric)
{
    return sums_in(metric) > 1;
}

/* The image, one byte of one colour to a plane; a masked sample adds planes for the bytes of each
 * pixel's sum of squares. A word holds 4 pixels of a row, and the word below it comes next. Kernels
 * read past the end of a column and of a plane, but nothing they find there reaches a score. */
struct planes {
    uint32_t *words;
    uint32_t rows, columns;   /* rows is a multiple of 8 */
    uint64_t stride;          /* from a plane to the next */
    uint32_t values, squares; /* how many planes there are of each */
};

/* One word of the sample, as it falls on the image's words when x % 4 is 0, 1, 2 and 3. */
struct __attribute__((aligned(16))) shifts {
    uint32_t by[CELL];
};

/* The sample in the same order, with zeros around it and in its transparent pixels. After the
 * planes of its values comes one that marks the pixels that are scored. */
struct stencil {
    struct shifts *words;   /* row 0 of column 0 */
    uint32_t rows, columns; /* rows includes the top margin */
    uint64_t stride;
};
enum { TOP_MARGIN = 4, LEFT_MARGIN = 3, RIGHT_MARGIN = 6 };

SHARED uint32_t bands_in(const struct stencil *stencil)
{
    return (stencil->rows - TOP_MARGIN) / BAND_ROWS;
}

struct sample_sums {
    unsigned long long pixels, sum, squares;
};

/* What every kernel is told. */
struct scene {
    anyn_image sample, image; /* in device memory */
    anyn_metric metric;
    uint32_t across, down, tiles_across;
    struct planes planes;
    struct stencil stencil;
    struct sample_sums *sums;
};

struct lay_launch {
    struct scene scene;
    uint32_t sample_blocks; /* the rest lay the image */
};

/* Blocks that share a tile add their sums here, and the last one scores it. It starts as zeros. */
struct pool {
    void *sums; /* all those of each tile of the launch */
    unsigned *tickets;
};

struct score_launch {
    struct scene scene;
    const uint32_t *tiles; /* NULL for those from `first` on */
    uint32_t first;
    uint32_t parts; /* blocks to a tile */
    struct pool pool;
    const void *correlated; /* what a correlate_launch left for these tiles */
    void *map;              /* or else: */
    anyn_dtype map_dtype;
    struct candidate *bests;
    uint64_t *ranks; /* may be NULL */
};

/* The sums of a position that are correlations. */
SHARED unsigned correlations_in(const struct scene *scene)
{
    return scene->planes.squares != 0 ? sums_in(scene->metric) : 1;
}

/* On Hopper, a block may take those of several tiles in a row, ahead of the kernel that scores. */
enum { STRIP_TILES = 4 };
struct correlate_launch {
    struct scene scene;
    uint32_t first, count; /* tiles */
    uint32_t strips;       /* in the rows that those touch */
    void *correlated;      /* TILE_AREA sums for each of them and each of its correlations */
};

/* Lower bounds come from a grid of equal patches of whole cells, which lie inside the sample's box
 * wherever in a cell its corner is. */
enum { CELL_AREA = CELL * CELL, PATCH_THREADS = CELL_AREA * 32 };
struct patch_sums {
    float at[CELL_AREA]; /* for each place of the corner; negative if a pixel is transparent */
} __attribute__((aligned(16)));

struct bound_launch {
    struct scene scene;
    uint32_t patch_columns, patch_rows; /* cells in a patch */
    uint32_t patches_across, patches_down;
    /* For each colour and cell of the image, in the planes' order: the sums of the patch whose top
     * left cell it is, and of that patch's first column. */
    float *boxes;
    uint32_t *strips;
    struct patch_sums *patches; /* the sample's */
    uint32_t first, count;      /* tiles */
    uint64_t *bounds;
};

struct corner {
    uint32_t x, y;
};

/* Each match's box is cut into `parts`, and a block counts the equal pixels of one. */
struct match_launch {
    anyn_image sample, image;
    const struct corner *corners;
    uint32_t parts;
    uint32_t *counts;
};

#endif
