/* A view must give the same bits as a plain copy of it, whatever its layout and route. */
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "samples.h"
#include "strided.h"
#include "tests/compare/cases.h"
#include "views/traverse.h"

#include <inttypes.h>

enum { ROUTES = 3 };

static unsigned random_figures(uint64_t *random)
{
    return one_in(random, 2)   ? ANYN_STATS
           : one_in(random, 2) ? 1U << random_below(random, 8)
                               : 1 + (unsigned)random_below(random, ANYN_STATS);
}

static void check_reduction(int trial, struct strided *x, uint64_t count, struct route route,
                            uint64_t *random)
{
    enum { MOST_FOR_MPFR = 100 };
    unsigned figures = random_figures(random);
    anyn_options plain = {.skip_nan = route.options.skip_nan = one_in(random, 2)};
    anyn_view view = view_in(x, route.places[0]);
    anyn_result want;
    anyn_result got;
    if (count <= MOST_FOR_MPFR)
        want = reference_reduce(x->plain, count, view.dtype, figures, &plain);
    else
        (void)anyn_reduce(x->plain, count, view.dtype, figures, &want, &plain);
    assert_status(anyn_reduce_view(&view, figures, &got, &route.options), expected_status(&want));
    want.device = route.options.device != ANYN_AUTO ? route.options.device : ANYN_CPU;
    struct difference difference = first_difference(&got, &want);
    if (difference.field)
        fail_msg("trial %d (%" PRIu64 " of %s): %s is %#" PRIx64 ", not %#" PRIx64, trial, count,
                 anyn_dtype_name(view.dtype), difference.field, difference.got, difference.want);
}

static void check_view(int trial, anyn_dtype dtype, const struct shape *shape, uint64_t layout_seed,
                       bool with_gpu, uint64_t *random)
{
    struct sample sample = random_sample(dtype, shape->count, random);
    struct strided x;
    void *elements = allocate(shape->count * layout_of(dtype)->bytes);
    fill_sample(elements, &sample);
    make_strided(&x, dtype, shape, elements, layout_seed);
    for (int i = 0; i < ROUTES; i++)
        check_reduction(trial, &x, shape->count, random_route(with_gpu, shape->count, random),
                        random);
    release_strided(&x);
    free(elements);
}

void reductions_match_a_plain_copy(void **state)
{
    bool with_gpu = on_gpu();
    uint64_t random = 1;
    for (int trial = 0; trial < (with_gpu ? 330 : 1200); trial++) {
        anyn_dtype dtype = FIRST_DTYPE + trial % LAST_DTYPE;
        struct shape shape = random_shape(random_count(trial, with_gpu, &random), &random);
        check_view(trial, dtype, &shape, random_bits(&random), with_gpu, &random);
    }
}

/* These span many tiles, each of which starts at another place in the pitch. */
void crops_match_a_plain_copy(void **state)
{
    bool with_gpu = on_gpu();
    uint64_t random = 8;
    for (int trial = 0; trial < 20 * LAST_DTYPE; trial++) {
        anyn_dtype dtype = FIRST_DTYPE + trial % LAST_DTYPE;
        struct shape shape = random_shape(random_below(&random, 100000), &random);
        if (layout_of(dtype)->bytes < 4)
            check_view(trial, dtype, &shape, (uint64_t)CROP_SEEDS * trial, with_gpu, &random);
    }
}

/* The case's pairs, repeated if the shape has more. */
static void make_side(struct strided *side, anyn_dtype dtype, const uint64_t *palette,
                      const struct compare_case *c, const struct shape *shape, uint64_t seed)
{
    const struct layout *layout = layout_of(dtype);
    void *elements = allocate(shape->count * layout->bytes);
    for (uint64_t i = 0; i < shape->count; i++)
        set_element(layout, elements, (int64_t)i,
                    palette[c->count == 0 ? 0 : c->picks[i < c->count ? i : i % c->count]]);
    make_strided(side, dtype, shape, elements, seed);
    free(elements);
}

