/* What find's kernels and their launcher agree on. docs/internals/find.md has the layouts. */
#ifndef ANYN_FIND_KERNEL_H
#define ANYN_FIND_KERNEL_H

#include "find/fold.h"

#include <assert.h>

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
};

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
struct overlay {
    struct shifts *words;   /* row 0 of column 0 */
    uint32_t rows, columns; /* rows includes the top margin */
    uint64_t stride;
};
enum { TOP_MARGIN = 4, LEFT_MARGIN = 3, RIGHT_MARGIN = 6 };

SHARED uint32_t bands_in(const struct overlay *overlay)
{
    return (overlay->rows - TOP_MARGIN) / BAND_ROWS;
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
    struct overlay overlay;
    struct sample_sums *sums;
};

/* Whether the overlay's cells are cut into the bit slices of gpu_slices.cuh. */
SHARED bool is_sliced(const struct scene *scene)
{
    return scene->metric == ANYN_EQUAL && scene->planes.values == 1;
}

struct lay_launch {
    struct scene scene;
    uint32_t sample_blocks; /* the rest lay the image */
};

/* Blocks that share a tile add their sums here, and the last one scores it. It starts as zeros. */
struct pool {
    void *sums; /* all those of each tile of the launch */
    unsigned *tickets;
};

/* With these, the sums over windows cost a tile much the same for any sample. Each has the squares
 * and then the values, for tiles that go on down to the image's last row. */
struct edges {
    void *lefts; /* for each row of a tile: of one row of the window at its first column */
    void *tops;  /* for each column: of a window that is only as high as the tile */
};

/* What the transforms leave for some whole rows of tiles: a plane for each term that they take. */
struct correlations {
    void *sums;
    uint32_t top, rows;
    struct edges edges;
};

/* Matches are picked by quarters of tiles, each of which is one warp's. Those of a folded search
 * have the same area, in whatever shape best fits the caller's map. */
enum {
    QUARTERS = FIND_THREADS / 32,
    QUARTER_AREA_BITS = 9,
    QUARTER_AREA = 1 << QUARTER_AREA_BITS,
    USUAL_WIDTH_BITS = 5,
};
static_assert(QUARTERS * QUARTER_AREA == TILE_AREA && 2 << USUAL_WIDTH_BITS == TILE_WIDTH,
              "a tile is 2 x 2 quarters");

/* A candidate's index has its row above its column. */
SHARED uint64_t index_at(uint32_t x, uint32_t y)
{
    return (uint64_t)y << 32 | x;
}

struct standings {
    uint64_t rank_limit;
    /* For each quarter of each tile. With no ranks, it is of each tile that was scored. */
    struct candidate *bests;
    uint64_t *ranks;     /* of those whose best is within the limit; NULL if one match is wanted */
    unsigned width_bits; /* a quarter's width is 2 to this */
};

struct score_launch {
    struct scene scene;
    const uint32_t *tiles; /* NULL for those from `first` on */
    uint32_t first;        /* how many were scored before */
    uint32_t parts;        /* blocks to a tile */
    struct pool pool;
    const void *correlated; /* what a correlate_launch left for these tiles; or NULL */
    struct correlations correlations;
    void *map; /* or else the standings */
    anyn_dtype map_dtype;
    struct standings standings;
};

/* Before a folded search, it writes the folded pixels; and after, the map or the standings. */
struct fold_launch {
    struct fold fold;
    struct scene given, folded;
    void *folded_map, *map;
    anyn_dtype dtype; /* of both */
    struct standings standings;
};

enum { FOLDED_PIXELS = 8 * FIND_THREADS }; /* of a row, by one block */

SHARED uint32_t folding_blocks(const anyn_image *folded)
{
    return divide_up(folded->width, FOLDED_PIXELS) * folded->height;
}

/* The terms that are correlations. */
SHARED unsigned correlations_in(const struct scene *scene)
{
    return scene->planes.squares != 0 ? terms_of(scene->metric) : 1;
}

/* Of tiles that have edges. Lanes read a tile's height past the image, but nothing uses that. */
SHARED uint32_t edge_rows(const struct scene *scene)
{
    return (uint32_t)scene->image.height / TILE_HEIGHT + 2;
}

/* The tiles along which one block slides their edges. Its start costs as the sample's width. */
SHARED uint32_t edge_run(const struct scene *scene)
{
    return 1 + (uint32_t)scene->sample.width / (4 * TILE_WIDTH);
}

/* On Hopper, a block may take the correlations of several tiles in a row, ahead of the kernel that
 * scores. */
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

/* A launch takes some 20 ms at most. */
enum { PICK_THREADS = 1024, MOST_PICKS = 4096, COUNTING_BLOCKS = 1024 };

struct picks {
    uint32_t count;
    struct candidate matches[MOST_PICKS];
    uint32_t equal_pixels[MOST_PICKS + COUNTING_BLOCKS]; /* in each part of each one's box */
};

/* One block picks the next matches; and then a block counts the equal pixels in each part. For a
 * single match, those blocks each pick it for themselves. */
struct pick_launch {
    struct scene scene;
    struct standings standings;
    uint32_t quarters;
    uint32_t wanted;
    bool is_last; /* so the last match need take no positions out */
    uint32_t parts;
    struct picks *picks;  /* in device memory, from one kernel to the other */
    struct picks *answer; /* in the host's */
};

#endif
