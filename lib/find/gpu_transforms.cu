/* An exact correlation in three launches: along the rows; down the columns, times the sample's
 * spectrum, and back; and back along the rows. */
#include "find/gpu_fft.cuh"

/* A block takes one of each node's twiddles, for one axis. */
KERNEL(TRANSFORM_THREADS) find_twiddles(struct transform_launch launch)
{
    unsigned axis = blockIdx.x / NODE_TWIDDLES;
    unsigned twiddle = blockIdx.x % NODE_TWIDDLES;
    unsigned step = 32 - __clz(twiddle);
    for (unsigned pass = 0; pass < PASSES; pass++) {
        unsigned nodes = TRANSFORM_THREADS / stride_in(pass);
        unsigned node = (axis == ROWS ? ROW_ROOT : COLUMN_ROOT) * nodes + threadIdx.x;
        if (threadIdx.x >= nodes)
            continue;
        struct point w;
        sincospi(half_turns_of((node << step) + 2 * twiddle % (1 << step)), &w.im, &w.re);
        launch.twiddles[axis].of[twiddle][first_node_of(pass) + threadIdx.x] = w;
    }
}

/* ---- A block of threads on some rows ------------------------------------------------------- */

enum { HELD_VALUES = 2 * HELD };

/* A thread's real values lie in one row, `gap` apart. */
struct comb {
    uint32_t block;
    uint32_t top; /* of the rows that the threads share */
    uint32_t x, y, gap;
};

DEVICE struct comb comb_of(const struct transform_launch *launch, uint32_t number)
{
    unsigned bits = launch->line_bits[ROWS];
    uint32_t top = number / launch->blocks_across << bits;
    return (struct comb){number % launch->blocks_across, top, threadIdx.x >> bits,
                         top + threadIdx.x % (1 << bits), (uint32_t)TRANSFORM_THREADS >> bits};
}

/* The values before `end`. */
DEVICE unsigned teeth_before(uint32_t end, struct comb comb)
{
    return end > comb.x ? ((end - comb.x - 1) >> (__ffs(comb.gap) - 1)) + 1 : 0;
}

/* The frequencies may be in any order, so neighbouring threads take neighbouring ones. */
DEVICE uint64_t place_in(const struct strips *strips, const struct transform_launch *launch,
                         uint32_t block, uint32_t row)
{
    unsigned bits = launch->line_bits[COLUMNS];
    return (uint64_t)(block * launch->strips + (threadIdx.x >> bits)) * strips->pitch +
           (row << bits) + threadIdx.x % (1 << bits);
}

/* ---- From pixels to transformed rows ------------------------------------------------------- */

/* Gives zeros beyond the source's edges. A u16 may lie at an odd address. */
DEVICE void read_channel(uint32_t values[HELD_VALUES], const struct transform_launch *launch,
                         struct comb comb, unsigned channel)
{
    const anyn_image *source = &launch->source;
    uint32_t left = comb.block * launch->step_across;
    unsigned teeth = comb.y < source->height ? teeth_before(source->width - left, comb) : 0;
    const uint8_t *first = pixel_at(source, left + comb.x, comb.y) + channel * value_bytes(source);
    uint32_t stride = comb.gap * (uint32_t)pixel_bytes(source);
#pragma unroll
    for (unsigned i = 0; i < HELD_VALUES; i++)
        values[i] = i < teeth ? __ldg(first + (uint64_t)i * stride) : 0;
    if (value_bytes(source) == 2)
#pragma unroll
        for (unsigned i = 0; i < HELD_VALUES; i++)
            values[i] |= i < teeth ? __ldg(first + (uint64_t)i * stride + 1) << 8 : 0;
}

