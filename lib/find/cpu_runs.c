/* Built once per instruction set. */
#include "find/cpu_runs.h"

#include "cpu/vector.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* One row of the sample, and what lies under it at the run's first position. */
struct rows {
    const char *sample, *mask, *image;
};

SHARED struct rows rows_at(const struct runs *runs, uint64_t x, uint64_t y, uint64_t row)
{
    const char *sample = runs->sample.values + row * runs->sample.row_stride;
    return (struct rows){sample, sample + runs->sample.row_stride - runs->sample.stride,
                         runs->image.values + (y + row) * runs->image.row_stride +
                             x * value_bytes(&runs->job->image)};
}

/* ---- sad of bytes -------------------------------------------------------------------------- */

typedef long long groups __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

/* No compiler finds this instruction in a loop that keeps the groups apart. */
SHARED groups sads_of_groups(groups a, groups b)
{
#if VECTOR_BYTES == 64
    return _mm512_sad_epu8(a, b);
#elif VECTOR_BYTES == 32
    return _mm256_sad_epu8(a, b);
#elif defined(__x86_64__)
    return _mm_sad_epu8(a, b);
#else
    groups sads = {0};
    for (size_t i = 0; i < sizeof a; i++)
        sads[i / GROUP] += abs(((const uint8_t *)&a)[i] - ((const uint8_t *)&b)[i]);
    return sads;
#endif
}

SHARED groups in_every_group(const char *bytes)
{
    return (long long)element_at(ANYN_U64, bytes, 0) + (groups){0};
}

/* A load from k bytes on serves positions k, k + 8, k + 16... */
SHARED void add_group(groups totals[GROUP], const char *image, groups sample, groups mask)
{
#pragma GCC unroll 8
    for (size_t k = 0; k < GROUP; k++)
        totals[k] += sads_of_groups(sample, *(const groups *)(image + k) & mask);
}

static void add_byte_sads(uint64_t distances[VECTOR_BYTES], const struct runs *runs, uint64_t x,
                          uint64_t y, struct area part)
{
    groups totals[GROUP] = {0};
    unsigned colours = colours_of(&runs->job->sample);
    for (uint64_t row = part.y; row < part.y + part.height; row++) {
        struct rows rows = rows_at(runs, x, y, row);
        for (unsigned colour = 0; colour < colours; colour++) {
            for (uint64_t i = part.x; i < part.x + part.width; i += GROUP) {
                uint64_t mask = element_at(ANYN_U64, rows.mask + i, 0);
                if (mask == UINT64_MAX)
                    add_group(totals, rows.image + i, in_every_group(rows.sample + i),
                              ~(groups){0});
                else if (mask != 0)
                    add_group(totals, rows.image + i, in_every_group(rows.sample + i),
                              in_every_group(rows.mask + i));
            }
            rows.sample += runs->sample.stride;
            rows.image += runs->image.stride;
        }
    }
    groups kept[GROUP]; /* in memory, so that the totals can stay in registers */
#pragma GCC unroll 8
    for (size_t k = 0; k < GROUP; k++)
        kept[k] = totals[k];
    for (size_t group = 0; group < VECTOR_BYTES / GROUP; group++)
        for (size_t k = 0; k < GROUP; k++)
            distances[group * GROUP + k] += kept[k][group];
}

/* ---- A pixel at a time --------------------------------------------------------------------- */

typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

enum kind { UNEQUAL_BYTES, UNEQUAL_HALVES, SAD_OF_HALVES };

/* The vectors that hold a run of u16. */
enum { VECTORS = 2 * RUN / VECTOR_BYTES };

/* Sums in narrow lanes. For a sad, `low` adds two neighbours as one word, and lets it wrap round,
 * while `high` adds the upper of them alone. */
struct narrow {
    words low[VECTORS], high[VECTORS];
};

SHARED halves differences(halves a, halves b)
{
    halves least;
    halves most;
#pragma omp simd
    for (size_t i = 0; i < VECTOR_BYTES / 2; i++) {
        least[i] = a[i] < b[i] ? a[i] : b[i];
        most[i] = a[i] < b[i] ? b[i] : a[i];
    }
    return most - least;
}

SHARED void add_pixel(struct narrow *sums, const struct runs *runs, struct rows rows, size_t i,
                      enum kind kind, unsigned colours)
{
    size_t size = kind == UNEQUAL_BYTES ? 1 : 2;
#pragma GCC unroll 8
    for (size_t v = 0; v < size * RUN / VECTOR_BYTES; v++) {
        words equal = ~(words){0};
#pragma GCC unroll 4
        for (unsigned colour = 0; colour < colours; colour++) {
            const char *sample = rows.sample + colour * runs->sample.stride + i * size;
            const char *image =
                rows.image + colour * runs->image.stride + i * size + v * VECTOR_BYTES;
            if (kind == UNEQUAL_BYTES) {
                equal &= (words)(*(const bytes *)image == *(const uint8_t *)sample);
            } else if (kind == UNEQUAL_HALVES) {
                equal &= (words)(*(const halves *)image == *(const uint16_t *)sample);
            } else {
                words pairs = (words)differences(*(const halves *)image,
                                                 *(const uint16_t *)sample + (halves){0});
                sums->low[v] += pairs;
                sums->high[v] += pairs >> 16;
            }
        }
        if (kind == UNEQUAL_BYTES)
            sums->low[v] = (words)((bytes)sums->low[v] - (bytes)equal);
        else if (kind == UNEQUAL_HALVES)
            sums->low[v] = (words)((halves)sums->low[v] - (halves)equal);
    }
}

