/* Every plan of anyn/launch.h is legal on every architecture, and covers each index once. */
#include "launch/rule.h"
#include "random.h"
#include "testing.h"

enum { TRIALS = 4000 };

/* Spread over all magnitudes, and often just beside a power of two. */
static uint64_t any_count(uint64_t *seed)
{
    uint64_t power = (uint64_t)1 << random_below(seed, 64);
    uint64_t count =
        one_in(seed, 2) ? random_below(seed, power) : power - 1 + random_below(seed, 3);
    return min_u64(max_u64(count, 1), INT64_MAX);
}

static anyn_limits any_limits(uint64_t *seed, unsigned arch)
{
    struct target target;
    assert_ok(target_find(&target, arch, ANYN_CPU));
    if (one_in(seed, 2))
        target.limits.block = 1 + random_below(seed, 1024);
    return target.limits;
}

/* From NVIDIA's table, and not from the one under test. */
static void assert_legal(anyn_plan plan, unsigned arch)
{
    assert_null(plan.refusal);
    assert_in_range(plan.grid.x, 1, arch < 30 ? 65535 : 2147483647);
    assert_in_range(plan.grid.y, 1, 65535);
    assert_in_range(plan.grid.z, 1, 65535);
    assert_in_range(plan.block.z, 1, 64);
    assert_in_range((uint64_t)plan.block.x * plan.block.y * plan.block.z, 1, 1024);
}

/* Thread t takes t, t + stride and so on. So each index is taken once just if every thread stops at
 * its last one below n; the threads beside n's remainder are where a count could be off by one. */
static void assert_covers(uint64_t *seed, uint64_t blocks, uint64_t threads, uint64_t n)
{
    uint64_t stride = blocks * threads;
    uint64_t firsts[] = {0, stride - 1, (n - 1) % stride, n % stride, random_below(seed, stride)};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        uint128 end = firsts[i] + (uint128)anyn_steps_(firsts[i], stride, n) * stride;
        assert_true(end >= n && (end == firsts[i] || end - stride < n));
    }
    assert_true((blocks - 1) * threads < n); /* no block is idle */
}

static void plans_with_a_loop(void **state)
{
    uint64_t seed = 1;
    for (const struct architecture *known = architectures; known->arch != 0; known++) {
        for (int trial = 0; trial < TRIALS; trial++) {
            anyn_limits limits = any_limits(&seed, known->arch);
            uint64_t n = any_count(&seed);
            anyn_plan plan = trial % 2 ? anyn_plan_1d(&limits, n) : anyn_plan_reduction(&limits, n);
            assert_legal(plan, known->arch);
            assert_int_equal(plan.block.x, limits.block);
            assert_int_equal(plan.grid.y * plan.grid.z * plan.block.y * plan.block.z, 1);
            assert_covers(&seed, plan.grid.x, plan.block.x, n);
        }
    }
}

static void no_thread_of_a_cached_reduction_is_short_of_a_round(void **state)
{
    struct target target;
    assert_ok(target_find(&target, 90, ANYN_CPU));
    for (uint64_t n = 140000; n < 19000000; n += n / 97) {
        anyn_plan plan = anyn_plan_reduction(&target.limits, n);
        assert_int_equal(n / ((uint64_t)plan.grid.x * plan.block.x) % ANYN_UNROLLED_, 0);
    }
}

static void plans_without_a_loop(void **state)
{
    uint64_t seed = 2;
    for (const struct architecture *known = architectures; known->arch != 0; known++) {
        for (int trial = 0; trial < TRIALS; trial++) {
            anyn_limits limits = any_limits(&seed, known->arch);
            uint64_t most = (known->arch < 30 ? 65535ULL : 2147483647ULL) * limits.block;
            uint64_t n = trial < 100 ? most + trial % 2 : any_count(&seed);
            anyn_plan plan = anyn_plan_no_loop(&limits, n);
            if (n <= most) {
                assert_legal(plan, known->arch);
                assert_in_range((uint64_t)plan.grid.x * plan.block.x, n, n + limits.block - 1);
            } else {
                assert_true(plan.refusal && plan.grid.x == 0 && !plan.empty);
            }
        }
    }
}

static void plans_in_three_dimensions(void **state)
{
    uint64_t seed = 3;
    for (const struct architecture *known = architectures; known->arch != 0; known++) {
        for (int trial = 0; trial < TRIALS; trial++) {
            anyn_limits limits = any_limits(&seed, known->arch);
            uint64_t extents[3];
            for (int axis = 0; axis < 3; axis++)
                extents[axis] = one_in(&seed, 3) ? 1 + random_below(&seed, 4) : any_count(&seed);
            anyn_plan plan = anyn_plan_3d(&limits, extents[0], extents[1], extents[2]);
            assert_legal(plan, known->arch);
            assert_true(plan.block.x * plan.block.y * plan.block.z <= limits.block);
            assert_covers(&seed, plan.grid.x, plan.block.x, extents[0]);
            assert_covers(&seed, plan.grid.y, plan.block.y, extents[1]);
            assert_covers(&seed, plan.grid.z, plan.block.z, extents[2]);
        }
    }
}

