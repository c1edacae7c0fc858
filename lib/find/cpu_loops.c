/* Built once per instruction set. */
#include "find/cpu_loops.h"

/* ---- Pixels -------------------------------------------------------------------------------- */

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));

SHARED void split_channels(struct split *restrict split, const uint8_t *restrict pixels,
                           size_t channels, bool is_wide)
{
    size_t count = split->count;
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < channels; channel++)
            split->channels[channel][i] = is_wide
                                              ? ((const loose_u16 *)pixels)[i * channels + channel]
                                              : pixels[i * channels + channel];
}

SHARED void split_values(struct split *split, const uint8_t *pixels, int channels, bool is_wide)
{
    switch (channels) {
    case 1: split_channels(split, pixels, 1, is_wide); break;
    case 2: split_channels(split, pixels, 2, is_wide); break;
    case 3: split_channels(split, pixels, 3, is_wide); break;
    case 4: split_channels(split, pixels, 4, is_wide); break;
    default: split_channels(split, pixels, MAX_CHANNELS, is_wide);
    }
}

static void split_row(struct split *split, const anyn_image *image, uint64_t x, uint64_t end,
                      uint64_t y, bool is_sample)
{
    size_t count = split->count = min_u64(end - x, SPLIT_PIXELS);
    if (image->dtype == ANYN_U8)
        split_values(split, pixel_at(image, x, y), image->channels, false);
    else
        split_values(split, pixel_at(image, x, y), image->channels, true);
    if (!is_sample || !image->has_alpha)
        return;
    uint16_t *alpha = split->channels[colours_of(image)];
    for (size_t i = 0; i < count; i++)
        alpha[i] = alpha[i] != 0;
    for (unsigned colour = 0; colour < colours_of(image); colour++)
        for (size_t i = 0; i < count; i++)
            split->channels[colour][i] *= alpha[i];
}

static const struct split no_pixels;

/* Adds the sum of each pixel that enters to a total, and takes away that of one that leaves. */
static void exchange(uint64_t *restrict totals, const struct split *restrict entering,
                     const struct split *restrict leaving, const anyn_image *image, enum term power)
{
    size_t count = entering->count;
    bool is_wide = power == SQUARES && image->dtype == ANYN_U16;
    int32_t changes[SPLIT_PIXELS];
    for (unsigned colour = 0; colour < colours_of(image); colour++) {
        const uint16_t *in = entering->channels[colour];
        const uint16_t *out = leaving->channels[colour];
        if (is_wide)
            for (size_t i = 0; i < count; i++)
                totals[i] += (uint64_t)((uint32_t)in[i] * in[i]) - (uint32_t)out[i] * out[i];
        else if (power == SQUARES)
            for (size_t i = 0; i < count; i++)
                changes[i] = (colour ? changes[i] : 0) +
                             (int16_t)(in[i] - out[i]) * (int16_t)(in[i] + out[i]);
        else
            for (size_t i = 0; i < count; i++)
                changes[i] = (colour ? changes[i] : 0) + in[i] - out[i];
    }
    for (size_t i = 0; !is_wide && i < count; i++)
        totals[i] += changes[i];
}

static void add_colours(uint64_t *sums, const struct split *split, const anyn_image *image,
                        enum term power)
{
    exchange(sums, split, &no_pixels, image, power);
}

/* ---- Sums over boxes ----------------------------------------------------------------------- */

/* Row y enters the columns; and, unless they are still growing, the row above the box leaves. */
static void move_columns(const struct slider *slider, uint64_t y)
{
    uint64_t left = slider->box.x;
    uint64_t width = slider->places + slider->box.width - 1;
    struct split entering;
    struct split leaving;
    for (uint64_t x = 0; x < width; x += SPLIT_PIXELS) {
        split_row(&entering, slider->image, left + x, left + width, y, false);
        if (slider->has_started)
            split_row(&leaving, slider->image, left + x, left + width, slider->box.y - 1, false);
        for (enum term power = SQUARES; power < TERMS; power++)
            if (slider->columns[power])
                exchange(slider->columns[power] + x, &entering,
                         slider->has_started ? &leaving : &no_pixels, slider->image, power);
    }
}

static void sum_along(uint64_t *restrict sums, const uint64_t *restrict columns, size_t places,
                      size_t width)
{
    uint64_t sum = 0;
    for (size_t x = 0; x < width; x++)
        sum += columns[x];
#pragma GCC unroll 4
    for (size_t x = 0; x < places; x++) {
        sums[x] = sum;
        sum += columns[x + width] - columns[x];
    }
}

static void slide(struct slider *slider, uint64_t *const sums[TERMS])
{
    struct area box = slider->box;
    for (enum term power = SQUARES; power < TERMS && !slider->has_started; power++)
        if (slider->columns[power])
            memset(slider->columns[power], 0, (slider->places + box.width) * sizeof(uint64_t));
    for (uint64_t row = slider->has_started ? box.height - 1 : 0; row < box.height; row++)
        move_columns(slider, box.y + row);
    for (enum term power = SQUARES; power < TERMS; power++)
        if (slider->columns[power])
            sum_along(sums[power], slider->columns[power], slider->places, box.width);
    slider->has_started = true;
    slider->box.y++;
}

