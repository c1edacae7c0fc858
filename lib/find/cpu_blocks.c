#include "find/cpu_blocks.h"

#include "find/cpu_loops.h"

#include <stdlib.h>

/* More blocks give closer bounds, but cost as much more. */
enum { BLOCKS = 64, BLOCKS_ALONG = 8, SHORTEST_SIDE = 4 };

static uint64_t parts_of(uint64_t extent, uint64_t most)
{
    return max_u64(min_u64(extent / SHORTEST_SIDE, most), 1);
}

/* A thin sample has all its blocks in a line. Each one's sum must fit 31 bits. */
static void choose_size(struct blocks *blocks, const anyn_image *sample)
{
    uint64_t across = parts_of(sample->width, BLOCKS / parts_of(sample->height, BLOCKS_ALONG));
    blocks->width = sample->width / across;
    blocks->height = sample->height / parts_of(sample->height, BLOCKS / across);
    while (highest_sum(ANYN_SAD, sample, blocks->width * blocks->height) > INT32_MAX)
        *(blocks->width > blocks->height ? &blocks->width : &blocks->height) /= 2;
}

/* Lists the block at (x, y), unless it has a transparent pixel. */
static void add_block(struct blocks *blocks, const anyn_image *sample, uint64_t left, uint64_t top)
{
    uint32_t sum = 0;
    uint64_t opaque = 0;
    struct split split;
    for (uint64_t y = top; y < top + blocks->height; y++) {
        for (uint64_t x = left; x < left + blocks->width; x += SPLIT_PIXELS) {
            find_loops()->split(&split, sample, x, left + blocks->width, y, true);
            for (unsigned colour = 0; colour < colours_of(sample); colour++)
                for (size_t i = 0; i < split.count; i++)
                    sum += split.channels[colour][i];
            opaque += opaque_count(&split, sample);
        }
    }
    if (opaque == blocks->width * blocks->height)
        blocks->list[blocks->count++] = (struct block){top * blocks->stride + left, (int32_t)sum};
}

struct summing {
    const struct blocks *blocks;
    const anyn_image *image;
    uint64_t rows, band;
    uint64_t *scratch; /* two rows for each worker */
};

static void sum_band(void *context, uint64_t band, unsigned worker)
{
    const struct summing *summing = context;
    const struct blocks *blocks = summing->blocks;
    size_t length = summing->image->width + 1;
    uint64_t *sums[TERMS] = {[VALUES] = summing->scratch + 2 * length * worker};
    struct slider slider = {.image = summing->image,
                            .box = {0, band * summing->band, blocks->width, blocks->height},
                            .places = blocks->stride,
                            .columns = {[VALUES] = sums[VALUES] + length}};
    for (uint64_t y = slider.box.y; y < min_u64((band + 1) * summing->band, summing->rows); y++) {
        find_loops()->slide(&slider, sums);
        for (size_t x = 0; x < slider.places; x++)
            blocks->sums[y * slider.places + x] = (int32_t)sums[VALUES][x];
    }
}

static anyn_status sum_image(struct blocks *blocks, struct crew *crew)
{
    enum { TALLEST_BAND = 1024 };
    const anyn_image *image = &crew->job->image;
    uint64_t rows = image->height - blocks->height + 1;
    struct summing summing = {blocks, image, rows,
                              min_u64(divide_up(rows, crew->threads), TALLEST_BAND), NULL};
    unsigned threads = min_u64(crew->threads, divide_up(rows, summing.band));
    TRY(allocate_scratch(&blocks->sums, (rows * blocks->stride + RUN) * sizeof *blocks->sums));
    memset(blocks->sums + rows * blocks->stride, 0, RUN * sizeof *blocks->sums);
    TRY(allocate_scratch(&summing.scratch, 2 * (image->width + 1) * threads * sizeof(uint64_t)));
    crew_run(crew, threads, divide_up(rows, summing.band), sum_band, &summing);
    free(summing.scratch);
    return crew_status(crew);
}

anyn_status blocks_make(struct blocks *blocks, struct crew *crew)
{
    const struct find_job *job = crew->job;
    const anyn_image *sample = &job->sample;
    choose_size(blocks, sample);
    blocks->stride = job->image.width - blocks->width + 1;
    while (highest_sum(ANYN_SAD, sample, job->pixels) >> blocks->shift > UINT32_MAX)
        blocks->shift++;
    if (job->metric == ANYN_EQUAL)
        blocks->unit_shift = 1 + highest_bit(highest_sum(ANYN_SAD, sample, 1));

    size_t most = (sample->width / blocks->width) * (sample->height / blocks->height);
    TRY(allocate_scratch(&blocks->list, most * sizeof *blocks->list));
    for (uint64_t y = 0; y + blocks->height <= sample->height; y += blocks->height)
        for (uint64_t x = 0; x + blocks->width <= sample->width; x += blocks->width)
            add_block(blocks, sample, x, y);
    return blocks->count != 0 ? sum_image(blocks, crew) : ANYN_OK;
}

void blocks_free(struct blocks *blocks)
{
    free(blocks->list);
    free(blocks->sums);
}
