/* The sweep, on a kernel whose time in each geometry is known beforehand. */
#include "runtime_testing.cuh"

enum { FAST_MICROSECONDS = 20, SLOW_MICROSECONDS = 100, FAST_THREADS = 100, MOST_THREADS = 256 };

static __device__ uint64_t nanoseconds(void)
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void __launch_bounds__(MOST_THREADS) dawdle(void)
{
    uint64_t end =
        nanoseconds() + 1000 * (blockDim.x == FAST_THREADS ? FAST_MICROSECONDS : SLOW_MICROSECONDS);
    while (blockIdx.x == 0 && nanoseconds() < end)
        continue;
}

static int launch_dawdle(unsigned blocks, unsigned threads, void *stream, void *wanted_stream)
{
    assert_ptr_equal(stream, wanted_stream);
    dawdle<<<blocks, threads, 0, (cudaStream_t)stream>>>();
    return cudaGetLastError();
}

static int refuse(unsigned blocks, unsigned threads, void *stream, void *context)
{
    return 1;
}

static void the_ranking_is_by_the_gpus_time(void **state)
{
    const anyn_launch launch = {10000, {3, 1, 1}, {FAST_THREADS, 1, 1}, true};
    anyn_options options = {0};
    anyn_ranking ranking;
    assert_cuda(cudaStreamCreateWithFlags((cudaStream_t *)&options.stream, cudaStreamNonBlocking));
    assert_int_equal(anyn_launch_sweep(&launch, launch_dawdle, options.stream, &ranking, &options),
                     ANYN_OK);
    assert_cuda(cudaStreamDestroy((cudaStream_t)options.stream));

    assert_true(ranking.count > 20 && ranking.timings[0].given && ranking.timings[0].blocks == 3);
    assert_in_range(1e6 * ranking.timings[0].seconds, FAST_MICROSECONDS - 2, 2 * FAST_MICROSECONDS);
    for (unsigned i = 1; i < ranking.count; i++) {
        assert_true(ranking.timings[i].seconds >= ranking.timings[i - 1].seconds);
        assert_in_range(1e6 * ranking.timings[i].seconds, SLOW_MICROSECONDS - 2,
                        2 * SLOW_MICROSECONDS);
        assert_in_range(ranking.timings[i].threads, 32, MOST_THREADS);
    }
}

static void a_launcher_that_never_works_is_an_error(void **state)
{
    const anyn_launch launch = {10000};
    anyn_ranking ranking = {7};
    assert_int_equal(anyn_launch_sweep(&launch, refuse, NULL, &ranking, NULL), ANYN_GPU_FAILED);
    assert_int_equal(ranking.count, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ranking_is_by_the_gpus_time),
        cmocka_unit_test(a_launcher_that_never_works_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
