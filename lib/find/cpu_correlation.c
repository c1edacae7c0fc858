/* Built once per instruction set, and with fused multiply-adds, which only lessen the error. */
#include "find/cpu_fft.h"

/* The sizes of a block, and a worker's scratch memory. */
struct bench {
    size_t points;       /* in a line along a row */
    size_t strip_stride; /* in points */
    size_t row_stride;   /* in vectors */
    struct points *line;
    reals *rows; /* LANES for each plane */
};

static struct bench bench_of(const struct correlation *work, unsigned worker)
{
    const struct transform_plan *plan = work->plan;
    struct points *line = (struct points *)(work->scratch + worker * scratch_bytes(plan));
    size_t points = plan->across.length / 2;
    return (struct bench){points, plan->down.length + STRIP_GAP, scratch_row(plan) / LANES, line,
                          (reals *)(line + points)};
}

static struct points *plane_of(const struct correlation *work, const char *planes, unsigned plane)
{
    return (struct points *)(planes + plane * plane_bytes(work->plan));
}

SHARED void transpose_points(struct points *to, const struct points *from)
{
    transpose(&to->re, 2, &from->re, 2);
    transpose(&to->im, 2, &from->im, 2);
}

/* ---- From pixels to transformed rows ------------------------------------------------------- */

static void write_channel(double *restrict to, const uint16_t *restrict values, size_t count,
                          int shift, int mask)
{
    for (size_t i = 0; i < count; i++)
        to[i] = values[i] >> shift & mask;
}

static void write_sums(double *restrict to, const struct split *split,
                       const struct correlation *work)
{
    uint64_t sums[SPLIT_PIXELS] = {0};
    uint64_t mask = (1ULL << work->bits) - 1;
    size_t count = split->count;
    find_loops()->add_colours(sums, split, work->source, work->term);
    for (size_t i = 0; i < count; i++)
        to[i] = small_to_double(sums[i] >> work->shift & mask);
}

/* The pixels in a row of the block. Coiled, the image's rows overlap, and the sample's do not. */
static struct area row_of(const struct correlation *work, uint64_t y)
{
    const struct transform_plan *plan = work->plan;
    struct area pixels = work->pixels;
    if (!plan->is_coiled)
        return (struct area){pixels.x, pixels.y + y, y < pixels.height ? pixels.width : 0, 1};
    uint64_t start = min_u64(y * plan->across.step, pixels.width);
    uint64_t most = work->spectra ? plan->across.length : plan->across.piece;
    return (struct area){pixels.x + start, pixels.y, min_u64(pixels.width - start, most), 1};
}

/* `row` is the first plane's, and the others' follow at intervals of `stride`. */
static void read_row(const struct correlation *work, uint64_t y, double *row, size_t stride)
{
    struct area pixels = row_of(work, y);
    uint64_t width = pixels.width;
    struct split split;
    for (uint64_t x = 0; x < width; x += SPLIT_PIXELS) {
        find_loops()->split(&split, work->source, pixels.x + x, pixels.x + width, pixels.y,
                            !work->spectra);
        if (work->term != PAIRED)
            write_sums(row + x, &split, work);
        for (unsigned plane = 0; work->term == PAIRED && plane < work->plane_count; plane++)
            write_channel(row + plane * stride + x, split.channels[plane], split.count, work->shift,
                          (1 << min_u64(work->bits, 16)) - 1);
    }
    for (unsigned plane = 0; width < work->plan->across.length && plane < work->plane_count;
         plane++)
        memset(row + plane * stride + width, 0, (work->plan->across.length - width) * sizeof *row);
}

