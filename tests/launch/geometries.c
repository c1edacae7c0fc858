/* What a sweep would time, which needs no GPU to know. */
#include "launch/rule.h"
#include "launch/sweep.h"
#include "random.h"
#include "testing.h"

static void each_does_the_job_and_is_listed_once(void **state)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        anyn_launch launch = {.grid_stride = trial % 2, .arch = trial % 4 < 2 ? 20 : 90};
        launch.count =
            1 + random_below(&seed, 1ULL << random_below(&seed, launch.grid_stride ? 63 : 24));
        struct target target;
        anyn_ranking ranking = {0};
        unsigned planned = 0;
        assert_ok(target_find(&target, launch.arch, ANYN_CPU));
        assert_ok(sweep_list(&ranking, &launch, &target.limits));
        assert_in_range(ranking.count, 3, COUNT_OF(ranking.timings));
        for (unsigned i = 0; i < ranking.count; i++) {
            anyn_timing entry = ranking.timings[i];
            anyn_launch listed = {.count = launch.count,
                                  .grid = {entry.blocks, 1, 1},
                                  .block = {entry.threads, 1, 1},
                                  .grid_stride = launch.grid_stride,
                                  .arch = launch.arch};
            anyn_verdict verdict;
            assert_ok(anyn_launch_check(&listed, &verdict, NULL));
            assert_true(verdict.ok && !entry.given);
            planned += entry.planned;
            for (unsigned j = 0; j < i; j++)
                assert_false(ranking.timings[j].blocks == entry.blocks &&
                             ranking.timings[j].threads == entry.threads);
        }
        assert_int_equal(planned, 1);
    }
}

static void none_overflows_a_narrow_index(void **state)
{
    enum { SPARE = 1 << 20 };
    anyn_launch launch = {.count = INT32_MAX - (SPARE - 1), .grid_stride = true, .index_bits = 32};
    struct target target;
    anyn_ranking ranking = {0};
    assert_ok(target_find(&target, 90, ANYN_CPU));
    assert_ok(sweep_list(&ranking, &launch, &target.limits));
    assert_true(ranking.count > 20 && ranking.timings[0].planned);
    for (unsigned i = 0; i < ranking.count; i++)
        assert_in_range((uint64_t)ranking.timings[i].blocks * ranking.timings[i].threads, 1, SPARE);
}

static void a_block_without_a_grid_is_kept(void **state)
{
    anyn_launch launch = {.count = 100000000, .block = {96, 1, 1}, .grid_stride = true};
    struct target target;
    anyn_ranking ranking = {0};
    assert_ok(target_find(&target, 90, ANYN_CPU));
    assert_ok(sweep_list(&ranking, &launch, &target.limits));
    assert_true(ranking.count > 5 && ranking.timings[0].planned);
    for (unsigned i = 0; i < ranking.count; i++)
        assert_int_equal(ranking.timings[i].threads, 96);
}

static void a_job_that_cannot_be_timed_fairly_is_refused(void **state)
{
    const anyn_launch refused[] = {
        {.count = 50000, .grid = {48, 1, 1}, .block = {1024, 1, 1}},
        {.count = 50000, .grid = {7, 7, 1}, .block = {1024, 1, 1}},
        {.count = INT64_MAX},
        {.count = 50000, .block = {16, 16, 1}},
        {.count = 50000, .block = {2048, 1, 1}},
        {.count = 50000, .block = {256}},
        {.count = UINT32_MAX, .grid_stride = true, .index_bits = 32},
    };
    struct target target;
    assert_ok(target_find(&target, 90, ANYN_CPU));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_status(sweep_list(&(anyn_ranking){0}, &refused[i], &target.limits), ANYN_INVALID);
    assert_status(sweep_list(&(anyn_ranking){0}, &(anyn_launch){0}, &target.limits), ANYN_EMPTY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_does_the_job_and_is_listed_once),
        cmocka_unit_test(none_overflows_a_narrow_index),
        cmocka_unit_test(a_block_without_a_grid_is_kept),
        cmocka_unit_test(a_job_that_cannot_be_timed_fairly_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
