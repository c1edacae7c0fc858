/* The checker's findings against kernels that are played out thread by thread. */
#include "findings.h"
#include "launch/findings.h"
#include "launch/rule.h"
#include "random.h"
#include "testing.h"

enum { LARGEST_COUNT = 3000 };

static const anyn_limits toy = {.block = 32,
                                .max_threads = 64,
                                .max_block = {64, 8, 2},
                                .max_grid = {20, 3, 3},
                                .multiprocessors = 2,
                                .resident = {4, 2}};

struct outcome {
    bool empty, block_too_large, grid_too_large, missed, past_the_end;
};

static struct outcome play(const anyn_launch *launch)
{
    struct outcome outcome = {0};
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        outcome.block_too_large |= launch->block[axis] > toy.max_block[axis];
        outcome.grid_too_large |= launch->grid[axis] > toy.max_grid[axis];
        threads *= launch->grid[axis] * launch->block[axis];
    }
    outcome.block_too_large |=
        launch->block[0] * launch->block[1] * launch->block[2] > toy.max_threads;
    outcome.empty = threads == 0;

    bool touched[LARGEST_COUNT] = {0};
    for (uint64_t thread = 0; thread < threads; thread++) {
        outcome.past_the_end |= !launch->grid_stride && thread >= launch->count;
        for (uint64_t i = thread; i < launch->count && (i == thread || launch->grid_stride);
             i += threads)
            touched[i] = true;
    }
    outcome.missed = !outcome.empty && memchr(touched, false, launch->count);
    return outcome;
}

static bool works(struct outcome outcome)
{
    return !outcome.empty && !outcome.block_too_large && !outcome.grid_too_large && !outcome.missed;
}

static uint64_t read_number(const char *text)
{
    uint64_t number = 0;
    for (; strchr("0123456789,", *text) && *text; text++)
        number = *text == ',' ? number : 10 * number + (*text - '0');
    return number;
}

/* Does as "Use 49 blocks of 256 and a grid-stride loop" says. */
static anyn_launch follow(anyn_launch launch, const char *advice)
{
    const char *block = strstr(advice, " of ");
    launch.grid[0] = read_number(advice + strlen("Use "));
    launch.grid[1] = launch.grid[2] = 1;
    if (block) {
        launch.block[0] = read_number(block + strlen(" of "));
        launch.block[1] = launch.block[2] = 1;
    }
    launch.grid_stride |= strstr(advice, "loop") != NULL;
    return launch;
}

static anyn_launch any_launch(uint64_t *seed)
{
    anyn_launch launch = {.grid_stride = one_in(seed, 3), .reduces = one_in(seed, 2)};
    for (int axis = 0; axis < 3; axis++) {
        bool used = axis == 0 || one_in(seed, 3);
        launch.grid[axis] = used ? random_below(seed, toy.max_grid[axis] + 3) : 1;
        launch.block[axis] = used ? random_below(seed, toy.max_block[axis] + 3) : 1;
    }
    uint64_t near_the_threads = launched_threads(&launch) + random_below(seed, 3) - 1;
    launch.count = (one_in(seed, 2) ? near_the_threads : random_bits(seed)) % LARGEST_COUNT;
    return launch;
}

static void findings_match_what_happens_and_their_advice_works(void **state)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 30000; trial++) {
        anyn_launch launch = any_launch(&seed);
        struct outcome outcome = play(&launch);
        anyn_verdict verdict = {.ok = true};
        find_faults(&verdict, &launch, &toy);
        assert_int_equal(verdict.ok, works(outcome));
        assert_int_equal(has_finding(&verdict, "grid_empty"), outcome.empty);
        assert_int_equal(has_finding(&verdict, "block_too_large"), outcome.block_too_large);
        assert_int_equal(has_finding(&verdict, "grid_too_large"), outcome.grid_too_large);
        assert_int_equal(has_finding(&verdict, "not_covered"), outcome.missed);
        assert_int_equal(has_finding(&verdict, "needs_bounds_check"), outcome.past_the_end);
        for (unsigned i = 0; i < verdict.count && launch.count != 0; i++) {
            const char *advice = strstr(verdict.findings[i].message, "Use ");
            assert_true(advice || !verdict.findings[i].is_error);
            anyn_launch advised = advice ? follow(launch, advice) : launch;
            assert_true(!advice || works(play(&advised)));
        }
    }
}

/* Whether a thread's index overflows, followed from shortly before the end of its loop. */
static bool overflows(uint64_t thread, uint64_t stride, uint64_t n, uint64_t most)
{
    uint64_t i = thread + (n / stride - 3) * stride;
    while (i < n && i <= most)
        i += stride;
    return i > most;
}