static void transform_band(const struct correlation *work, struct bench bench, uint64_t y)
{
    bool is_blank = row_of(work, y).width == 0;
    for (size_t lane = 0; lane < LANES && !is_blank; lane++)
        read_row(work, y + lane, (double *)(bench.rows + lane * bench.row_stride),
                 LANES * bench.row_stride * LANES);
    for (unsigned plane = 0; plane < work->plane_count; plane++) {
        const reals *rows = bench.rows + plane * LANES * bench.row_stride;
        struct points *strip = plane_of(work, work->planes, plane) + y;
        for (size_t x = 0; x < bench.points && !is_blank; x += LANES) {
            transpose(&bench.line[x].re, 2, rows + x / LANES, bench.row_stride);
            transpose(&bench.line[x].im, 2, rows + (bench.points + x) / LANES, bench.row_stride);
        }
        if (!is_blank)
            forward(bench.line, bench.points, ROW_ROOT, work->tree);
        for (size_t x = 0; x < bench.points; x += LANES, strip += bench.strip_stride) {
            if (is_blank)
                memset(strip, 0, LANES * sizeof *strip);
            else
                transpose_points(strip, bench.line + x);
        }
    }
}

static void rows_forward(void *context, uint64_t task, unsigned worker)
{
    for (uint64_t y = task * MOST_LANES; y < (task + 1) * MOST_LANES; y += LANES)
        transform_band(context, bench_of(context, worker), y);
}

/* ---- Columns, there and back --------------------------------------------------------------- */

static void correlate_strip(const struct correlation *work, size_t start)
{
    size_t height = work->plan->down.length;
    struct points *total = plane_of(work, work->planes, 0) + start;
    for (unsigned plane = 0; plane < work->plane_count; plane++) {
        struct points *strip = plane_of(work, work->planes, plane) + start;
        forward(strip, height, COLUMN_ROOT, work->tree);
        if (!work->spectra)
            continue;
        const struct points *spectrum = plane_of(work, work->spectra, plane) + start;
        for (size_t y = 0; y < height; y++) {
            struct points product = times_conjugate(strip[y], spectrum[y]);
            total[y] = plane == 0 ? product : plus(total[y], product);
        }
    }
    if (work->spectra)
        backward(total, height, COLUMN_ROOT, work->tree);
}

static void columns(void *context, uint64_t task, unsigned worker)
{
    for (uint64_t x = task * MOST_LANES; x < (task + 1) * MOST_LANES; x += LANES)
        correlate_strip(context, x / LANES * bench_of(context, worker).strip_stride);
}

/* ---- From transformed rows to sums --------------------------------------------------------- */

/* Adding 1.5 * 2^52 leaves the nearest integer in the low bits. */
SHARED void add_rounded(integers *sums, size_t stride, const reals *results, double scale,
                        int shift, bool is_first)
{
    reals rows[LANES];
    transpose(rows, 1, results, 2);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++, sums += stride) {
        integers whole = (integers)(rows[lane] * scale + 0x1.8p52) - f64_bits(0x1.8p52);
        if (is_first)
            *sums = whole;
        else
            *sums += whole << shift;
    }
}

static void finish_band(const struct correlation *work, struct bench bench, uint64_t y)
{
    const struct points *strip = plane_of(work, work->planes, 0) + y;
    for (size_t x = 0; x < bench.points; x += LANES, strip += bench.strip_stride)
        transpose_points(bench.line + x, strip);
    backward(bench.line, bench.points, ROW_ROOT, work->tree);

    double scale = 1 / ((double)bench.points * work->plan->down.length);
    size_t stride = sums_stride(work->plan) / LANES;
    size_t width = work->positions.width;
    integers *sums = (integers *)work->sums + y * stride;
    for (size_t x = 0; x < width; x += LANES)
        add_rounded(sums + x / LANES, stride,
                    x < bench.points ? &bench.line[x].re : &bench.line[x - bench.points].im, scale,
                    work->shift, work->is_first);
}

static void rows_backward(void *context, uint64_t task, unsigned worker)
{
    const struct correlation *work = context;
    uint64_t end = min_u64((task + 1) * MOST_LANES, work->positions.height);
    for (uint64_t y = task * MOST_LANES; y < end; y += LANES)
        finish_band(work, bench_of(work, worker), y);
}

correlation_variant VARIANT;
struct correlation_passes VARIANT(void) {
    return (struct correlation_passes){rows_forward, columns, rows_backward};
}
