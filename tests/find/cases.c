#include "cases.h"

#include "core/shared.h"
#include "random.h"

#include <stdlib.h>
#include <string.h>

/* From 1 to `most`: often small, and often next to a multiple of 8 or a power of two. */
static uint64_t random_extent(uint64_t *random, uint64_t most)
{
    switch (random_below(random, 4)) {
    case 0: return min_u64(most, 1 + random_below(random, 1 + random_below(random, most)));
    case 1: return min_u64(most, 7 + 8 * random_below(random, most / 8) + random_below(random, 3));
    case 2: {
        uint64_t power = 2ULL << random_below(random, 64 - __builtin_clzll(most));
        return min_u64(most, power - 1 + random_below(random, 3));
    }
    default: return 1 + random_below(random, most);
    }
}

/* Some 600 tiles of a GPU's, and as large a sample as the CPU can check in good time. */
static void enlarge(struct trial *trial)
{
    bool is_correlation = trial->metric == ANYN_SSD || trial->metric == ANYN_NCC;
    bool is_for_hopper = trial->sample.white == UINT8_MAX && trial->sample.colours > 1;
    uint64_t side = !is_correlation ? 30 : is_for_hopper ? 45 : 110;
    trial->sample.width = side + random_below(&trial->random, 2 * side);
    trial->sample.height = side + random_below(&trial->random, side / 2);
    trial->across = 1400 + random_below(&trial->random, 300);
    trial->down = 780 + random_below(&trial->random, 50);
}

/* The tables have the most for the sample's sides, and for the map's. Most trials are small. */
static void choose_sizes(struct trial *trial, bool is_vast)
{
    static const uint64_t small[4] = {20, 12, 80, 40};
    static const uint64_t large[][4] = {
        {70, 70, 300, 200},   {310, 24, 400, 100}, {24, 310, 200, 300}, {20, 20, 700, 500},
        {310, 310, 300, 200}, {400, 400, 9, 9},    {1100, 2, 3000, 3},  {2, 1100, 3, 1000},
        {700, 400, 600, 400}, {9000, 2, 30000, 2}};
    const uint64_t *most = trial->seed % LARGE_EVERY == 0
                               ? large[random_below(&trial->random, COUNT_OF(large))]
                               : small;
    trial->sample.width = random_extent(&trial->random, most[0]);
    trial->sample.height = random_extent(&trial->random, most[1]);
    trial->across = random_extent(&trial->random, most[2]);
    trial->down = random_extent(&trial->random, most[3]);
    if (is_vast)
        enlarge(trial);
    trial->image.width = trial->sample.width + trial->across - 1;
    trial->image.height = trial->sample.height + trial->down - 1;
}

/* ---- Values -------------------------------------------------------------------------------- */

enum texture { NOISE, EXTREMES, NEARLY_WHITE, PHOTOGRAPH, SCREENSHOT, FLAT, TEXTURES };

static uint16_t *value_at(const struct picture *picture, uint64_t x, uint64_t y)
{
    return picture->values + (y * picture->width + x) * picture->colours;
}

static unsigned wave(uint64_t phase, unsigned white)
{
    return (unsigned)labs((long)(phase % 1024) - 512) * (white / 3) / 512;
}

static unsigned texture_at(enum texture texture, uint64_t x, uint64_t y, unsigned colour,
                           unsigned white, uint64_t *random)
{
    switch (texture) {
    case NOISE: return random_below(random, white + 1);
    case EXTREMES: return one_in(random, 2) ? white : 0;
    case NEARLY_WHITE: return white - one_in(random, 3);
    case PHOTOGRAPH:
        return wave(7 * x + 3 * y + 99 * colour, white) + wave(x * y / 16 + 5 * y, white) +
               random_below(random, white / 32);
    default: return white;
    }
}

static void paint_box(struct picture *picture, uint64_t *random)
{
    uint64_t left = random_below(random, picture->width);
    uint64_t top = random_below(random, picture->height);
    uint64_t right = left + random_extent(random, picture->width - left);
    uint64_t bottom = top + random_extent(random, picture->height - top);
    uint64_t colours = random_bits(random);
    for (uint64_t y = top; y < bottom; y++)
        for (uint64_t x = left; x < right; x++)
            for (unsigned c = 0; c < picture->colours; c++)
                value_at(picture, x, y)[c] = colours >> 16 * c & picture->white;
}

static void paint(struct picture *picture, enum texture texture, uint64_t *random)
{
    picture->values = allocate(picture->width * picture->height * picture->colours * 2);
    for (uint64_t y = 0; y < picture->height; y++)
        for (uint64_t x = 0; x < picture->width; x++)
            for (unsigned c = 0; c < picture->colours; c++)
                value_at(picture, x, y)[c] = texture_at(texture, x, y, c, picture->white, random);
    for (int box = 0; texture == SCREENSHOT && box < 12; box++)
        paint_box(picture, random);
}