/* A digit of the squares of u16 may have more than 32 bits. */
DEVICE void read_sums(double reals[HELD_VALUES], const struct transform_launch *launch,
                      struct comb comb)
{
    uint64_t sums[HELD_VALUES] = {0};
    ROLLED
    for (unsigned colour = 0; colour < colours_of(&launch->source); colour++) {
        uint32_t values[HELD_VALUES];
        read_channel(values, launch, comb, colour);
#pragma unroll
        for (unsigned i = 0; i < HELD_VALUES; i++)
            sums[i] += (uint64_t)values[i] * (launch->term == SQUARES ? values[i] : 1);
    }
#pragma unroll
    for (unsigned i = 0; i < HELD_VALUES; i++)
        reals[i] = (double)(sums[i] & launch->digit);
}

/* A sample's transparent pixels become 0, and its alpha 0 or 1. */
DEVICE void read_plane(double reals[HELD_VALUES], const struct transform_launch *launch,
                       struct comb comb, unsigned plane)
{
    unsigned alpha = colours_of(&launch->source);
    uint32_t values[HELD_VALUES];
    read_channel(values, launch, comb, plane);
    if (launch->is_sample && launch->source.has_alpha) {
        uint32_t alphas[HELD_VALUES];
        read_channel(alphas, launch, comb, alpha);
#pragma unroll
        for (unsigned i = 0; i < HELD_VALUES; i++)
            values[i] = alphas[i] == 0 ? 0 : plane == alpha ? 1 : values[i];
    }
#pragma unroll
    for (unsigned i = 0; i < HELD_VALUES; i++)
        reals[i] = values[i] & (uint32_t)launch->digit;
}

KERNEL(TRANSFORM_THREADS, TRANSFORM_RESIDENT) find_rows_forward(struct transform_launch launch)
{
    assume_block(TRANSFORM_THREADS);
    unsigned plane = blockIdx.x % launch.planes;
    struct comb comb = comb_of(&launch, blockIdx.x / launch.planes);
    double reals[HELD_VALUES];
    if (launch.term == PAIRED)
        read_plane(reals, &launch, comb, plane);
    else
        read_sums(reals, &launch, comb);

    struct point points[HELD];
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        points[i] = (struct point){reals[i], reals[HELD + i]};
    forward(points, &launch.twiddles[ROWS], launch.line_bits[ROWS]);

    const struct strips *to = &launch.transformed;
    struct point *first =
        to->points + place_in(to, &launch, plane * launch.blocks_across + comb.block, comb.top);
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        first[to->offsets[i]] = points[i];
}

/* ---- Columns, there and back --------------------------------------------------------------- */

DEVICE void load_line(struct point points[HELD], const struct transform_launch *launch,
                      uint64_t strip, uint32_t top)
{
    uint32_t skipped = top << launch->line_bits[COLUMNS];
    const struct point *line =
        launch->transformed.points + strip * launch->transformed.pitch + skipped;
    uint32_t count = launch->transformed.pitch - skipped;
#pragma unroll
    for (unsigned i = 0; i < HELD; i++) {
        unsigned place = i * TRANSFORM_THREADS + threadIdx.x;
        points[i] = place < count ? load_point(line + place) : (struct point){0, 0};
    }
}

DEVICE void store_line(struct point *line, const struct point points[HELD], uint32_t count)
{
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        if (i * TRANSFORM_THREADS + threadIdx.x < count)
            line[i * TRANSFORM_THREADS + threadIdx.x] = points[i];
}

/* The registers hold one line, so the earlier planes' products wait where the result will go. */
DEVICE void add_products(struct point points[HELD], const struct point *spectrum,
                         const struct point *earlier, bool has_earlier)
{
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        points[i] =
            times_conjugate(points[i], load_point(spectrum + i * TRANSFORM_THREADS + threadIdx.x));
    if (!has_earlier)
        return;
#pragma unroll
    for (unsigned i = 0; i < HELD; i++) {
        struct point sum = earlier[i * TRANSFORM_THREADS + threadIdx.x];
        points[i] = (struct point){points[i].re + sum.re, points[i].im + sum.im};
    }
}

