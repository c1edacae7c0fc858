/* The sums that are no matrix product, four pixels an instruction. A lane takes one row of the
 * tile. As with the products, the sample moves over a window of the image that stays in registers.
 */
#ifndef ANYN_FIND_GPU_PAIRS_CUH
#define ANYN_FIND_GPU_PAIRS_CUH

#include "find/gpu_slices.cuh"
#include "find/gpu_tile.cuh"

enum pairing_kind {
    BYTE_PRODUCTS, /* for cards before Ampere */
    BYTE_DISTANCES,
    SHORT_DISTANCES,
    UNEQUAL_CELLS, /* of one plane */
    UNEQUAL_PIXELS,
};

/* Always a constant, so that each is a loop of its own. */
struct pairing {
    enum pairing_kind kind;
    unsigned parts; /* the words in a column of the window: planes, pairs of shorts, or slices */
};

enum {
    MOST_PLANES = 8,
    PAIRS_BEFORE_OVERFLOW = 16384, /* a step adds up to 4 * 65535 */
};

DEVICE unsigned rows_in(struct pairing pairing)
{
    return pairing.kind == UNEQUAL_CELLS ? CELL : 1;
}

/* The tile's columns that a warp takes: as many as its registers hold. */
DEVICE unsigned words_in(struct pairing pairing)
{
    return pairing.parts == 1 ? TILE_WORDS : pairing.parts <= 4 ? TILE_WORDS / 2 : TILE_WORDS / 4;
}

DEVICE uint32_t add_distances(uint32_t total, uint32_t a, uint32_t b)
{
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
    return total;
}

/* |d - 1| - d is 1 for a byte of zero, and -1 for any other. The two halves go to different pipes.
 */
DEVICE uint32_t add_votes(uint32_t votes, uint32_t differences)
{
    return subtract_bytes(add_distances(votes, differences, BYTE_ONES), differences);
}

/* Two of the four pixels whose bytes are in these words. */
DEVICE uint32_t shorts_of(uint32_t low, uint32_t high, unsigned half)
{
    return __byte_perm(low, high, half == 0 ? 0x5140 : 0x7362);
}

DEVICE struct shifts load_shifts(const struct shifts *from)
{
    uint4 words = __ldg((const uint4 *)from);
    return (struct shifts){{words.x, words.y, words.z, words.w}};
}

/* ---- One step ------------------------------------------------------------------------------ */

struct pairs {
    uint32_t sums[TILE_WIDTH];
    uint32_t window[MOST_PLANES][TILE_WORDS];
};

DEVICE void step_bytes(struct pairing pairing, struct pairs *pairs, struct shifts sample,
                       struct shifts marks)
{
#pragma unroll
    for (unsigned x = 0; x < TILE_WIDTH; x++) {
        uint32_t image = pairs->window[0][x / CELL];
        uint32_t mark = marks.by[x % CELL];
        uint32_t *total = &pairs->sums[x];
        if (pairing.kind == BYTE_PRODUCTS)
            *total = dot(ANYN_U8, image, sample.by[x % CELL], *total);
        else
            *total = add_distances(*total, image & mark, sample.by[x % CELL]);
    }
}

DEVICE void step_shorts(struct pairing pairing, struct pairs *pairs, struct shifts low,
                        struct shifts high, struct shifts marks)
{
#pragma unroll
    for (unsigned x = 0; x < words_in(pairing) * CELL; x++) {
#pragma unroll
        for (unsigned half = 0; half < 2; half++) {
            uint32_t image = pairs->window[half][x / CELL];
            uint32_t sample = shorts_of(low.by[x % CELL], high.by[x % CELL], half);
            pairs->sums[x] = dot(ANYN_U16, __vmaxu2(image, sample) - __vminu2(image, sample),
                                 (marks.by[x % CELL] & BYTE_ONES) >> 16 * half, pairs->sums[x]);
        }
    }
}

DEVICE void step_unequal(struct pairing pairing, struct pairs *pairs, const struct scene *scene,
                         const struct shifts *overlay, struct shifts marks)
{
    bool by_cells = pairing.kind == UNEQUAL_CELLS;
    uint32_t differences[TILE_WIDTH] = {0};
#pragma unroll
    for (unsigned part = 0; part < pairing.parts; part++) {
        struct shifts sample = load_shifts(overlay + part * (by_cells ? 1 : scene->overlay.stride));
#pragma unroll
        for (unsigned x = 0; x < words_in(pairing) * CELL; x++)
            differences[x] |= pairs->window[part][x / CELL] ^ sample.by[x % CELL];
    }
#pragma unroll
    for (unsigned x = 0; x < words_in(pairing) * CELL; x++)
        pairs->sums[x] = by_cells
                             ? pairs->sums[x] + count_fields(differences[x], marks.by[x % CELL])
                             : add_votes(pairs->sums[x], differences[x] & marks.by[x % CELL]);
}