static void the_last_step_of_a_loop_counts(void **state)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 5000; trial++) {
        unsigned bits = 32 * (trial % 3);
        uint64_t most = bits == 64 ? INT64_MAX : INT32_MAX;
        anyn_launch launch = {.grid = {1 + random_below(&seed, 5), 1, 1},
                              .block = {1 + random_below(&seed, 8), 1, 1},
                              .grid_stride = true,
                              .index_bits = bits,
                              .arch = 90};
        uint64_t stride = launched_threads(&launch);
        launch.count = most - random_below(&seed, 2 * stride);
        bool overflow = false;
        for (uint64_t thread = 0; thread < stride; thread++)
            overflow |= overflows(thread, stride, launch.count, most);
        anyn_verdict verdict;
        assert_ok(anyn_launch_check(&launch, &verdict, NULL));
        assert_int_equal(has_finding(&verdict, "index_overflow"), overflow && bits != 0);
        assert_int_equal(has_finding(&verdict, "index_32_bits"), overflow && bits == 0);
    }
}

static void products_past_64_bits_do_not_wrap(void **state)
{
    const uint64_t huge = (uint64_t)1 << 32;
    anyn_launch launch = {.count = 5,
                          .grid = {huge, huge, 1},
                          .block = {huge, huge, 1},
                          .index_bits = 64,
                          .arch = 90};
    anyn_verdict verdict;
    assert_ok(anyn_launch_check(&launch, &verdict, NULL));
    assert_true(has_finding(&verdict, "block_too_large") &&
                has_finding(&verdict, "grid_too_large") && has_finding(&verdict, "index_overflow"));
    assert_false(has_finding(&verdict, "grid_empty") || has_finding(&verdict, "not_covered"));
}

static void the_checker_approves_of_the_planner(void **state)
{
    uint64_t seed = 3;
    for (const struct architecture *known = architectures; known->arch != 0; known++) {
        for (int trial = 0; trial < 300; trial++) {
            anyn_launch launch = {.count = (uint64_t)INT64_MAX >> random_below(&seed, 64),
                                  .grid_stride = one_in(&seed, 2),
                                  .reduces = one_in(&seed, 2),
                                  .arch = known->arch};
            anyn_verdict verdict;
            assert_ok(anyn_launch_plan(&launch, &verdict, NULL));
            assert_true(verdict.ok);
            assert_false(has_finding(&verdict, "low_occupancy") ||
                         has_finding(&verdict, "partial_warp"));
        }
    }
}

static void plans_fit_the_index_wherever_a_block_does(void **state)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 2000; trial++) {
        uint64_t spare = 1 + random_below(&seed, 1ULL << random_below(&seed, 31));
        anyn_launch launch = {.count = (1ULL << (trial % 2 ? 63 : 31)) - spare,
                              .grid_stride = true,
                              .reduces = one_in(&seed, 2),
                              .index_bits = trial % 2 ? 64 : 32,
                              .arch = 90};
        anyn_verdict verdict;
        assert_ok(anyn_launch_plan(&launch, &verdict, NULL));
        assert_int_equal(verdict.ok, spare >= launch.block[0]);
        assert_int_equal(verdict.ok, launched_threads(&launch) <= spare);
    }
}

static void bad_arguments_are_refused(void **state)
{
    anyn_verdict verdict;
    assert_status(anyn_launch_check(NULL, &verdict, NULL), ANYN_INVALID);
    assert_status(anyn_launch_plan(&(anyn_launch){0}, NULL, NULL), ANYN_INVALID);
    assert_status(anyn_launch_plan(&(anyn_launch){.count = -1}, &verdict, NULL), ANYN_INVALID);
    assert_status(anyn_launch_plan(&(anyn_launch){.index_bits = 16}, &verdict, NULL), ANYN_INVALID);
    assert_status(anyn_launch_plan(&(anyn_launch){.arch = 13}, &verdict, NULL), ANYN_INVALID);
    assert_status(
        anyn_launch_plan(&(anyn_launch){0}, &verdict, &(anyn_options){.device = ANYN_GPU(99)}),
        ANYN_NO_GPU);
    assert_status(anyn_launch_sweep(&(anyn_launch){0}, NULL, NULL, &(anyn_ranking){0}, NULL),
                  ANYN_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_match_what_happens_and_their_advice_works),
        cmocka_unit_test(the_last_step_of_a_loop_counts),
        cmocka_unit_test(products_past_64_bits_do_not_wrap),
        cmocka_unit_test(the_checker_approves_of_the_planner),
        cmocka_unit_test(plans_fit_the_index_wherever_a_block_does),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