static anyn_dim3 unflatten(unsigned index, anyn_dim3 size)
{
    return (anyn_dim3){index % size.x, index / size.x % size.y, index / size.x / size.y};
}

static unsigned size_of_dim3(anyn_dim3 size)
{
    return size.x * size.y * size.z;
}

/* One thread of a kernel, with CUDA's variables, so that the loops themselves can run here. */
static void visit(unsigned *visits, anyn_plan plan, unsigned thread, uint64_t width,
                  uint64_t height, uint64_t depth)
{
    /* NOLINTBEGIN(readability-identifier-naming) */
    anyn_dim3 gridDim = plan.grid;
    anyn_dim3 blockDim = plan.block;
    anyn_dim3 blockIdx = unflatten(thread / size_of_dim3(blockDim), gridDim);
    anyn_dim3 threadIdx = unflatten(thread % size_of_dim3(blockDim), blockDim);
    /* NOLINTEND(readability-identifier-naming) */
    ANYN_FOR_Z(z, depth)
        ANYN_FOR_Y(y, height)
            ANYN_FOR(x, width)
                visits[(z * height + y) * width + x]++;
}

/* On a toy GPU, whose limits small extents exceed. */
static void the_loops_visit_each_index_once(void **state)
{
    const anyn_limits toy = {.block = 64,
                             .max_threads = 64,
                             .max_block = {64, 64, 4},
                             .max_grid = {5, 3, 2},
                             .multiprocessors = 2,
                             .resident = {4, 2}};
    uint64_t seed = 4;
    for (int trial = 0; trial < 600; trial++) {
        bool flat = trial % 2;
        uint64_t width = 1 + random_below(&seed, flat ? 20000 : 1 << trial % 10);
        uint64_t height = flat ? 1 : 1 + random_below(&seed, 30);
        uint64_t depth = flat ? 1 : 1 + random_below(&seed, 12);
        anyn_plan plan =
            flat ? anyn_plan_1d(&toy, width) : anyn_plan_3d(&toy, width, height, depth);
        unsigned *visits = test_calloc(width * height * depth, sizeof *visits);
        for (unsigned thread = 0; thread < size_of_dim3(plan.grid) * size_of_dim3(plan.block);
             thread++)
            visit(visits, plan, thread, width, height, depth);
        for (uint64_t i = 0; i < width * height * depth; i++)
            assert_int_equal(visits[i], 1);
        test_free(visits);
    }
}

static void nothing_is_launched_for_no_elements_or_bad_input(void **state)
{
    struct target target;
    assert_ok(target_find(&target, 90, ANYN_CPU));
    const anyn_limits *good = &target.limits;
    anyn_limits no_block = *good;
    no_block.block = 0;
    const anyn_limits unknown = {.error = "no driver"};
    const anyn_plan empty[] = {anyn_plan_1d(good, 0), anyn_plan_reduction(good, 0),
                               anyn_plan_no_loop(good, 0), anyn_plan_2d(good, 5, 0),
                               anyn_plan_3d(good, 5, 5, 0)};
    const anyn_plan refused[] = {anyn_plan_1d(good, -1), anyn_plan_2d(good, 5, -1),
                                 anyn_plan_reduction(&no_block, 5), anyn_plan_2d(&no_block, 5, 5),
                                 anyn_plan_no_loop(&unknown, 0)};
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        assert_true(empty[i].grid.x == 0 && empty[i].empty && !empty[i].refusal);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_true(refused[i].grid.x == 0 && !refused[i].empty && refused[i].refusal);
    assert_string_equal(anyn_plan_1d(&unknown, 5).refusal, "no driver");
}

static void the_block_suits_the_kernel(void **state)
{
    anyn_limits limits = {.max_threads = 1024, .multiprocessors = 10};
    memset(limits.resident, 1, sizeof limits.resident); /* shared memory for one block only */
    assert_int_equal(anyn_choose_block_(&limits), 1024);
    limits.max_threads = 96;
    assert_int_equal(anyn_choose_block_(&limits), 96);
    for (const struct architecture *known = architectures; known->arch != 0; known++) {
        struct target target;
        assert_ok(target_find(&target, known->arch, ANYN_CPU));
        assert_int_equal(anyn_wave_(&target.limits, target.limits.block) * target.limits.block,
                         known->threads * known->multiprocessors);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_with_a_loop),
        cmocka_unit_test(no_thread_of_a_cached_reduction_is_short_of_a_round),
        cmocka_unit_test(plans_without_a_loop),
        cmocka_unit_test(plans_in_three_dimensions),
        cmocka_unit_test(the_loops_visit_each_index_once),
        cmocka_unit_test(nothing_is_launched_for_no_elements_or_bad_input),
        cmocka_unit_test(the_block_suits_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