static void check_comparison(int trial, struct strided *sides, anyn_comparison how,
                             anyn_report want, struct route route)
{
    anyn_view a = view_in(&sides[0], route.places[0]);
    anyn_view b = view_in(&sides[1], route.places[1]);
    anyn_report got;
    how.a_dtype = how.b_dtype = 0;
    how.axes = 0;
    assert_ok(anyn_compare_views(&a, &b, &how, &got, &route.options));
    want.device = route.options.device != ANYN_AUTO ? route.options.device : ANYN_CPU;
    for (size_t i = 0; i < sizeof got / sizeof(uint64_t); i++) {
        uint64_t ours = get_element(layout_of(ANYN_U64), &got, i);
        uint64_t right = get_element(layout_of(ANYN_U64), &want, i);
        if (ours != right)
            fail_msg("trial %d (%" PRIu64 " of %s against %s): word %zu is %#" PRIx64
                     ", not %#" PRIx64,
                     trial, want.count, anyn_dtype_name(a.dtype), anyn_dtype_name(b.dtype), i, ours,
                     right);
    }
}

void comparisons_match_plain_copies(void **state)
{
    bool with_gpu = on_gpu();
    uint64_t random = 2;
    for (int trial = 0; trial < (with_gpu ? 240 : 750); trial++) {
        anyn_dtype a = FIRST_DTYPE + trial % LAST_DTYPE;
        anyn_dtype b = one_in(&random, 3) ? FIRST_DTYPE + random_below(&random, LAST_DTYPE) : a;
        struct shape shape = random_shape(random_count(trial, with_gpu, &random), &random);
        uint64_t seed = random_bits(&random);
        struct compare_case c;
        struct strided sides[2];
        anyn_report want;
        make_compare_case(&c, a, b, shape.count, &random);
        make_side(&sides[0], a, c.a, &c, &shape, seed);
        make_side(&sides[1], b, c.b, &c, &shape, seed + one_in(&random, 2));
        c.comparison.axes = shape.axes;
        c.comparison.shape = shape.extents;
        assert_ok(
            anyn_compare(sides[0].plain, sides[1].plain, shape.count, &c.comparison, &want, NULL));
        for (int i = 0; i < ROUTES; i++)
            check_comparison(trial, sides, c.comparison, want,
                             random_route(with_gpu, shape.count, &random));
        release_strided(&sides[0]);
        release_strided(&sides[1]);
        free(c.picks);
    }
}

/* Whole blocks of random bits, so that a gather fills its tiles and can misplace nothing unseen. */
void every_element_keeps_its_place(void **state)
{
    enum place place = test_place();
    uint64_t random = 4;
    traversal_limit_blocks(0);
    for (int trial = 0; trial < (place == IN_HOST ? 300 : 1200); trial++) {
        anyn_dtype dtype = ANYN_U8 + trial % 4;
        struct shape shape = random_shape(random_below(&random, 30000), &random);
        struct strided x;
        anyn_report report;
        uint64_t *elements = allocate(shape.count * sizeof *elements);
        for (uint64_t i = 0; i < shape.count; i++)
            elements[i] = random_bits(&random);
        make_strided(&x, dtype, &shape, elements, random_bits(&random));
        anyn_view view = view_in(&x, place);
        anyn_view copy = {x.plain, dtype, shape.axes, shape.extents, NULL};
        assert_ok(anyn_compare_views(&view, &copy, NULL, &report, NULL));
        assert_int_equal(report.count, shape.count);
        assert_int_equal(report.unequal, 0);
        release_strided(&x);
        free(elements);
    }
}

void repeats_cost_nothing(void **state)
{
    const uint64_t times = (1ULL << 59) + 12345;
    anyn_options options = test_options();
    anyn_view x = {(int8_t[]){-7, 100, 3}, ANYN_I8, 2, (uint64_t[]){3, times}, (int64_t[]){1, 0}};
    anyn_result r;
    uint64_t counts[2];
    assert_ok(anyn_reduce_view(&x, ANYN_STATS, &r, &options));
    assert_true(r.count == 3 * times && r.argmax == times && r.argmin == 0 && r.mean == 32);
    assert_true(r.sum_integer.high == 3 && r.sum_integer.low == 96 * 12345);
    assert_ok(anyn_histogram(&x, (double[]){-7, 0, 100}, 2, counts, &options));
    assert_true(counts[0] == times && counts[1] == 2 * times);
}
