/* Histograms against a plain search in long doubles, which hold every element and edge exactly. */
#include "layout.h"
#include "random.h"
#include "samples.h"
#include "strided.h"
#include "tests/compare/cases.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

struct trial {
    anyn_dtype dtype;
    uint64_t count, bins;
    void *elements;
    double *edges;
};

static long double value_at(const struct trial *trial, const void *elements, uint64_t index)
{
    return value_of_bits(trial->dtype, get_element(layout_of(trial->dtype), elements, index));
}

/* One of the elements, a neighbour of it, or a value that is hard to round to a type. */
static double random_edge(const struct trial *trial, uint64_t *random)
{
    static const double hard[] = {0,      INFINITY, DBL_MAX, DBL_TRUE_MIN, 0x1p63, 0x1p64, 0x1p31,
                                  0x1p32, 0x1p-149, FLT_MAX, 65504,        448,    464,    255.5};
    double edge =
        trial->count == 0 || one_in(random, 8)
            ? hard[random_below(random, COUNT_OF(hard))] * (one_in(random, 2) ? 1 : -1)
            : (double)value_at(trial, trial->elements, random_below(random, trial->count));
    edge = isnan(edge) ? 1 : edge;
    return one_in(random, 3) ? nextafter(edge, one_in(random, 2) ? INFINITY : -INFINITY) : edge;
}

static int order_of(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void choose_edges(struct trial *trial, uint64_t *random)
{
    double low = random_edge(trial, random);
    double width = (random_edge(trial, random) - low) / (double)trial->bins;
    bool is_even = isfinite(width) && !one_in(random, 3);
    for (uint64_t i = 0; i <= trial->bins; i++)
        trial->edges[i] = is_even ? low + (double)i * width : random_edge(trial, random);
    qsort(trial->edges, trial->bins + 1, sizeof *trial->edges, order_of);
}

/* Moves some elements onto an edge or just beside it, where a rounded guess would be wrong. */
static void crowd_edges(struct trial *trial, uint64_t *random)
{
    const struct layout *layout = layout_of(trial->dtype);
    uint64_t spacing = one_in(random, 2) ? 8 : 1000; /* so that a block may have one, or none */
    for (uint64_t i = 0; i < trial->count; i += 1 + random_below(random, spacing)) {
        double edge = trial->edges[random_below(random, trial->bins + 1)];
        uint64_t bits = get_element(layout, trial->elements, i);
        if (trial->dtype == ANYN_F64)
            memcpy(&bits, &edge, sizeof edge);
        else if (trial->dtype == ANYN_F32)
            memcpy(&bits, &(float){(float)edge}, sizeof(float));
        else if (layout->fraction_bits == 0 && fabs(edge) < 0x1p63)
            bits = (int64_t)edge;
        set_element(layout, trial->elements, (int64_t)i, bits + random_below(random, 3) - 1);
    }
}

static void count_plainly(uint64_t *counts, const struct trial *trial, const void *elements)
{
    memset(counts, 0, trial->bins * sizeof *counts);
    for (uint64_t i = 0; i < trial->count; i++) {
        long double value = value_at(trial, elements, i);
        uint64_t low = 0;
        for (uint64_t high = trial->bins; high - low > 1;) {
            uint64_t middle = (low + high) / 2;
            *(value >= trial->edges[middle] ? &low : &high) = middle;
        }
        counts[low] += value >= trial->edges[0] && value <= trial->edges[trial->bins];
    }
}

static void check_routes(int number, const struct trial *trial, struct strided *x, bool with_gpu,
                         uint64_t *random)
{
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    uint64_t *want = allocate(trial->bins * sizeof *want);
    uint64_t *got = allocate(trial->bins * sizeof *got);
    count_plainly(want, trial, x->plain);
    for (size_t i = 0; i < COUNT_OF(roundings); i++) {
        struct route route = random_route(with_gpu, trial->count, random);
        anyn_view view = view_in(x, route.places[0]);
        memset(got, 0xff, trial->bins * sizeof *got);
        fesetround(roundings[i]);
        anyn_status status = anyn_histogram(&view, trial->edges, trial->bins, got, &route.options);
        fesetround(FE_TONEAREST);
        assert_ok(status);
        for (uint64_t bin = 0; bin < trial->bins; bin++)
            if (got[bin] != want[bin])
                fail_msg("trial %d (%s): %" PRIu64 " from %a to %a, not %" PRIu64, number,
                         anyn_dtype_name(trial->dtype), got[bin], trial->edges[bin],
                         trial->edges[bin + 1], want[bin]);
    }
    free(want);
    free(got);
}

void histograms_match_a_plain_count(void **state)
{
    bool with_gpu = on_gpu();
    uint64_t random = 3;
    for (int number = 0; number < (with_gpu ? 660 : 750); number += (int)test_extent.every) {
        struct shape shape = random_shape(random_count(number, with_gpu, &random), &random);
        uint64_t most_bins = number % 106 == 53 ? 100000 : number % 4 == 0 ? 4000 : 40;
        struct trial trial = {.dtype = FIRST_DTYPE + number % LAST_DTYPE,
                              .count = shape.count,
                              .bins = 1 + random_below(&random, most_bins)};
        struct sample sample = random_sample(trial.dtype, shape.count, &random);
        struct strided x;
        trial.elements = allocate(shape.count * layout_of(trial.dtype)->bytes);
        trial.edges = allocate((trial.bins + 1) * sizeof *trial.edges);
        fill_sample(trial.elements, &sample);
        choose_edges(&trial, &random);
        crowd_edges(&trial, &random);
        make_strided(&x, trial.dtype, &shape, trial.elements, random_bits(&random));
        check_routes(number, &trial, &x, with_gpu, &random);
        release_strided(&x);
        free(trial.elements);
        free(trial.edges);
    }
}

static void expect_counts(void **state, anyn_dtype dtype, const void *four, const double *edges,
                          const uint64_t *want)
{
    anyn_options options = test_options();
    uint64_t got[2];
    assert_ok(anyn_histogram(&(anyn_view){four, dtype, 1, &(uint64_t){4}, NULL}, edges, 2, got,
                             &options));
    assert_memory_equal(got, want, sizeof got);
}

void histograms_have_known_counts(void **state)
{
    const int64_t big = 1LL << 60;
    expect_counts(state, ANYN_I64, (int64_t[]){big - 1, big, 2 * big, 2 * big + 1},
                  (double[]){0, 0x1p60, 0x1p61}, (uint64_t[]){1, 2});
    expect_counts(state, ANYN_U64, (uint64_t[]){0, UINT64_MAX, UINT64_MAX, INT64_MAX},
                  (double[]){0x1p63, 0x1p64, 0x1p65}, (uint64_t[]){2, 0});
    expect_counts(state, ANYN_F32, (float[]){-0.0F, 0.1F, NAN, INFINITY},
                  (double[]){0, 0.1, INFINITY}, (uint64_t[]){1, 2});
    expect_counts(state, ANYN_F32, (float[]){0.7F, 0.7F, 1, 1}, (double[]){0.7, 1, 1},
                  (uint64_t[]){0, 2});
    expect_counts(state, ANYN_BOOL, (uint8_t[]){0, 1, 2, 255}, (double[]){0, 1, 1.5},
                  (uint64_t[]){1, 3});
}
