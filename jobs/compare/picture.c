#include "jobs/compare/picture.h"

#include "core/rounding.h"
#include "formats/image/png_writer.h"
#include "jobs/compare/marks.h"

#include <math.h>

/* In the picture's pixels. */
enum {
    LONGEST_SIDE = 1024, /* fits a screen, so that no viewer scales a lone red pixel away */
    SMALL_SIDE = 512,    /* a smaller array is enlarged towards this */
    THINNEST_SIDE = 48,
    HALO = 4 /* around every bad cell: it leads the eye to one that is a single pixel */
};

/* The background stays pale, so that the colours stand out. */
enum { DARKEST_SHADE = 150, PLAIN_SHADE = 235, LIGHTEST_SHADE = 245 };
static const struct colour one_bad = {255, 0, 0};
static const struct colour all_bad = {128, 0, 0};
static const struct colour halo = {255, 176, 0};

/* ---- Layout -------------------------------------------------------------------------------- */

static struct picture_axis axis_of(uint64_t extent, uint64_t step)
{
    return (struct picture_axis){extent, step, 1, divide_up(extent, step)};
}

/* An image keeps its proportions and is never enlarged. An array's axes are unrelated. */
static void lay_out(struct picture *picture, uint64_t rows, uint64_t columns, bool is_image)
{
    uint64_t longer = max_u64(rows, columns);
    picture->down = axis_of(rows, divide_up(is_image ? longer : rows, LONGEST_SIDE));
    picture->across = axis_of(columns, divide_up(is_image ? longer : columns, LONGEST_SIDE));
    if (is_image)
        return;
    picture->down.zoom = max_u64(SMALL_SIDE / longer, divide_up(THINNEST_SIDE, rows));
    picture->across.zoom = max_u64(SMALL_SIDE / longer, divide_up(THINNEST_SIDE, columns));
}

static size_t cell_count(const struct picture *picture)
{
    return picture->down.cells * picture->across.cells;
}

/* How many of the array's rows or columns a cell has: the last may have fewer. */
static uint64_t span_of(const struct picture_axis *axis, uint64_t cell)
{
    return min_u64(axis->step, axis->extent - cell * axis->step);
}

static uint64_t middle_of(const struct picture_axis *axis, uint64_t cell)
{
    return cell * axis->step + span_of(axis, cell) / 2;
}

/* ---- An image as the background ------------------------------------------------------------ */

static double sample_value(anyn_dtype dtype, uint64_t bits)
{
    anyn_value value = widen(dtype, bits);
    if (is_float(dtype))
        return value.f;
    return is_signed_integer(dtype) ? (double)value.i : (double)value.u;
}

static anyn_status read_brightness(const struct array *image, uint64_t pixel, float *brightness)
{
    enum { COLOURS = 3 };
    uint64_t channels = image->shape.extents[2];
    uint64_t samples[COLOURS];
    size_t got;
    TRY(array_read(image, pixel * channels, channels < COLOURS ? 1 : COLOURS, samples, &got));
    double sum = 0;
    for (size_t i = 0; i < got; i++)
        sum += sample_value(image->dtype, element_at(image->dtype, samples, i));
    *brightness = (float)sum;
    return ANYN_OK;
}

/* Stretches the image's own range over the shades, since a 16-bit or float image has no other. */
static anyn_status shade_cells(struct picture *picture, const struct array *image, float *levels)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    float *level = levels;
    for (uint64_t y = 0; y < picture->down.cells; y++) {
        uint64_t row_start = middle_of(&picture->down, y) * picture->across.extent;
        for (uint64_t x = 0; x < picture->across.cells; x++, level++) {
            TRY(read_brightness(image, row_start + middle_of(&picture->across, x), level));
            lowest = isfinite(*level) && *level < lowest ? *level : lowest;
            highest = isfinite(*level) && *level > highest ? *level : highest;
        }
    }
    for (size_t i = 0; i < cell_count(picture) && lowest < highest; i++)
        if (isfinite(levels[i]))
            picture->shades[i] = DARKEST_SHADE + (LIGHTEST_SHADE - DARKEST_SHADE) *
                                                     (levels[i] - lowest) / (highest - lowest);
    return ANYN_OK;
}

static anyn_status shade_like(struct picture *picture, const struct array *image)
{
    float *levels = calloc(cell_count(picture), sizeof *levels);
    anyn_status status = levels ? shade_cells(picture, image, levels) : out_of_memory();
    free(levels);
    return status;
}

