/* A warm call allocates nothing. Each allocation is a step, the C library's own included, such as
 * those for a new thread. */
#include "layout.h"
#include "places.h"
#include "samples.h"
#include "tests/failures/injection.h"

#include <stdlib.h>

static void warming_up_is_seen_to_allocate(void **state)
{
    long before = steps_taken();
    assert_ok(anyn_warm_up(ANYN_CPU));
    assert_int_not_equal(steps_taken(), before);
}

static void warm_calls_do_not(void **state)
{
    static char data[2 << 20];
    anyn_result result;
    anyn_partial partial;
    anyn_report report;
    assert_ok(anyn_reduce(data, 1, ANYN_U8, ANYN_MAX, &result, NULL));
    long before = steps_taken();
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        uint64_t count = sizeof data / layout_of(dtype)->bytes;
        fill_sample(data, &(struct sample){dtype, UNIFORM_BITS, count, 0, 1});
        assert_ok(anyn_reduce(data, count, dtype, ANYN_STATS, &result, NULL));
        assert_ok(anyn_partial_start(&partial, dtype, ANYN_STATS, NULL));
        assert_ok(anyn_partial_add(&partial, data, 100, 0, NULL));
        assert_ok(anyn_partial_finish(&partial, &result));
        anyn_comparison how = {.a_dtype = dtype, .b_dtype = dtype};
        assert_ok(anyn_compare(data, data + sizeof data / 2, count / 2, &how, &report, NULL));
    }
    assert_int_equal(steps_taken(), before);
}

static void nor_do_warm_calls_on_a_gpu(void **state)
{
    enum { COUNT = 3 << 20 };
    static const float host[COUNT];
    float *x = allocate_in(IN_DEVICE, sizeof host);
    anyn_options options = {.device = ANYN_GPU(0)};
    anyn_result result;
    anyn_comparison how = {.a_dtype = ANYN_F32, .b_dtype = ANYN_F32};
    anyn_report report;
    long before = 0;
    for (int round = 0; round < 200; round++) {
        before = round == 100 ? steps_taken() : before;
        assert_ok(anyn_iota(x, round, COUNT, ANYN_F32, NULL));
        assert_ok(anyn_reduce(x, COUNT, ANYN_F32, ANYN_MAX, &result, NULL));
        assert_ok(anyn_reduce(x, COUNT, ANYN_F32, ANYN_STATS, &result, NULL));
        assert_ok(anyn_reduce(host, COUNT, ANYN_F32, ANYN_STATS, &result, &options));
        assert_ok(anyn_compare(x, host, COUNT, &how, &report, NULL));
    }
    /* The driver grows a table of its own now and then, but far less often than once a round. */
    assert_in_range(steps_taken() - before, 0, 20);
    assert_ok(anyn_free(x));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(warming_up_is_seen_to_allocate),
                                       cmocka_unit_test(warm_calls_do_not),
                                       ON_GPU(nor_do_warm_calls_on_a_gpu)};
    setenv("ANYN_THREADS", "4", true);
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
