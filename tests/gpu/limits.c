/* The GPU at its limits: past 2^32 elements, with its memory full, and after a kernel has failed.
 */
#include "runtime_support.h"

#include <math.h>
#include <sys/mman.h>

static const uint64_t past = 1ULL << 32;
static const uint64_t count = past + 1000003;

static void *allocate_large(size_t bytes)
{
    need_device_bytes(bytes);
    void *memory;
    assert_cuda(cudaMalloc(&memory, bytes));
    return memory;
}

/* Blocking and asynchronous calls must agree. */
static anyn_result reduce_both_ways(const void *data, uint64_t n, anyn_dtype dtype,
                                    unsigned figures)
{
    anyn_options options = {.skip_nan = 1};
    anyn_result result;
    anyn_result *queued;
    anyn_workspace *workspace;
    assert_cuda(cudaMallocHost((void **)&queued, sizeof *queued));
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    assert_ok(anyn_reduce_async(data, n, dtype, figures, queued, workspace, &options));
    assert_ok(anyn_reduce(data, n, dtype, figures, &result, &options));
    assert_cuda(cudaDeviceSynchronize());
    assert_result(queued, &result);
    assert_ok(anyn_workspace_destroy(workspace));
    assert_cuda(cudaFreeHost(queued));
    return result;
}

static void bytes_past_two_to_the_32(void **state)
{
    uint8_t *x = allocate_large(count);
    assert_ok(anyn_fill(x, &(uint8_t){200}, count, ANYN_U8, NULL));
    assert_ok(anyn_iota(x + past + 5, 199, 3, ANYN_U8, NULL));
    anyn_result stats = reduce_both_ways(x, count, ANYN_U8, ANYN_STATS);
    assert_int_equal(stats.argmin, past + 5);
    assert_int_equal(stats.sum_integer.low, 200 * count);
    assert_true(stats.variance == 2.0 / (double)count);
    assert_int_equal(reduce_both_ways(x + 1, count - 1, ANYN_U8, ANYN_ARGMAX).argmax, past + 6);
    assert_cuda(cudaFree(x));
}

static void axpy_past_two_to_the_32(void **state)
{
    float *x = allocate_large((2 * count + 1) * sizeof *x);
    float *y = x + count + 1;
    const float a = 1 + 0x1p-12F;
    assert_ok(anyn_fill(x, &a, count, ANYN_F32, NULL));
    assert_ok(anyn_fill(y, &(float){-(1 + 0x1p-11F)}, count, ANYN_F32, NULL));
    assert_ok(anyn_fill(x + past + 9, &(float){NAN}, 2, ANYN_F32, NULL));
    assert_ok(anyn_axpy(y, a, x, y, count, ANYN_F32, NULL));
    anyn_result stats = reduce_both_ways(y, count, ANYN_F32, ANYN_STATS);
    assert_true(stats.min.f == 0x1p-24 && stats.max.f == 0x1p-24 && stats.variance == 0);
    assert_true(stats.sum == 0x1p-24 * (double)(count - 2));
    assert_int_equal(stats.first_nan, past + 9);

    assert_ok(anyn_iota(x, -7, count, ANYN_I64, NULL));
    stats = reduce_both_ways(x, count, ANYN_I64, ANYN_STATS);
    assert_int_equal(stats.argmax, count - 1);
    assert_int_equal(stats.sum_integer.low, count * (count / 2) - 7 * count);
    assert_cuda(cudaFree(x));
}

/* Every pair differs, by so much that each square goes to the abacus by itself. */
static void comparing_past_two_to_the_32(void **state)
{
    uint16_t *a = allocate_large((2 * count + 1) * sizeof *a);
    uint16_t *b = a + count + 1;
    const uint16_t three = 0x4040;
    const uint16_t tiny = 0x2b81;
    const uint16_t eight = 0x4100;
    anyn_comparison how = {.a_dtype = ANYN_BF16, .b_dtype = ANYN_BF16, .atol = 4};
    anyn_report report;
    assert_ok(anyn_fill(a, &three, count, ANYN_BF16, NULL));
    assert_ok(anyn_fill(b, &tiny, count, ANYN_BF16, NULL));
    assert_ok(anyn_compare(a, b, count, &how, &report, NULL));
    assert_true(report.unequal == count && report.rmse == 3 - 0x1.02p-40);
    assert_ok(anyn_fill(a + past + 9, &eight, 3, ANYN_BF16, NULL));
    assert_ok(anyn_compare(a, b, count, &how, &report, NULL));
    assert_true(report.mismatches == 3 && report.max_rel.at.index == past + 9);
    assert_true(report.region[0][0] == past + 9 && report.region[0][1] == past + 11);
    assert_ok(anyn_count_unequal(a, b, count, &report.unequal));
    assert_int_equal(report.unequal, count);
    assert_cuda(cudaFree(a));
}

/* Every element is as large as its rows allow, and one tiny one in each warp's reach sends all to
 * the abacus, so its cells fill as fast as they can. Doubling a partial gives the truth. */
