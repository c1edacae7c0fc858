/* A comparison of views must give the same bits as that of plain copies, by any route. */
#include "cuda/gpu.h"
#include "random.h"
#include "strided.h"
#include "tests/compare/cases.h"
#include "tests/compare/reports.h"
#include "views/traverse.h"

#include <limits.h>

struct trial {
    int number;
    anyn_dtype dtypes[2];
    struct shape shape;
    uint64_t layout_seeds[2];
    bool stays_on_gpu;
};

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

static void check_route(const struct trial *trial, struct strided *sides,
                        const anyn_comparison *how, anyn_report want, uint64_t *random)
{
    struct route route = random_route(on_gpu(), trial->shape.count, random);
    if (trial->stays_on_gpu) {
        route = (struct route){{.device = test_device()}, {IN_DEVICE, IN_DEVICE}};
        gpu_limit_grids(one_in(random, 2) ? 1 : UINT_MAX);
    }
    anyn_view a = view_in(&sides[0], route.places[0]);
    anyn_view b = view_in(&sides[1], route.places[1]);
    anyn_comparison rule = {
        .rtol = how->rtol, .atol = how->atol, .ulps = how->ulps, .flags = how->flags};
    anyn_report got;
    assert_ok(anyn_compare_views(&a, &b, &rule, &got, &route.options));
    if (trial->stays_on_gpu)
        gpu_limit_grids(UINT_MAX);
    assert_int_equal(got.device, device_of(route));
    assert_report(got, want, how, trial->number, "views");
}

static void check_trial(const struct trial *trial, uint64_t *random)
{
    const struct shape *shape = &trial->shape;
    struct compare_case c;
    struct strided sides[2];
    anyn_report want;
    make_compare_case(&c, trial->dtypes[0], trial->dtypes[1], shape->count, random);
    for (int i = 0; i < 2; i++)
        make_side(&sides[i], trial->dtypes[i], i == 0 ? c.a : c.b, &c, shape,
                  trial->layout_seeds[i]);
    set_apart(&sides[1], shape, one_in(random, 4) ? random_below(random, 20) : 0);
    c.comparison.axes = shape->axes;
    c.comparison.shape = shape->extents;
    assert_ok(
        anyn_compare(sides[0].plain, sides[1].plain, shape->count, &c.comparison, &want, NULL));
    for (int i = 0; i < ROUTES; i++)
        check_route(trial, sides, &c.comparison, want, random);
    release_strided(&sides[0]);
    release_strided(&sides[1]);
    free(c.picks);
}

void comparisons_match_plain_copies(void **state)
{
    uint64_t random = 2;
    for (int number = 0; number < (on_gpu() ? 240 : 750); number += (int)test_extent.every) {
        anyn_dtype a = FIRST_DTYPE + number % LAST_DTYPE;
        anyn_dtype b = one_in(&random, 3) ? FIRST_DTYPE + random_below(&random, LAST_DTYPE) : a;
        struct shape shape = random_shape(random_count(number, on_gpu(), &random), &random);
        uint64_t seed = random_bits(&random);
        check_trial(
            &(struct trial){number, {a, b}, shape, {seed, seed + one_in(&random, 2)}, false},
            &random);
    }
}

/* Some have a single span, and some many tiles. */
void crops_compare_as_plain_copies(void **state)
{
    uint64_t random = 10;
    for (int number = 0; number < 80 * LAST_DTYPE; number += (int)test_extent.every) {
        anyn_dtype dtype = FIRST_DTYPE + number % LAST_DTYPE;
        struct shape shape =
            random_shape(random_below(&random, number % 2 ? 100000 : 3000), &random);
        uint64_t seed = seed_for(CROPPED, number);
        if (layout_of(dtype)->bytes < 4)
            check_trial(&(struct trial){number, {dtype, dtype}, shape, {seed, seed}, true},
                        &random);
    }
}

/* Rows of whole vectors, which make a lattice of four axes. */
void shuffled_rows_compare_as_plain_copies(void **state)
{
    uint64_t random = 11;
    for (int number = 0; number < 10 * LAST_DTYPE; number += (int)test_extent.every) {
        anyn_dtype dtype = FIRST_DTYPE + number % LAST_DTYPE;
        struct shape shape = {4, 1, {0}};
        for (int axis = 0; axis < shape.axes; axis++)
            shape.count *= shape.extents[axis] =
                (1 + random_below(&random, 9)) * (axis == 3 ? 16 : 1);
        check_trial(&(struct trial){number,
                                    {dtype, dtype},
                                    shape,
                                    {seed_for(SHUFFLED, number), seed_for(SHUFFLED, number + 1)},
                                    true},
                    &random);
    }
}

/* Whole blocks of random bits, so that a gather fills its tiles and can misplace nothing unseen. */
void every_element_keeps_its_place(void **state)
{
    enum place place = test_place();
    uint64_t random = 4;
    traversal_limit_blocks(0);
    for (int trial = 0; trial < (place == IN_HOST ? 300 : 1200); trial += (int)test_extent.every) {
        anyn_dtype dtype = ANYN_U8 + trial % 4;
        struct shape shape = random_shape(random_below(&random, 30000), &random);
        struct strided x;
        anyn_report report;
        make_random(&x, dtype, &shape, &random);
        anyn_view view = view_in(&x, place);
        anyn_view copy = {x.plain, dtype, shape.axes, shape.extents, NULL};
        assert_ok(anyn_compare_views(&view, &copy, NULL, &report, NULL));
        assert_int_equal(report.count, shape.count);
        assert_int_equal(report.unequal, 0);
        release_strided(&x);
    }
}
