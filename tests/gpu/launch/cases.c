/* anyn/launch.h on a GPU. It is linked once with each of CUDA's APIs, and never with libanyn. */
#include "api.h"
#include "testing.h"

#include <string.h>

enum { SPARE = 4096 }; /* counters past the end, which must stay zero */

/* With a phrase, the launch must fail in those words and touch nothing. */
static void run(struct api_launch launch, const char *phrase)
{
    uint64_t count = launch.width * launch.height * launch.depth;
    unsigned *visits = test_calloc(count + SPARE, sizeof *visits);
    const char *failure = api_run(&launch, visits, (count + SPARE) * sizeof *visits);
    if (phrase ? !failure || !strstr(failure, phrase) : failure != NULL)
        fail_msg("the check said: %s", failure ? failure : "nothing");
    for (uint64_t i = 0; i < count + SPARE; i++)
        assert_int_equal(visits[i], i < count && !phrase);
    test_free(visits);
}

static void one_dimension(void **state)
{
    const uint64_t counts[] = {0, 1, 33, 1025, 50000, 200001, 3628800, (1 << 24) + 1};
    anyn_plan (*const planners[])(const anyn_limits *, uint64_t) = {
        anyn_plan_1d, anyn_plan_reduction, anyn_plan_no_loop};
    for (enum kernel kernel = VISIT; kernel <= VISIT_IN_SMALL_BLOCKS; kernel++) {
        anyn_limits limits = api_limits(kernel, 0);
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            for (size_t j = 0; j < COUNT_OF(planners); j++)
                run((struct api_launch){kernel, planners[j](&limits, counts[i]), 0, counts[i], 1,
                                        1},
                    NULL);
    }
}

/* The tall and the deep one need more than 65,535 blocks along y or z. */
static void three_dimensions(void **state)
{
    const uint64_t shapes[][3] = {
        {1920, 1080, 1}, {33, 17, 9}, {32, 600000, 1}, {1, 1, 5000000}, {5, 0, 5}};
    anyn_limits limits = api_limits(VISIT, 0);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const uint64_t *size = shapes[i];
        run((struct api_launch){VISIT, anyn_plan_3d(&limits, size[0], size[1], size[2]), 0, size[0],
                                size[1], size[2]},
            NULL);
    }
}

static void limits_follow_the_kernel(void **state)
{
    enum { SHARED_BYTES = 48 << 10 };
    anyn_limits plain = api_limits(VISIT, 0);
    anyn_limits greedy = api_limits(VISIT, SHARED_BYTES);
    assert_null(plain.error);
    assert_int_equal(api_limits(VISIT_IN_SMALL_BLOCKS, 0).max_threads, 96);
    assert_true(greedy.resident[0] < plain.resident[0]);
    run((struct api_launch){VISIT, anyn_plan_1d(&greedy, 5000000), SHARED_BYTES, 5000000, 1, 1},
        NULL);
}

static void failures_become_sentences(void **state)
{
    anyn_limits limits = api_limits(VISIT, 0);
    const struct {
        enum kernel kernel;
        anyn_plan plan;
        size_t shared_bytes;
        const char *phrase;
    } cases[] = {
        {VISIT,
         {.grid = {1, 1, 1}, .block = {2048, 1, 1}},
         0,
         "2,048 threads a block along x, and the limit is 1,024."},
        {VISIT,
         {.grid = {1, 1, 1}, .block = {64, 32, 1}},
         0,
         "2,048 threads a block, and the limit is"},
        {VISIT,
         {.grid = {1, 1, 1}, .block = {1, 1, 65}},
         0,
         "65 threads a block along z, and the limit is 64."},
        {VISIT,
         {.grid = {1, 65536, 1}, .block = {32, 1, 1}},
         0,
         "65,536 blocks along y, and the limit is 65,535."},
        {VISIT, {.grid = {0, 1, 1}, .block = {32, 1, 1}}, 0, "0 blocks along x"},
        {VISIT_IN_SMALL_BLOCKS,
         {.grid = {1, 1, 1}, .block = {128, 1, 1}},
         0,
         "the limit is 96 for this kernel"},
        {VISIT, anyn_plan_1d(&limits, 100), 1 << 20, "shared memory"},
        {VISIT, anyn_plan_1d(&limits, -1), 0, "negative"},
        {VISIT, anyn_plan_no_loop(&limits, 1ULL << 50), 0, "a loop such as"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        run((struct api_launch){cases[i].kernel, cases[i].plan, cases[i].shared_bytes, 100, 1, 1},
            cases[i].phrase);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dimension),
        cmocka_unit_test(three_dimensions),
        cmocka_unit_test(limits_follow_the_kernel),
        cmocka_unit_test(failures_become_sentences),
    };
    api_start(argv + 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