static void long_runs_that_fill_the_accumulators(void **state)
{
    enum { PERIOD_BYTES = 512, DOUBLINGS = 21 };
    static const struct {
        anyn_dtype dtype;
        int fraction_bits;
    } types[] = {{ANYN_BF16, 7}, {ANYN_F32, 23}, {ANYN_F64, 52}};
    char *x = allocate_large((size_t)PERIOD_BYTES << DOUBLINGS);
    for (int trial = 0; trial < 3 * 32; trial++) {
        anyn_dtype dtype = types[trial % 3].dtype;
        size_t size = anyn_dtype_size(dtype);
        uint64_t sign = (uint64_t)1 << (8 * size - 1);
        uint64_t bits = (sign / 2 + ((uint64_t)(trial / 6) << types[trial % 3].fraction_bits) - 1) |
                        (trial / 3 % 2 ? sign : 0);
        char period[PERIOD_BYTES];
        assert_ok(anyn_fill(period, &bits, PERIOD_BYTES / size, dtype, NULL));
        assert_ok(anyn_fill(period, &(uint64_t){2}, 1, dtype, NULL));
        assert_ok(anyn_copy(x, period, PERIOD_BYTES));
        anyn_partial truth;
        assert_ok(anyn_partial_start(&truth, dtype, ANYN_STATS, NULL));
        assert_ok(anyn_partial_add(&truth, period, PERIOD_BYTES / size, 0, NULL));
        for (size_t filled = PERIOD_BYTES; filled < (size_t)PERIOD_BYTES << DOUBLINGS;
             filled *= 2) {
            assert_ok(anyn_copy(x + filled, x, filled));
            assert_ok(anyn_partial_merge(&truth, &truth));
        }
        anyn_result want;
        assert_ok(anyn_partial_finish(&truth, &want));
        want.device = ANYN_GPU(0);
        anyn_result got = reduce_both_ways(x, want.count, dtype, ANYN_STATS);
        assert_result(&got, &want);
    }
    assert_cuda(cudaFree(x));
}

/* Takes all the memory there is, in ever smaller pieces. */
static int hog_memory(void **pieces, int most)
{
    int taken = 0;
    for (size_t bytes = (size_t)1 << 40; bytes >= 512 && taken < most;) {
        if (cudaMalloc(&pieces[taken], bytes) == cudaSuccess)
            taken++;
        else
            bytes /= 2;
    }
    (void)cudaGetLastError();
    return taken;
}

static void a_full_gpu_is_an_error_and_not_the_end(void **state)
{
    const anyn_options on_gpu = {.device = ANYN_GPU(0)};
    const size_t host_bytes = (size_t)1 << 30;
    uint8_t *host =
        mmap(NULL, host_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(host != MAP_FAILED);
    host[host_bytes - 2] = 9;
    void *pieces[256];
    void *refused;
    anyn_result result;
    assert_cuda(cudaDeviceReset());
    int taken = hog_memory(pieces, 256);
    assert_refusal(anyn_alloc(&refused, 1 << 24, ANYN_GPU(0)), ANYN_NO_MEMORY, "out of memory");
    assert_refusal(anyn_reduce(host, 4, ANYN_U8, ANYN_MAX, &result, &on_gpu), ANYN_NO_MEMORY,
                   "out of memory");

    /* A host array needs no room on the card. */
    while (free_device_bytes() < 32 << 20)
        assert_cuda(cudaFree(pieces[--taken]));
    assert_ok(anyn_warm_up(ANYN_GPU(0)));
    assert_ok(anyn_reduce(host, 4, ANYN_U8, ANYN_MAX, &result, &on_gpu));
    taken += hog_memory(pieces + taken, 256 - taken);
    assert_ok(anyn_reduce(host, host_bytes, ANYN_U8, ANYN_STATS, &result, &on_gpu));
    assert_int_equal(result.argmax, host_bytes - 2);
    while (taken > 0)
        assert_cuda(cudaFree(pieces[--taken]));
    munmap(host, host_bytes);
}

/* A graph that outlives its data is the one bad address that anyn cannot refuse. */
static void a_failed_kernel_ends_the_wait(void **state)
{
    float *doomed = allocate_large(64 << 20);
    float *x = allocate_large(64);
    anyn_options options = {0};
    anyn_result result;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    assert_cuda(cudaStreamCreate((cudaStream_t *)&options.stream));
    assert_ok(anyn_reduce(x, 16, ANYN_F32, ANYN_MAX, &result, &options));
    assert_cuda(cudaStreamBeginCapture(options.stream, cudaStreamCaptureModeGlobal));
    assert_ok(anyn_iota_async(doomed, 0, 16 << 20, ANYN_F32, &options));
    assert_cuda(cudaStreamEndCapture(options.stream, &graph));
    assert_cuda(cudaGraphInstantiate(&replay, graph, 0));
    assert_cuda(cudaFree(doomed));
    assert_cuda(cudaGraphLaunch(replay, options.stream));
    assert_refusal(anyn_reduce(x, 16, ANYN_F32, ANYN_MAX, &result, &options), ANYN_GPU_FAILED,
                   "illegal");

    static const float host[] = {1, 3, 2};
    float best = 0;
    assert_ok(anyn_max(host, 3, &best));
    assert_true(best == 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(bytes_past_two_to_the_32),
        ON_GPU(axpy_past_two_to_the_32),
        ON_GPU(comparing_past_two_to_the_32),
        ON_GPU(long_runs_that_fill_the_accumulators),
        ON_GPU(a_full_gpu_is_an_error_and_not_the_end),
        ON_GPU(a_failed_kernel_ends_the_wait), /* last, since it ends the context */
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