/* ---- Ranks --------------------------------------------------------------------------------- */

SHARED uint64_t ncc_rank(double comoment, double window_spread, double sample_spread)
{
    return rank_of(ANYN_NCC, (anyn_value){.f = ncc_of(comoment, window_spread, sample_spread)});
}

static void rank_small_correlations(uint64_t *restrict ranks, struct row_sums sums, size_t count,
                                    uint64_t values, struct moments sample)
{
    double n = (double)values;
    double sample_sum = (double)sample.sum;
    double sample_spread = spread_of(values, sample);
#pragma omp simd
    for (size_t x = 0; x < count; x++) {
        double sum = small_to_double(sums.of[VALUES][x]);
        ranks[x] = ncc_rank(n * small_to_double(sums.of[PAIRED][x]) - sum * sample_sum,
                            n * small_to_double(sums.of[SQUARES][x]) - sum * sum, sample_spread);
    }
}

static void rank_correlations(uint64_t *restrict ranks, struct row_sums sums, size_t count,
                              uint64_t values, struct moments sample)
{
    enum { AT_ONCE = 128 };
    double sample_spread = spread_of(values, sample);
    double comoments[AT_ONCE];
    double spreads[AT_ONCE];
    for (size_t start = 0; start < count; start += AT_ONCE) {
        size_t part = min_u64(AT_ONCE, count - start);
        for (size_t i = 0, x = start; i < part; i++, x++) {
            struct moments window = {sums.of[VALUES][x], sums.of[SQUARES][x]};
            comoments[i] = comoment(values, sums.of[PAIRED][x], window.sum, sample.sum);
            spreads[i] = spread_of(values, window);
        }
#pragma omp simd
        for (size_t i = 0; i < part; i++)
            ranks[start + i] = ncc_rank(comoments[i], spreads[i], sample_spread);
    }
}

static void rank_sums(uint64_t *restrict ranks, struct row_sums sums, size_t count,
                      const struct find_job *job, struct moments sample)
{
    /* Its square is below 2^53, so a comoment's terms are exact in an f64. */
    enum { SMALL_SUM = 94906265 };
    uint64_t values = job->pixels * colours_of(&job->sample);
    if (job->metric == ANYN_SSD) {
        for (size_t x = 0; x < count; x++)
            ranks[x] = ssd_of(sums.of[PAIRED][x], sums.of[SQUARES][x], sample.squares);
    } else if (highest_sum(ANYN_SAD, &job->sample, job->pixels) <= SMALL_SUM) {
        rank_small_correlations(ranks, sums, count, values, sample);
    } else {
        rank_correlations(ranks, sums, count, values, sample);
    }
}

/* Few rows hold anything better than the rows before, and asking that is quicker than a minimum. */
static struct candidate best_of(const struct find_job *job, struct area tile, const uint64_t *ranks,
                                size_t stride)
{
    struct candidate best = {NO_RANK, UINT64_MAX};
    for (uint64_t y = tile.y; y < tile.y + tile.height; y++, ranks += stride) {
        uint64_t better = 0;
        for (size_t x = 0; x < tile.width; x++)
            better += ranks[x] < best.rank;
        if (better == 0)
            continue;
        uint64_t least = NO_RANK;
        for (size_t x = 0; x < tile.width; x++)
            least = min_u64(least, ranks[x]);
        size_t x = 0;
        while (ranks[x] != least)
            x++;
        best = (struct candidate){least, y * job->across + tile.x + x};
    }
    return best;
}

SHARED void store_row(void *restrict map, const uint64_t *restrict ranks, size_t count,
                      anyn_metric metric, anyn_dtype dtype)
{
    for (size_t x = 0; x < count; x++) {
        anyn_value score = score_of(metric, ranks[x]);
        if (metric == ANYN_NCC && ranks[x] == NO_RANK)
            score.u = canonical_nan(ANYN_F64);
        store_score(map, x, dtype, score);
    }
}

static void store(const struct find_job *job, struct area tile, const uint64_t *ranks,
                  size_t stride)
{
    size_t size = size_of(job->map_dtype);
    anyn_metric whole = job->metric == ANYN_EQUAL ? ANYN_EQUAL : ANYN_SSD;
    for (uint64_t y = tile.y; y < tile.y + tile.height; y++, ranks += stride) {
        char *row = (char *)job->map + (y * job->across + tile.x) * size;
        if (job->map_dtype == ANYN_F32)
            store_row(row, ranks, tile.width, ANYN_NCC, ANYN_F32);
        else if (job->map_dtype == ANYN_F64)
            store_row(row, ranks, tile.width, ANYN_NCC, ANYN_F64);
        else if (size == sizeof(uint32_t))
            store_row(row, ranks, tile.width, whole, ANYN_U32);
        else
            store_row(row, ranks, tile.width, whole, ANYN_U64);
    }
}

find_loops_variant VARIANT;
const struct find_loops *VARIANT(void)
{
    static const struct find_loops loops = {split_row, add_colours, slide,
                                            rank_sums, best_of,     store};
    return &loops;
}
