#include "expected.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 wide;

uint64_t scored_pixels(const struct trial *trial)
{
    const struct picture *sample = &trial->sample;
    uint64_t pixels = 0;
    for (uint64_t i = 0; i < sample->width * sample->height; i++)
        pixels += !sample->alpha || sample->alpha[i] != 0;
    return pixels;
}

/* Of the sample's values a and the image's b. */
struct sums {
    uint64_t count, equal, distance, squared_distance, a, b, aa, bb, ab;
};

static struct sums sums_at(const struct trial *trial, uint64_t left, uint64_t top)
{
    const struct picture *sample = &trial->sample;
    const uint16_t *ours = sample->values;
    struct sums sums = {0};
    for (uint64_t y = 0; y < sample->height; y++) {
        const uint16_t *theirs =
            trial->image.values + ((top + y) * trial->image.width + left) * sample->colours;
        for (uint64_t x = 0; x < sample->width; x++) {
            bool is_scored = !sample->alpha || sample->alpha[y * sample->width + x] != 0;
            uint64_t before = sums.distance;
            for (unsigned c = 0; is_scored && c < sample->colours; c++) {
                int64_t a = ours[c];
                int64_t b = theirs[c];
                sums.count++;
                sums.distance += labs(a - b);
                sums.squared_distance += (a - b) * (a - b);
                sums.a += a;
                sums.b += b;
                sums.aa += a * a;
                sums.bb += b * b;
                sums.ab += a * b;
            }
            sums.equal += is_scored && sums.distance == before;
            ours += sample->colours;
            theirs += sample->colours;
        }
    }
    return sums;
}

static double correlation_of(struct sums sums)
{
    wide n = sums.count;
    double covariance = (double)(n * sums.ab - (wide)sums.a * sums.b);
    double a_variance = (double)(n * sums.aa - (wide)sums.a * sums.a);
    double b_variance = (double)(n * sums.bb - (wide)sums.b * sums.b);
    if (a_variance == 0 || b_variance == 0)
        return NAN;
    return fmax(-1, fmin(1, covariance / sqrt(a_variance * b_variance)));
}

anyn_value expected_score(const struct trial *trial, anyn_metric metric, uint64_t x, uint64_t y)
{
    struct sums sums = sums_at(trial, x, y);
    switch (metric) {
    case ANYN_SSD: return (anyn_value){.u = sums.squared_distance};
    case ANYN_SAD: return (anyn_value){.u = sums.distance};
    case ANYN_EQUAL: return (anyn_value){.u = sums.equal};
    default: return (anyn_value){.f = correlation_of(sums)};
    }
}

bool is_better(anyn_metric metric, anyn_value a, anyn_value b)
{
    return metric == ANYN_NCC ? a.f > b.f : metric == ANYN_EQUAL ? a.u > b.u : a.u < b.u;
}

struct entry {
    anyn_value score;
    uint64_t index;
};

static int best_first(const void *first, const void *second, void *metric)
{
    const struct entry *a = first;
    const struct entry *b = second;
    if (a->score.u != b->score.u)
        return is_better(*(anyn_metric *)metric, a->score, b->score) ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* Two boxes of one size overlap only if one has a corner in the other. */
anyn_match *expected_matches(const struct trial *trial, const anyn_value *map, uint64_t *count)
{
    uint64_t width = trial->sample.width;
    uint64_t height = trial->sample.height;
    uint64_t stride = trial->image.width;
    struct entry *entries = allocate(trial->across * trial->down * sizeof *entries);
    size_t scored = 0;
    for (uint64_t i = 0; i < trial->across * trial->down; i++)
        if (trial->metric != ANYN_NCC || !isnan(map[i].f))
            entries[scored++] = (struct entry){map[i], i};
    anyn_metric metric = trial->metric;
    qsort_r(entries, scored, sizeof *entries, best_first, &metric);

    char *covered = memset(allocate(stride * trial->image.height), 0, stride * trial->image.height);
    anyn_match *matches =
        allocate(stride / width * (trial->image.height / height) * sizeof *matches);
    *count = 0;
    for (size_t i = 0; i < scored; i++) {
        uint64_t x = entries[i].index % trial->across;
        uint64_t y = entries[i].index / trial->across;
        char *top = covered + y * stride + x;
        char *bottom = top + (height - 1) * stride;
        if (top[0] || top[width - 1] || bottom[0] || bottom[width - 1])
            continue;
        for (uint64_t row = 0; row < height; row++)
            memset(top + row * stride, 1, width);
        matches[(*count)++] = (anyn_match){.x = x, .y = y, .score = entries[i].score};
    }
    free(covered);
    free(entries);
    return matches;
}
