/* Built once per instruction set, and with fused multiply-adds, which change no exact sum.
 *
 * A tile's rows of pixels lie end to end, so its positions are one long line, with a few between
 * the rows that mean nothing. Vectors are then full, however narrow the image. */
#include "find/cpu_taps.h"

#include "cpu/vector.h"
#include "find/cpu_loops.h"

#include <stdlib.h>

typedef double reals __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
typedef uint64_t integers __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum {
    LANES = VECTOR_BYTES / sizeof(double),
    VECTORS = 3, /* of positions, whose three sums fit the registers */
    STEP = VECTORS * LANES,
    RANKED_AT_ONCE = 16 * STEP,
};

struct tap {
    size_t offset; /* from a position, in a tile's planes */
    double value;
};

struct taps {
    const struct find_job *job;
    struct moments sample;
    struct tap list[MOST_TAPS];
    size_t count;
    size_t tile_width, pitch, plane_length;
    double *scratch; /* for each worker: a plane for each colour, and one for the line's ranks */
};

static void list_taps(struct taps *taps)
{
    const anyn_image *sample = &taps->job->sample;
    for (uint64_t y = 0; y < sample->height; y++) {
        for (uint64_t x = 0; x < sample->width; x++) {
            const uint8_t *pixel = pixel_at(sample, x, y);
            for (unsigned colour = 0; colour < colours_of(sample) && is_scored(sample, pixel);
                 colour++)
                taps->list[taps->count++] =
                    (struct tap){colour * taps->plane_length + y * taps->pitch + x,
                                 channel_of(sample, pixel, colour)};
        }
    }
}

/* ---- A tile -------------------------------------------------------------------------------- */

/* What a tile at the map's edge leaves unwritten is zeros or earlier pixels, which do no harm. */
static void read_planes(double *restrict planes, const struct taps *taps, struct area tile)
{
    const struct find_job *job = taps->job;
    uint64_t width = tile.width + job->sample.width - 1;
    struct split split;
    for (uint64_t y = 0; y < tile.height + job->sample.height - 1; y++) {
        for (uint64_t x = 0; x < width; x += SPLIT_PIXELS) {
            find_loops()->split(&split, &job->image, tile.x + x, tile.x + width, tile.y + y, false);
            for (unsigned colour = 0; colour < colours_of(&job->image); colour++)
                for (size_t i = 0; i < split.count; i++)
                    planes[colour * taps->plane_length + y * taps->pitch + x + i] =
                        split.channels[colour][i];
        }
    }
}

/* A sum that starts from 2^52 has its integer in its low bits. */
SHARED void sum_step(uint64_t sums[TERMS][RANKED_AT_ONCE], size_t place, const double *pixels,
                     const struct taps *taps, unsigned terms)
{
    reals totals[TERMS][VECTORS];
#pragma GCC unroll 9
    for (size_t i = 0; i < TERMS * VECTORS; i++)
        totals[i / VECTORS][i % VECTORS] = 0x1p52 + (reals){0};
    for (const struct tap *tap = taps->list; tap < taps->list + taps->count; tap++) {
#pragma GCC unroll 3
        for (size_t v = 0; v < VECTORS; v++) {
            reals values = ((const reals *)(pixels + place + tap->offset))[v];
            totals[PAIRED][v] += values * tap->value;
            totals[SQUARES][v] += values * values;
            totals[VALUES][v] += values;
        }
    }
#pragma GCC unroll 9
    for (size_t i = 0; i < terms * VECTORS; i++)
        ((integers *)&sums[i / VECTORS][place])[i % VECTORS] =
            (integers)totals[i / VECTORS][i % VECTORS] - f64_bits(0x1p52);
}

static void rank_line(uint64_t *ranks, const double *pixels, size_t length, const struct taps *taps)
{
    _Alignas(VECTOR_BYTES) uint64_t sums[TERMS][RANKED_AT_ONCE];
    for (size_t start = 0; start < length; start += RANKED_AT_ONCE) {
        size_t count = 0;
        for (; count < min_u64(RANKED_AT_ONCE, length - start); count += STEP) {
            if (taps->job->metric == ANYN_NCC)
                sum_step(sums, count, pixels + start, taps, terms_of(ANYN_NCC));
            else
                sum_step(sums, count, pixels + start, taps, terms_of(ANYN_SSD));
        }
        find_loops()->rank_sums(ranks + start,
                                (struct row_sums){{sums[PAIRED], sums[SQUARES], sums[VALUES]}},
                                count, taps->job, taps->sample);
    }
}

static size_t scratch_length(const struct taps *taps)
{
    return (colours_of(&taps->job->image) + 1) * taps->plane_length;
}

static void rank_tile(void *state, struct area tile, uint64_t *ranks, unsigned worker)
{
    const struct taps *taps = state;
    double *planes = taps->scratch + worker * scratch_length(taps);
    uint64_t *line = (uint64_t *)(planes + scratch_length(taps) - taps->plane_length);
    read_planes(planes, taps, tile);
    rank_line(line, planes, (tile.height - 1) * taps->pitch + tile.width, taps);
    for (uint64_t y = 0; y < tile.height; y++)
        memcpy(ranks + y * taps->tile_width, line + y * taps->pitch, tile.width * sizeof *ranks);
}

taps_variant VARIANT;
anyn_status VARIANT(struct crew *crew, struct moments sample)
{
    const struct find_job *job = crew->job;
    struct method method = plan_taps(job, crew->threads);
    struct taps taps = {.job = job,
                        .sample = sample,
                        .tile_width = method.width,
                        .pitch = method.width + job->sample.width - 1};
    taps.plane_length = taps.pitch * (method.height + job->sample.height - 1) + STEP;
    list_taps(&taps);
    method.threads = min_u64(method.threads, tiles_of(crew, method).count);
    method.rank = rank_tile;
    method.state = &taps;
    taps.scratch = calloc(method.threads * scratch_length(&taps), sizeof *taps.scratch);
    anyn_status status = taps.scratch ? rank_every_tile(crew, method) : out_of_host_memory();
    free(taps.scratch);
    return status;
}
