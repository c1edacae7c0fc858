/* A reduction of a view must give the same bits as that of a plain copy, by any route. */
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "samples.h"
#include "strided.h"

#include <inttypes.h>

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
    want.device = device_of(route);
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
    for (int trial = 0; trial < (with_gpu ? 330 : 1200); trial += (int)test_extent.every) {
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
    for (int trial = 0; trial < 20 * LAST_DTYPE; trial += (int)test_extent.every) {
        anyn_dtype dtype = FIRST_DTYPE + trial % LAST_DTYPE;
        struct shape shape = random_shape(random_below(&random, 100000), &random);
        if (layout_of(dtype)->bytes < 4)
            check_view(trial, dtype, &shape, seed_for(CROPPED, trial), with_gpu, &random);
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