DEVICE void step_pairs(struct pairing pairing, struct pairs *pairs, const struct scene *scene,
                       const struct shifts *overlay, const struct shifts *marking)
{
    const struct shifts all = {{~0U, ~0U, ~0U, ~0U}};
    struct shifts marks = pairing.kind == BYTE_PRODUCTS ? all : load_shifts(marking);
    if (pairing.kind == UNEQUAL_PIXELS || pairing.kind == UNEQUAL_CELLS)
        return step_unequal(pairing, pairs, scene, overlay, marks);
    struct shifts sample = load_shifts(overlay);
    if (pairing.kind == SHORT_DISTANCES)
        step_shorts(pairing, pairs, sample, load_shifts(overlay + scene->overlay.stride), marks);
    else if (pairing.kind == BYTE_DISTANCES && (marks.by[0] & marks.by[CELL - 1]) == ~0U)
        step_bytes(pairing, pairs, sample, all); /* half the instructions */
    else
        step_bytes(pairing, pairs, sample, marks);
}

/* ---- The walk ------------------------------------------------------------------------------ */

DEVICE void load_parts(uint32_t parts[MOST_PLANES], struct pairing pairing,
                       const struct scene *scene, const uint32_t *image)
{
    if (pairing.kind == UNEQUAL_CELLS)
        return load_sliced(parts, image);
#pragma unroll
    for (unsigned part = 0; part < pairing.parts; part++)
        parts[part] = pairing.kind == SHORT_DISTANCES
                          ? shorts_of(__ldg(image), __ldg(image + scene->planes.stride), part)
                          : __ldg(image + part * scene->planes.stride);
}

DEVICE void slide_window(struct pairing pairing, struct pairs *pairs, const struct scene *scene,
                         const uint32_t *image)
{
    uint32_t parts[MOST_PLANES];
    load_parts(parts, pairing, scene, image);
#pragma unroll
    for (unsigned part = 0; part < pairing.parts; part++) {
#pragma unroll
        for (unsigned i = 1; i < words_in(pairing); i++)
            pairs->window[part][i - 1] = pairs->window[part][i];
        pairs->window[part][words_in(pairing) - 1] = parts[part];
    }
}

DEVICE void pair_run(struct pairing pairing, struct pairs *pairs, const struct tile *tile,
                     const struct layers *layers, const struct walk *walk, unsigned first_word,
                     uint32_t steps)
{
    const struct scene *scene = tile->scene;
    const uint32_t *image = image_under(tile, layers, walk, rows_in(pairing)) +
                            (uint64_t)first_word * scene->planes.rows + this_lane();
    const struct shifts *overlay = overlay_under(tile, layers, walk, rows_in(pairing));
    int64_t to_marks = scene->overlay.words + scene->planes.values * scene->overlay.stride -
                       (layers->overlay + walk->layer * layers->overlay_stride);
#pragma unroll
    for (unsigned i = 1; i < words_in(pairing); i++, image += scene->planes.rows)
        slide_window(pairing, pairs, scene, image);
#pragma unroll 2
    for (uint32_t step = 0; step < steps; step++) {
        slide_window(pairing, pairs, scene, image);
        step_pairs(pairing, pairs, scene, overlay, overlay + to_marks);
        image += scene->planes.rows;
        overlay += scene->overlay.rows;
    }
}

DEVICE void add_pairs(struct pairing pairing, const struct tile *tile, const struct layers *layers)
{
    uint32_t lines = (tile->scene->sample.height + rows_in(pairing) - 1) / rows_in(pairing);
    unsigned side_by_side = TILE_WORDS / words_in(pairing);
    unsigned first_word = tile->warp % side_by_side * words_in(pairing);
    struct walk walk =
        walk_of(tile, layers->count, lines, tile->warp / side_by_side, WARPS / side_by_side);
    while (walk.left != 0) {
        struct pairs pairs = {{0}, {{0}}};
        uint32_t taken = 0;
        for (uint32_t steps; (steps = run_length(&walk, PAIRS_BEFORE_OVERFLOW - taken));
             taken += steps) {
            pair_run(pairing, &pairs, tile, layers, &walk, first_word, steps);
            advance(&walk, steps);
        }
#pragma unroll
        for (unsigned x = 0; x < words_in(pairing) * CELL; x++)
            atomicAdd(board_row(this_lane()) + first_word * CELL + x,
                      (sum)(pairing.kind == UNEQUAL_PIXELS ? (taken * CELL - pairs.sums[x]) / 2
                                                           : pairs.sums[x])
                          << layers->shift);
    }
}

#endif