anyn_status picture_start(struct picture *picture, const struct array *array)
{
    const uint64_t *extents = array->shape.extents;
    int axes = array->shape.axes - (array->is_image || array->is_complex);
    picture->layers = 1;
    for (int axis = 0; axis < axes - 2; axis++)
        picture->layers *= extents[axis];
    lay_out(picture, axes > 1 ? max_u64(extents[axes - 2], 1) : 1,
            axes > 0 ? max_u64(extents[axes - 1], 1) : 1, array->is_image);

    picture->counts = calloc(cell_count(picture), sizeof *picture->counts);
    picture->shades = malloc(cell_count(picture));
    if (!picture->counts || !picture->shades)
        return out_of_memory();
    memset(picture->shades, PLAIN_SHADE, cell_count(picture));
    return array->is_image ? shade_like(picture, array) : ANYN_OK;
}

/* ---- Marking ------------------------------------------------------------------------------- */

/* Marks `from` up to `to` are of one row, and begin at its `column`. */
static void mark_row(const struct picture *picture, _Atomic uint64_t *cell_row, uint64_t column,
                     const uint64_t *marks, uint64_t from, uint64_t to)
{
    uint64_t step = picture->across.step;
    _Atomic uint64_t *cell = cell_row + column / step;
    for (uint64_t end = from + step - column % step; from < to; from = end, end += step, cell++) {
        uint64_t count = marks_count(marks, from, min_u64(end, to));
        if (count != 0)
            atomic_fetch_add_explicit(cell, count, memory_order_relaxed);
    }
}

void picture_mark(struct picture *picture, const uint64_t *marks, uint64_t first, uint64_t count)
{
    uint64_t column = first % picture->across.extent;
    uint64_t row = first / picture->across.extent;
    for (uint64_t from = 0, to; from < count; from = to, column = 0, row++) {
        to = min_u64(from + picture->across.extent - column, count);
        if (marks_count(marks, from, to) == 0)
            continue;
        uint64_t y = row % picture->down.extent / picture->down.step;
        mark_row(picture, picture->counts + y * picture->across.cells, column, marks, from, to);
    }
}

/* ---- Painting ------------------------------------------------------------------------------ */

static bool is_bad(const struct picture *picture, uint64_t y, uint64_t x)
{
    return picture->counts[y * picture->across.cells + x] != 0;
}

/* The cells within the halo's reach of one. */
struct reach {
    uint64_t first, end;
};

static struct reach reach_of(const struct picture_axis *axis, uint64_t cell)
{
    uint64_t radius = HALO / axis->zoom;
    return (struct reach){cell - min_u64(cell, radius), min_u64(cell + radius + 1, axis->cells)};
}

static void find_halos(const struct picture *picture, bool *in_halo)
{
    uint64_t width = picture->across.cells;
    for (uint64_t y = 0; y < picture->down.cells; y++) {
        struct reach rows = reach_of(&picture->down, y);
        for (uint64_t x = 0; x < width; x++) {
            if (!is_bad(picture, y, x))
                continue;
            struct reach columns = reach_of(&picture->across, x);
            for (uint64_t row = rows.first; row < rows.end; row++)
                memset(in_halo + row * width + columns.first, true, columns.end - columns.first);
        }
    }
}

/* The more of a cell is bad, the darker its red. */
static struct colour colour_of(const struct picture *picture, const bool *in_halo, uint64_t y,
                               uint64_t x)
{
    size_t cell = y * picture->across.cells + x;
    unsigned char shade = picture->shades[cell];
    if (!is_bad(picture, y, x))
        return in_halo[cell] ? halo : (struct colour){shade, shade, shade};
    uint64_t all = picture->layers * span_of(&picture->down, y) * span_of(&picture->across, x);
    double share = (double)(picture->counts[cell] - 1) / (double)max_u64(all - 1, 1);
    return (struct colour){one_bad.red - share * (one_bad.red - all_bad.red), 0, 0};
}

static void paint(const struct picture *picture, const bool *in_halo, struct colour *pixel)
{
    for (uint64_t y = 0; y < picture_pixels(&picture->down); y++) {
        for (uint64_t x = 0; x < picture->across.cells; x++) {
            struct colour colour = colour_of(picture, in_halo, y / picture->down.zoom, x);
            for (uint64_t i = 0; i < picture->across.zoom; i++)
                *pixel++ = colour;
        }
    }
}

anyn_status picture_finish(struct picture *picture)
{
    uint64_t width = picture_pixels(&picture->across);
    uint64_t height = picture_pixels(&picture->down);
    bool *in_halo = calloc(cell_count(picture), sizeof *in_halo);
    struct colour *pixels = calloc(width * height, sizeof *pixels);
    anyn_status status = in_halo && pixels ? ANYN_OK : out_of_memory();
    if (status == ANYN_OK) {
        find_halos(picture, in_halo);
        paint(picture, in_halo, pixels);
        status = png_encode(&picture->png, pixels, width, height, NULL);
    }
    free(in_halo);
    free(pixels);
    return status;
}

void picture_free(struct picture *picture)
{
    free(picture->counts);
    free(picture->shades);
    free(picture->png.data);
}
