/* The loops over rows of pixels and of ranks, which cpu_loops.c gives for each instruction set. */
#ifndef ANYN_FIND_CPU_LOOPS_H
#define ANYN_FIND_CPU_LOOPS_H

#include "find/cpu.h"

/* A fold may add alpha to a sample of four colours. */
enum { MAX_CHANNELS = 5, SPLIT_PIXELS = 256 };

/* Part of a row, with its channels apart. */
struct split {
    _Alignas(64) uint16_t channels[MAX_CHANNELS][SPLIT_PIXELS];
    uint32_t count;
};

/* For a part of the sample. */
static inline uint32_t opaque_count(const struct split *split, const anyn_image *sample)
{
    uint32_t count = 0;
    for (size_t i = 0; sample->has_alpha && i < split->count; i++)
        count += split->channels[colours_of(sample)][i];
    return sample->has_alpha ? count : split->count;
}

/* The sums over a box, at each place along a row, as the row moves down an image. */
struct slider {
    const anyn_image *image;
    struct area box;          /* at the first place */
    uint64_t places;          /* along the row */
    uint64_t *columns[TERMS]; /* room for places + box.width each; NULL for sums not wanted */
    bool has_started;
};

/* Rows of the sums that ssd and ncc come from. */
struct row_sums {
    const uint64_t *of[TERMS];
};

struct find_loops {
    /* Takes the pixels from x to `end`, or as many of them as fit. The sample's transparent pixels
     * become 0, and its alpha 0 or 1. */
    void (*split)(struct split *split, const anyn_image *image, uint64_t x, uint64_t end,
                  uint64_t y, bool is_sample);

    /* Adds to one sum for each pixel: of its VALUES, or its SQUARES. */
    void (*add_colours)(uint64_t *sums, const struct split *split, const anyn_image *image,
                        enum term power);

    /* Gives the sums for the box's row, and moves it down. */
    void (*slide)(struct slider *slider, uint64_t *const sums[TERMS]);

    void (*rank_sums)(uint64_t *ranks, struct row_sums sums, size_t count,
                      const struct find_job *job, struct moments sample);

    /* For a tile's ranks, in rows of `stride`. */
    struct candidate (*best_of)(const struct find_job *job, struct area tile, const uint64_t *ranks,
                                size_t stride);
    void (*store)(const struct find_job *job, struct area tile, const uint64_t *ranks,
                  size_t stride);
};

typedef const struct find_loops *find_loops_variant(void);
const struct find_loops *find_loops(void);

/* For a value below 2^52. Before AVX-512, no vector instruction converts 64-bit integers. */
SHARED double small_to_double(uint64_t value)
{
    return f64_from_bits(value | f64_bits(0x1p52)) - 0x1p52;
}

#endif
