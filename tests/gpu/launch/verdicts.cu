/* The checker's verdicts against what the card really does. */
#include "runtime_testing.cuh"
#include "tests/support/findings.h"

#include <anyn/block.h>
#include <anyn/launch.h>

struct evidence {
    unsigned long long touched;
    bool ran, past_the_end, went_negative;
};

/* A beginner's kernel, which reports where it would have gone. Its index wraps as an int does. */
__global__ void witness(struct evidence *evidence, int64_t n, bool loops, bool narrow)
{
    uint64_t block = ((uint64_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    uint64_t threads = blockDim.x * blockDim.y * blockDim.z;
    uint64_t stride = threads * gridDim.x * gridDim.y * gridDim.z;
    uint64_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned long long touched = 0;
    for (uint64_t wide = block * threads + thread;; wide += stride) {
        int64_t i = narrow ? (int32_t)wide : (int64_t)wide;
        if (i < 0)
            evidence->went_negative = true;
        if (i >= n && !loops)
            evidence->past_the_end = true;
        touched += i >= 0 && i < n;
        if (i < 0 || i >= n || !loops)
            break;
    }
    touched = anyn_block_sum(touched);
    if (thread == 0) {
        evidence->ran = true;
        atomicAdd(&evidence->touched, touched);
    }
}

static struct evidence observe(const anyn_launch *launch)
{
    struct evidence *on_gpu, evidence;
    assert_cuda(cudaMalloc(&on_gpu, sizeof evidence));
    assert_cuda(cudaMemset(on_gpu, 0, sizeof evidence));
    anyn_plan plan = {dim3(launch->grid[0], launch->grid[1], launch->grid[2]),
                      dim3(launch->block[0], launch->block[1], launch->block[2])};
    witness<<<plan.grid, plan.block>>>(on_gpu, launch->count, launch->grid_stride,
                                       launch->index_bits == 32);
    bool failed = anyn_launch_failure(witness, plan) != NULL;
    assert_cuda(cudaMemcpy(&evidence, on_gpu, sizeof evidence, cudaMemcpyDeviceToHost));
    assert_cuda(cudaFree(on_gpu));
    assert_int_equal(failed, !evidence.ran);
    return evidence;
}

/* The card's own limits and its architecture's row in the table must both be right. */
static void judge(anyn_launch launch)
{
    struct evidence seen = observe(&launch);
    anyn_gpu_info gpu;
    assert_int_equal(anyn_gpu_describe(ANYN_GPU(0), &gpu), ANYN_OK);
    for (int from_table = 0; from_table < 2; from_table++) {
        anyn_verdict verdict;
        launch.arch = from_table ? 10 * gpu.major + gpu.minor : 0;
        assert_int_equal(anyn_launch_check(&launch, &verdict, NULL), ANYN_OK);
        assert_int_equal(verdict.ok,
                         seen.ran && seen.touched == launch.count && !seen.went_negative);
        assert_int_equal(!seen.ran, has_finding(&verdict, "grid_empty") ||
                                        has_finding(&verdict, "block_too_large") ||
                                        has_finding(&verdict, "grid_too_large"));
        if (seen.ran)
            assert_int_equal(has_finding(&verdict, "index_overflow"), seen.went_negative);
        if (seen.ran && !seen.went_negative) {
            assert_int_equal(has_finding(&verdict, "not_covered"), seen.touched < launch.count);
            assert_int_equal(has_finding(&verdict, "needs_bounds_check"), seen.past_the_end);
        }
    }
}

static void each_side_of_every_limit(void **state)
{
    const uint64_t int_end = 1ULL << 31;
    const anyn_launch launches[] = {
        {50000, {48, 1, 1}, {1024, 1, 1}},
        {50000, {49, 1, 1}, {1024, 1, 1}},
        {70000, {70000, 1, 1}, {1, 1, 1}},
        {1 << 26, {32768, 1, 1}, {2048, 1, 1}},
        {0, {0, 1, 1}, {256, 1, 1}},
        {5, {int_end - 1, 1, 1}, {0, 1, 1}},
        {5, {int_end, 1, 1}, {1, 1, 1}},
        {int_end - 1, {int_end - 1, 1, 1}, {1, 1, 1}},
        {int_end, {1 << 21, 1, 1}, {1024, 1, 1}, false, false, 32},
        {int_end, {(1 << 21) + 1, 1, 1}, {1024, 1, 1}, false, false, 32},
        {int_end - (1 << 20), {4096, 1, 1}, {256, 1, 1}, true, false, 32},
        {int_end - (1 << 20) + 1, {4096, 1, 1}, {256, 1, 1}, true, false, 32},
        {2 * int_end + 5, {4096, 1, 1}, {256, 1, 1}, true, false, 64},
    };
    for (size_t i = 0; i < COUNT_OF(launches); i++)
        judge(launches[i]);
}

static void random_launches_near_the_limits(void **state)
{
    const uint64_t grids[] = {0, 1, 1, 2, 7, 65535, 65536};
    const uint64_t blocks[] = {0, 1, 2, 16, 33, 64, 65, 1024, 1025};
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        anyn_launch launch = {0, {1, 1, 1}, {1, 1, 1}, one_in(&seed, 3)};
        launch.grid[random_below(&seed, 3)] = grids[random_below(&seed, COUNT_OF(grids))];
        for (int axes = 1 + trial % 2; axes != 0; axes--)
            launch.block[random_below(&seed, 3)] = blocks[random_below(&seed, COUNT_OF(blocks))];
        launch.count = launch.grid[0] * launch.grid[1] * launch.grid[2] * launch.block[0] *
                       launch.block[1] * launch.block[2];
        launch.count += random_below(&seed, 3) - (launch.count != 0);
        judge(launch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_side_of_every_limit),
        cmocka_unit_test(random_launches_near_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