/* Copies between the sample and a place in the image, spoiling no pixels, a few or most. */
static void copy_pixels(struct trial *trial, uint64_t left, uint64_t top, bool into_image)
{
    uint64_t *random = &trial->random;
    uint64_t chances = (uint64_t[]){0, 0, 40, 1}[random_below(random, 4)];
    for (uint64_t y = 0; y < trial->sample.height; y++) {
        for (uint64_t x = 0; x < trial->sample.width; x++) {
            uint16_t *ours = value_at(&trial->sample, x, y);
            uint16_t *theirs = value_at(&trial->image, left + x, top + y);
            uint16_t *to = into_image ? theirs : ours;
            memcpy(to, into_image ? ours : theirs, 2 * trial->sample.colours);
            if (chances != 0 && one_in(random, chances))
                to[random_below(random, trial->sample.colours)] ^=
                    random_below(random, trial->sample.white / 32);
        }
    }
}

static void paint_both(struct trial *trial)
{
    uint64_t *random = &trial->random;
    enum texture texture = one_in(random, 4) ? PHOTOGRAPH : random_below(random, TEXTURES);
    paint(&trial->image, texture, random);
    paint(&trial->sample, one_in(random, 2) ? texture : random_below(random, TEXTURES), random);
    if (!one_in(random, 3))
        copy_pixels(trial, random_below(random, trial->across), random_below(random, trial->down),
                    false);
    if (one_in(random, 3))
        copy_pixels(trial, 0, 0, true);
    if (one_in(random, 3))
        copy_pixels(trial, trial->across - 1, trial->down - 1, true);
}

/* Opaque, a disc, speckled, or all but empty. Any alpha but 0 counts, in either of its bytes. */
static void add_alpha(struct picture *picture, uint64_t *random)
{
    uint64_t kind = random_below(random, 5);
    picture->alpha = allocate(picture->width * picture->height * 2);
    for (uint64_t y = 0; y < picture->height; y++) {
        for (uint64_t x = 0; x < picture->width; x++) {
            double dx = (double)x / (double)picture->width - 0.5;
            double dy = (double)y / (double)picture->height - 0.5;
            bool shows = kind < 3 ? kind == 0 || dx * dx + dy * dy < 0.25
                                  : one_in(random, kind == 3 ? 2 : 50);
            picture->alpha[y * picture->width + x] =
                shows << random_below(random, picture->white > UINT8_MAX ? 16 : 8);
        }
    }
    picture->alpha[random_below(random, picture->width * picture->height)] = picture->white;
}

/* ---- Layout -------------------------------------------------------------------------------- */

static void lay_out(struct picture *picture, uint64_t *random)
{
    size_t size = picture->white > UINT8_MAX ? 2 : 1;
    unsigned channels = picture->colours + (picture->alpha != NULL);
    size_t row = picture->width * channels * size;
    bool is_plain = one_in(random, 3);
    size_t pitch = row + (is_plain ? 0 : random_below(random, 20));
    bool is_upside_down = !is_plain && one_in(random, 3);
    picture->skew = is_plain ? 0 : random_below(random, 16);
    picture->size = picture->skew + pitch * (picture->height - 1) + row;
    picture->origin = picture->skew + (is_upside_down ? pitch * (picture->height - 1) : 0);
    int64_t step = is_upside_down ? -(int64_t)pitch : (int64_t)pitch;
    picture->layout = (anyn_image){NULL,
                                   picture->width,
                                   picture->height,
                                   is_plain ? 0 : step,
                                   size == 2 ? ANYN_U16 : ANYN_U8,
                                   channels,
                                   picture->alpha != NULL};
    picture->bytes = memset(allocate(picture->size), 0x5a, picture->size);
    for (uint64_t y = 0; y < picture->height; y++) {
        char *at = picture->bytes + picture->origin + (int64_t)y * step;
        for (uint64_t x = 0; x < picture->width; x++) {
            for (unsigned c = 0; c < channels; c++, at += size) {
                unsigned value = c < picture->colours ? value_at(picture, x, y)[c]
                                                      : picture->alpha[y * picture->width + x];
                at[size - 1] = (char)(value >> 8);
                at[0] = (char)value;
            }
        }
    }
}

struct trial trial_of(uint64_t seed, bool is_vast)
{
    struct trial trial = {.seed = seed, .random = seed, .metric = seed % 4};
    trial.sample.white = trial.image.white = seed / 4 % 2 ? UINT16_MAX : UINT8_MAX;
    bool is_masked = seed / 32 % 2;
    unsigned colours = 1 + seed / 8 % 4;
    trial.sample.colours = trial.image.colours = is_masked && colours == 4 ? 1 : colours;
    choose_sizes(&trial, is_vast);
    paint_both(&trial);
    if (is_masked)
        add_alpha(&trial.sample, &trial.random);
    if (trial.image.colours < 4 && one_in(&trial.random, 3))
        add_alpha(&trial.image, &trial.random);
    lay_out(&trial.sample, &trial.random);
    lay_out(&trial.image, &trial.random);
    return trial;
}

static void picture_free(struct picture *picture)
{
    free(picture->values);
    free(picture->alpha);
    free(picture->bytes);
}

void trial_free(struct trial *trial)
{
    picture_free(&trial->sample);
    picture_free(&trial->image);
}