/* Blocks that need the same spectrum run together. */
KERNEL(TRANSFORM_THREADS, TRANSFORM_RESIDENT) find_columns(struct transform_launch launch)
{
    assume_block(TRANSFORM_THREADS);
    unsigned bits = launch.line_bits[COLUMNS];
    uint32_t line = blockIdx.x % launch.lines_down;
    uint32_t block = blockIdx.x / launch.lines_down % launch.blocks_across;
    uint32_t strip = blockIdx.x / launch.lines_down / launch.blocks_across;
    uint32_t top = line * launch.step_down;
    struct point *result = launch.correlated.points +
                           (uint64_t)(block * launch.strips + strip) * launch.correlated.pitch +
                           (line * launch.line_rows << bits);
    struct point points[HELD];
    ROLLED
    for (unsigned plane = 0;; plane++) {
        struct point *spectrum =
            launch.spectra + (uint64_t)(plane * launch.strips + strip) * BLOCK_POINTS;
        load_line(points, &launch, (plane * launch.blocks_across + block) * launch.strips + strip,
                  top);
        forward(points, &launch.twiddles[COLUMNS], bits);
        if (launch.is_sample)
            return store_line(spectrum, points, BLOCK_POINTS);
        add_products(points, spectrum, result, plane != 0);
        if (plane + 1 == launch.planes)
            break;
        store_line(result, points, BLOCK_POINTS);
        __syncthreads();
    }
    backward(points, &launch.twiddles[COLUMNS], bits);
    uint32_t rows = min(launch.step_down, launch.down - top);
    store_line(result, points, (uint32_t)divide_up(rows, MOST_LINES) * MOST_LINES << bits);
}

/* ---- From transformed rows to sums --------------------------------------------------------- */

DEVICE void add_results(const struct point points[HELD], const struct transform_launch *launch,
                        struct comb comb, bool is_wide)
{
    uint32_t left = comb.block * launch->step_across;
    unsigned teeth = teeth_before(min(launch->step_across, launch->across - left), comb);
    uint64_t first = comb.y * launch->pitch + left + comb.x;
    uint64_t *wide = (uint64_t *)launch->sums + first;
    uint32_t *narrow = (uint32_t *)launch->sums + first;
    uint64_t results[HELD_VALUES];
#pragma unroll
    for (unsigned i = 0; i < HELD_VALUES; i++)
        results[i] = llrint((i < HELD ? points[i % HELD].re : points[i % HELD].im) * launch->scale);
    if (!launch->is_first)
#pragma unroll
        for (uint64_t i = 0; i < HELD_VALUES; i++)
            if (i < teeth)
                results[i] = (results[i] << launch->shift) +
                             (is_wide ? wide[i * comb.gap] : narrow[i * comb.gap]);
#pragma unroll
    for (uint64_t i = 0; i < HELD_VALUES; i++) {
        if (i < teeth && is_wide)
            wide[i * comb.gap] = results[i];
        else if (i < teeth)
            narrow[i * comb.gap] = (uint32_t)results[i];
    }
}

KERNEL(TRANSFORM_THREADS, TRANSFORM_RESIDENT) find_rows_backward(struct transform_launch launch)
{
    assume_block(TRANSFORM_THREADS);
    struct comb comb = comb_of(&launch, blockIdx.x);
    const struct strips *from = &launch.correlated;
    uint32_t row = comb.top / launch.step_down * launch.line_rows + comb.top % launch.step_down;
    const struct point *first = from->points + place_in(from, &launch, comb.block, row);
    struct point points[HELD];
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        points[i] = load_point(first + from->offsets[i]);
    backward(points, &launch.twiddles[ROWS], launch.line_bits[ROWS]);
    if (comb.y >= launch.down)
        return;
    if (launch.is_wide)
        add_results(points, &launch, comb, true);
    else
        add_results(points, &launch, comb, false);
}
