/* The sum of the values, or of their squares, under an opaque sample at each position. A lane
 * slides the window along a row of the image; then each thread slides it down its own positions. */
#ifndef ANYN_FIND_GPU_WINDOWS_CUH
#define ANYN_FIND_GPU_WINDOWS_CUH

#include "find/gpu_tile.cuh"

enum { WARP_WORDS = TILE_WORDS / WARPS, WARP_WIDTH = WARP_WORDS * CELL };

/* The functions below work on the sums from `first` to `last` of SQUARES and VALUES: both at once
 * where they fit the registers. */
struct window_sums {
    const struct tile *tile;
    unsigned first, last;
    bool has_start; /* so a row's first window need not be added up */
};

/* A warp's part in the windows along a row. The other warps' parts are added later. */
struct slide {
    sum changes[WARP_WIDTH + 1]; /* since its first position; the last is the next warp's start */
    sum start;                   /* of every fourth word in the tile's first window */
};

/* A word of a plane, and the word that it is multiplied by for squares. */
struct factors {
    uint32_t bytes, by;
};

DEVICE struct factors factors_at(const uint32_t *word, uint64_t to_other)
{
    uint32_t bytes = __ldg(word);
    return (struct factors){bytes, SUM_BITS == 32 ? bytes : __ldg(word + to_other)};
}

DEVICE uint32_t add_pixels(uint32_t total, unsigned term, struct factors factors, unsigned pixels)
{
    uint32_t mask = pixels == CELL ? ~0U : (1U << 8 * pixels) - 1;
    return dot(ANYN_U8, factors.bytes, (term == SQUARES ? factors.by : BYTE_ONES) & mask, total);
}

DEVICE void add_along_plane(struct slide slides[TERMS], struct window_sums of, const uint32_t *row,
                            uint64_t to_other, unsigned shift)
{
    uint32_t pitch = of.tile->scene->planes.rows;
    uint32_t words = of.tile->scene->sample.width / CELL;
    unsigned more_pixels = of.tile->scene->sample.width % CELL;
    const uint32_t *left = row + (uint64_t)(of.tile->warp * WARP_WORDS) * pitch;
    const uint32_t *right = left + (uint64_t)words * pitch;
    struct factors leaving[WARP_WORDS];
    struct factors beyond[WARP_WORDS + 1];
#pragma unroll
    for (unsigned i = 0; i <= WARP_WORDS; i++, left += pitch, right += pitch) {
        beyond[i] = factors_at(right, to_other);
        if (i < WARP_WORDS)
            leaving[i] = factors_at(left, to_other);
    }
    row += (uint64_t)of.tile->warp * pitch;
#pragma unroll 4
    for (uint32_t i = of.tile->warp; i < words && !of.has_start;
         i += WARPS, row += (uint64_t)WARPS * pitch) {
        struct factors inside = factors_at(row, to_other);
#pragma unroll
        for (unsigned term = of.first; term <= of.last; term++)
            slides[term].start += (sum)add_pixels(0, term, inside, CELL) << shift;
    }
#pragma unroll
    for (unsigned term = of.first; term <= of.last; term++) {
        slides[term].start += (sum)add_pixels(0, term, beyond[0],
                                              of.tile->warp == 0 && !of.has_start ? more_pixels : 0)
                              << shift;
        uint32_t entered = 0;
        uint32_t gone = 0;
#pragma unroll
        for (unsigned i = 0; i < WARP_WORDS; i++) {
            struct factors entering = {
                __funnelshift_r(beyond[i].bytes, beyond[i + 1].bytes, 8 * more_pixels),
                __funnelshift_r(beyond[i].by, beyond[i + 1].by, 8 * more_pixels)};
#pragma unroll
            for (unsigned x = 1; x <= CELL; x++)
                slides[term].changes[i * CELL + x] +=
                    (sum)(int32_t)(add_pixels(entered, term, entering, x) -
                                   add_pixels(gone, term, leaving[i], x))
                    << shift;
            entered = add_pixels(entered, term, entering, CELL);
            gone = add_pixels(gone, term, leaving[i], CELL);
        }
    }
}

/* Row y is counted from the tile's top. A square of two bytes has three parts, and the middle one
 * counts twice. */