static void widen(uint64_t *restrict distances, const struct narrow *restrict sums, uint64_t pixels,
                  enum kind kind)
{
    if (kind == UNEQUAL_BYTES)
        for (size_t lane = 0; lane < RUN; lane++)
            distances[lane] += pixels - ((const uint8_t *)sums->low)[lane];
    if (kind == UNEQUAL_HALVES)
        for (size_t lane = 0; lane < RUN; lane++)
            distances[lane] += pixels - element_at(ANYN_U16, sums->low, lane);
    for (size_t pair = 0; kind == SAD_OF_HALVES && pair < RUN / 2; pair++) {
        uint32_t high = element_at(ANYN_U32, sums->high, pair);
        distances[2 * pair] += (uint32_t)element_at(ANYN_U32, sums->low, pair) - (high << 16);
        distances[2 * pair + 1] += high;
    }
}

SHARED void add_pixels(uint64_t distances[RUN], const struct runs *runs, uint64_t x, uint64_t y,
                       struct area part, enum kind kind, unsigned colours)
{
    const uint64_t room = kind == UNEQUAL_BYTES ? UINT8_MAX : UINT16_MAX / 4;
    const struct runs layout = *runs;
    uint64_t row = part.y;
    uint64_t i = part.x;
    while (row < part.y + part.height) {
        struct narrow sums = {0};
        uint64_t pixels = 0;
        while (row < part.y + part.height && pixels < room) {
            struct rows rows = rows_at(&layout, x, y, row);
            uint64_t end = min_u64(part.x + part.width, i + room - pixels);
            for (; i < end; i++) {
                if (!rows.mask[i * (kind == UNEQUAL_BYTES ? 1 : 2)])
                    continue;
                add_pixel(&sums, &layout, rows, i, kind, colours);
                pixels++;
            }
            if (i == part.x + part.width) {
                i = part.x;
                row++;
            }
        }
        struct narrow kept; /* whose address is taken, so that the sums can stay in registers */
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++) {
            kept.low[v] = sums.low[v];
            kept.high[v] = sums.high[v];
        }
        widen(distances, &kept, pixels, kind);
    }
}

SHARED void add_pixels_of_kind(uint64_t distances[RUN], const struct runs *runs, uint64_t x,
                               uint64_t y, struct area part, enum kind kind)
{
    switch (colours_of(&runs->job->sample)) {
    case 1: add_pixels(distances, runs, x, y, part, kind, 1); break;
    case 2: add_pixels(distances, runs, x, y, part, kind, 2); break;
    case 3: add_pixels(distances, runs, x, y, part, kind, 3); break;
    default: add_pixels(distances, runs, x, y, part, kind, 4);
    }
}

static void add_distances(uint64_t distances[RUN], const struct runs *runs, uint64_t x, uint64_t y,
                          struct area part)
{
    bool is_wide = runs->job->sample.dtype == ANYN_U16;
    if (runs->job->metric == ANYN_EQUAL && is_wide)
        add_pixels_of_kind(distances, runs, x, y, part, UNEQUAL_HALVES);
    else if (runs->job->metric == ANYN_EQUAL)
        add_pixels_of_kind(distances, runs, x, y, part, UNEQUAL_BYTES);
    else if (is_wide)
        add_pixels_of_kind(distances, runs, x, y, part, SAD_OF_HALVES);
    else
        for (size_t lane = 0; lane < RUN; lane += VECTOR_BYTES)
            add_byte_sads(distances + lane, runs, x + lane, y, part);
}

/* ---- Blocks -------------------------------------------------------------------------------- */

enum { WORDS = VECTOR_BYTES / sizeof(uint32_t) };

SHARED words magnitudes(words signed_values)
{
    words result;
#pragma omp simd
    for (size_t i = 0; i < WORDS; i++)
        result[i] = abs((int32_t)signed_values[i]);
    return result;
}

static void sum_gaps(uint32_t gaps[RUN], const int32_t *sums, const struct block *blocks,
                     size_t count, int shift)
{
    words totals[RUN / WORDS] = {0};
    for (const struct block *block = blocks; block < blocks + count; block++) {
#pragma GCC unroll 16
        for (size_t v = 0; v < RUN / WORDS; v++)
            totals[v] +=
                magnitudes(((const words *)(sums + block->offset))[v] - block->sum) >> shift;
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < RUN / WORDS; v++)
        ((words *)gaps)[v] = totals[v];
}

runs_variant VARIANT;
struct run_loops VARIANT(void) {
    return (struct run_loops){add_distances, sum_gaps};
}
