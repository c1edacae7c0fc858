/* Large views with few, many or late ties. Storage order meets them in another order than indices
 * do, and on a GPU they are spread over many warps and blocks. */
#include "cuda/gpu.h"
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "strided.h"
#include "tests/compare/reports.h"
#include "views/traverse.h"

#include <limits.h>
#include <stdlib.h>

/* One value nearly everywhere, and on average `ties` each of a lower, a higher and a NaN. None
 * comes before the index `from`. */
static void *plant(anyn_dtype dtype, uint64_t count, uint64_t ties, uint64_t from, uint64_t *random)
{
    const struct layout *layout = layout_of(dtype);
    uint64_t usual = (uint64_t)0x30 << 8 * (layout->bytes - 1);
    uint64_t rare[] = {usual - 1, usual + 1, UINT64_MAX >> (65 - 8 * layout->bytes)};
    void *elements = allocate(count * layout->bytes);
    for (uint64_t i = 0; i < count; i++)
        set_element(layout, elements, (int64_t)i, usual);
    for (uint64_t i = 0; i < COUNT_OF(rare) * ties; i++)
        set_element(layout, elements, (int64_t)(from + random_below(random, count - from)),
                    rare[random_below(random, COUNT_OF(rare))]);
    return elements;
}

static void check_ties(int trial, struct strided *sides, uint64_t count, uint64_t *random)
{
    static const unsigned figures[] = {ANYN_ARGMIN, ANYN_ARGMAX, ANYN_ARGMIN | ANYN_ARGMAX,
                                       ANYN_NONFINITE, ANYN_STATS};
    anyn_view a = view_in(&sides[0], test_place());
    anyn_view b = view_in(&sides[1], test_place());
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        anyn_options options = {.skip_nan = !one_in(random, 3)};
        anyn_result got;
        anyn_result want;
        assert_ok(anyn_reduce(sides[0].plain, count, a.dtype, figures[i], &want, &options));
        assert_ok(anyn_reduce_view(&a, figures[i], &got, &options));
        want.device = got.device;
        assert_result(&got, &want);
    }
    anyn_comparison how = {a.dtype, b.dtype, .axes = a.axes, .shape = a.shape};
    anyn_report got;
    anyn_report want;
    assert_ok(anyn_compare(sides[0].plain, sides[1].plain, count, &how, &want, NULL));
    assert_ok(anyn_compare_views(&a, &b, NULL, &got, NULL));
    assert_report(got, want, &how, trial, "views");
}

void the_first_of_many_ties_wins(void **state)
{
    static const anyn_dtype dtypes[] = {ANYN_U8, ANYN_BF16, ANYN_F32, ANYN_I64, ANYN_F64};
    static const uint64_t ties[] = {0, 2, 30, 1000, 100000, 10};
    uint64_t random = 5;
    traversal_limit_blocks(0);
    for (size_t trial = 0; trial < COUNT_OF(dtypes) * COUNT_OF(ties); trial++) {
        anyn_dtype dtype = dtypes[trial % COUNT_OF(dtypes)];
        struct shape shape = random_shape(on_gpu() ? 1500000 : 40000, &random);
        uint64_t from = one_in(&random, 2) ? 0 : random_below(&random, shape.count);
        uint64_t seed = random_bits(&random);
        struct strided sides[2];
        if (shape.count == 0)
            continue;
        for (int side = 0; side < 2; side++) {
            void *elements = plant(dtype, shape.count, ties[trial % COUNT_OF(ties)], from, &random);
            make_strided(&sides[side], dtype, &shape, elements, seed);
            free(elements);
        }
        set_apart(&sides[1], &shape, 0);
        check_ties((int)trial, sides, shape.count, &random);
        release_strided(&sides[0]);
        release_strided(&sides[1]);
    }
}

/* A best with no tie is not looked for again, so a tie must be noticed however near or far: in the
 * same word, share, block or launch. Few blocks make a thread meet both. */
void a_single_tie_is_noticed(void **state)
{
    enum { COUNT = (1 << 20) + 5000, FIRST = 4096, LARGEST = 8 };
    static const anyn_dtype dtypes[] = {ANYN_U8, ANYN_F16, ANYN_F32, ANYN_F64};
    char *data = allocate_in(IN_DEVICE, (size_t)COUNT * LARGEST);
    traversal_limit_blocks(0);
    for (size_t trial = 0; trial < 2 * COUNT_OF(dtypes); trial++) {
        anyn_dtype dtype = dtypes[trial / 2];
        int64_t size = layout_of(dtype)->bytes;
        uint64_t best = (uint64_t)0x40 << 8 * (size - 1);
        anyn_view reversed = {data + (COUNT - 1) * size, dtype, 1, &(uint64_t){COUNT},
                              &(int64_t){-size}};
        gpu_limit_grids(trial % 2 ? 1 : UINT_MAX);
        assert_ok(anyn_fill(data, &(uint64_t){0}, COUNT, dtype, NULL));
        assert_ok(anyn_copy(data + FIRST * size, &best, size));
        for (int64_t apart = 0; apart <= 1 << 20; apart += apart + (apart == 0)) {
            char *second = data + (FIRST + apart) * size;
            anyn_result got;
            assert_ok(anyn_copy(second, &best, size));
            assert_ok(anyn_reduce_view(&reversed, apart & 0x55555 ? ANYN_STATS : ANYN_ARGMAX, &got,
                                       NULL));
            assert_int_equal(got.argmax, COUNT - 1 - FIRST - apart);
            assert_ok(anyn_copy(second, apart ? &(uint64_t){0} : &best, size));
        }
    }
    gpu_limit_grids(UINT_MAX);
    assert_ok(anyn_free(data));
}