DEVICE void add_along_row(struct slide slides[TERMS], struct window_sums of, uint32_t y)
{
    const uint32_t *row = of.tile->corner + y;
    const struct planes *planes = &of.tile->scene->planes;
    unsigned bytes = bytes_in_value(of.tile->scene);
    bool is_square = of.first == SQUARES;
    ROLLED
    for (unsigned plane = 0; plane < planes->values; plane++, row += planes->stride) {
        unsigned byte = plane & (bytes - 1);
        ROLLED
        for (unsigned later = 0; later < (is_square ? bytes - byte : 1); later++)
            add_along_plane(slides, of, row, later * planes->stride,
                            is_square ? 16 * byte + 9 * later : 8 * byte);
    }
}

/* The rows that each lane has of the top windows, and how the windows change below its own row. */
DEVICE void slide_across(struct slide tops[TERMS], struct slide steps[TERMS], struct window_sums of)
{
    const struct tile *tile = of.tile;
    uint32_t first_row = share_start(of.tile->scene->sample.height, tile->part, tile->parts);
    uint32_t height =
        share_start(of.tile->scene->sample.height, tile->part + 1, tile->parts) - first_row;
    uint32_t row = first_row + this_lane();
    add_along_row(tops, of, row);
#pragma unroll
    for (unsigned term = of.first; term <= of.last; term++) {
#pragma unroll
        for (unsigned x = 1; x <= WARP_WIDTH; x++)
            steps[term].changes[x] = -tops[term].changes[x];
        steps[term].start = -tops[term].start;
        if (this_lane() >= height)
            tops[term] = (struct slide){{0}, 0};
    }
    for (uint32_t y = WARP_THREADS; y + this_lane() < height; y += WARP_THREADS)
        add_along_row(tops, of, row + y);
    add_along_row(steps, of, row + height);
}

/* Brings the warps' parts of each lane's row together, in a row of the board. Returns its sum at
 * the warp's first position. */
DEVICE sum write_row(sum *row, const struct slide *slide, const struct tile *tile)
{
    __shared__ sum starts[WARPS][TILE_HEIGHT];
    __shared__ sum passed_on[WARPS][TILE_HEIGHT];
    starts[tile->warp][this_lane()] = slide->start;
    passed_on[tile->warp][this_lane()] = slide->changes[WARP_WIDTH];
    __syncthreads();

    sum start = 0;
#pragma unroll
    for (unsigned warp = 0; warp < WARPS; warp++)
        start += starts[warp][this_lane()] + (warp < tile->warp ? passed_on[warp][this_lane()] : 0);
#pragma unroll
    for (unsigned x = 0; x < WARP_WIDTH; x++)
        row[tile->warp * WARP_WIDTH + x] = start + slide->changes[x];
    return start;
}

/* The last lane's step leads out of the tile, so it carries the top windows instead. */
DEVICE sum step_or_top(sum step, sum top)
{
    top = anyn_warp_sum(top);
    return this_lane() == TILE_HEIGHT - 1 ? top : step;
}

/* `more` is added to all. */
DEVICE void slide_down(sum owned[OWNED], const struct tile *tile, const struct slide *top,
                       struct slide step, sum more)
{
    step.start = step_or_top(step.start, top->start);
#pragma unroll
    for (unsigned x = 1; x <= WARP_WIDTH; x++)
        step.changes[x] = step_or_top(step.changes[x], top->changes[x]);
    write_row(board_row((this_lane() + 1) % TILE_HEIGHT), &step, tile);
    take_board(owned);

    owned[0] += more;
    if (owned_y() != 0)
#pragma unroll
        for (unsigned y = 0; y < OWNED; y++)
            owned[0] += board[y][owned_x()];
#pragma unroll
    for (unsigned i = 1; i < OWNED; i++)
        owned[i] += owned[i - 1];
}

DEVICE void sum_windows(sum sums[TERMS][OWNED], const struct tile *tile, unsigned first,
                        unsigned last)
{
    struct slide tops[TERMS] = {};
    struct slide steps[TERMS] = {};
    slide_across(tops, steps, (struct window_sums){tile, first, last, false});
#pragma unroll
    for (unsigned term = first; term <= last; term++)
        slide_down(sums[term], tile, &tops[term], steps[term], 0);
}

#endif
