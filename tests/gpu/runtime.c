/* anyn inside a program that uses the CUDA runtime: its memory, streams, graphs and resets. */
#include "runtime_support.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 3000017 };
static const int64_t sum_of_iota = (int64_t)COUNT * (COUNT - 1) / 2;

static void check_iota(const int32_t *x, int device)
{
    anyn_result result;
    assert_ok(anyn_stats(x, COUNT, &result));
    assert_int_equal(result.device, device);
    assert_int_equal(result.sum_integer.low, sum_of_iota);
    assert_int_equal(result.argmax, COUNT - 1);
}

static int32_t *device_iota(void)
{
    int32_t *x;
    assert_cuda(cudaMalloc((void **)&x, COUNT * sizeof *x));
    assert_ok(anyn_iota(x, 0, COUNT, ANYN_I32, NULL));
    return x;
}

/* Holds a stream up, so that work which is out of order would see stale data. */
static void pause_stream(void *unused)
{
    usleep(20000);
}

static void each_kind_of_memory_is_told_apart(void **state)
{
    size_t bytes = COUNT * sizeof(int32_t);
    void *managed;
    void *pinned;
    void *pooled;
    void *registered = allocate(bytes);
    assert_cuda(cudaMallocManaged(&managed, bytes, cudaMemAttachGlobal));
    assert_cuda(cudaMallocHost(&pinned, bytes));
    assert_cuda(cudaMallocAsync(&pooled, bytes, NULL));
    assert_cuda(cudaHostRegister(registered, bytes, cudaHostRegisterDefault));
    void *arrays[] = {managed, pooled, pinned, registered};
    for (int i = 0; i < 4; i++) {
        assert_cuda(cudaLaunchHostFunc(NULL, pause_stream, NULL));
        assert_ok(anyn_iota_async(arrays[i], 0, COUNT, ANYN_I32, NULL));
        check_iota(arrays[i], i < 2 ? ANYN_GPU(0) : ANYN_CPU);
        anyn_result result;
        anyn_options elsewhere = {.device = i < 2 ? ANYN_CPU : ANYN_GPU(0)};
        assert_ok(anyn_reduce(arrays[i], COUNT, ANYN_I32, ANYN_SUM, &result, &elsewhere));
        assert_int_equal(result.sum_integer.low, sum_of_iota);
    }
    assert_cuda(cudaHostUnregister(registered));
    assert_cuda(cudaHostRegister(registered, bytes / 2, cudaHostRegisterDefault));
    anyn_result result;
    assert_ok(anyn_reduce(registered, COUNT, ANYN_I32, ANYN_SUM, &result,
                          &(anyn_options){.device = ANYN_GPU(0)}));
    assert_int_equal(result.sum_integer.low, sum_of_iota);
    assert_cuda(cudaHostUnregister(registered));
    assert_cuda(cudaFreeAsync(pooled, NULL));
    assert_cuda(cudaFreeHost(pinned));
    assert_cuda(cudaFree(managed));
    free(registered);
}

/* cmocka's assertions are for the main thread, so this counts its wrong answers. */
static void *work_on_own_stream(void *wrong)
{
    static _Atomic int64_t next_thread;
    int64_t thread = next_thread++;
    int64_t count = 1000 + 700001 * thread;
    anyn_options options = {0};
    double *x = NULL;
    cudaStreamCreateWithFlags((cudaStream_t *)&options.stream, cudaStreamNonBlocking);
    cudaMalloc((void **)&x, count * sizeof *x);
    for (int64_t round = 0; round < 100; round++) {
        static const unsigned figures[] = {ANYN_MAX, ANYN_SUM, ANYN_STATS};
        unsigned asked = figures[round / 3 % 3];
        anyn_result result;
        int64_t first = 100 * thread + round;
        int64_t sum = count * first + count * (count - 1) / 2;
        *(int *)wrong += anyn_iota_async(x, first, count, ANYN_F64, &options) != ANYN_OK ||
                         anyn_reduce(x, count, ANYN_F64, asked, &result, &options) != ANYN_OK ||
                         ((asked & ANYN_MAX) && result.max.f != (double)(first + count - 1)) ||
                         ((asked & ANYN_SUM) && result.sum != (double)sum);
    }
    cudaFree(x);
    cudaStreamDestroy(options.stream);
    return NULL;
}

static void eight_threads_on_their_own_streams(void **state)
{
    pthread_t threads[8];
    int wrong[8] = {0};
    for (int i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_on_own_stream, &wrong[i]), 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    assert_memory_equal(wrong, (int[8]){0}, sizeof wrong);
}

/* bf16's kernels are first used here, inside the capture, and x exists only in the graph. */
static void a_graph_replays_with_new_data(void **state)
{
    const uint16_t one = 0x3f80;
    uint16_t *x;
    uint16_t *y;
    anyn_result *results;
    anyn_result refused;
    anyn_report *report;
    anyn_comparison how = {.a_dtype = ANYN_BF16, .b_dtype = ANYN_BF16, .atol = 10};
    anyn_workspace *workspace;
    anyn_options options = {0};
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    assert_cuda(cudaStreamCreate((cudaStream_t *)&options.stream));
    assert_cuda(cudaMalloc((void **)&y, COUNT * sizeof *y));
    assert_cuda(cudaMemset(y, 0, COUNT * sizeof *y));
    assert_cuda(cudaMallocHost((void **)&results, 2 * sizeof *results));
    assert_cuda(cudaMallocHost((void **)&report, sizeof *report));
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));

    assert_cuda(cudaStreamBeginCapture(options.stream, cudaStreamCaptureModeGlobal));
    assert_cuda(cudaMallocAsync((void **)&x, COUNT * sizeof *x, options.stream));
    assert_ok(anyn_fill_async(x, &one, COUNT, ANYN_BF16, &options));
    assert_ok(anyn_axpy_async(y, 2, x, y, COUNT, ANYN_BF16, &options));
    assert_ok(anyn_reduce_async(y, COUNT, ANYN_BF16, ANYN_STATS, &results[0], workspace, &options));
    assert_ok(anyn_reduce_async(y, COUNT, ANYN_BF16, ANYN_MIN, &results[1], workspace, &options));
    assert_ok(anyn_compare_async(y, x, COUNT, &how, report, workspace, &options));
    assert_refusal(anyn_reduce(y, COUNT, ANYN_BF16, ANYN_MAX, &refused, &options), ANYN_INVALID,
                   "capturing");
    assert_refusal(anyn_reduce(y, COUNT, ANYN_BF16, ANYN_MAX, &refused, NULL), ANYN_INVALID,
                   "capturing");
    assert_cuda(cudaFreeAsync(x, options.stream));
    assert_cuda(cudaStreamEndCapture(options.stream, &graph));
    size_t nodes;
    assert_cuda(cudaGraphGetNodes(graph, NULL, &nodes));
    assert_int_equal(nodes, 7);

    assert_cuda(cudaGraphInstantiate(&replay, graph, 0));
    for (int round = 1; round <= 20; round++) {
        assert_cuda(cudaGraphLaunch(replay, options.stream));
        assert_cuda(cudaStreamSynchronize(options.stream));
        assert_true(results[0].sum == 2.0 * round * COUNT && results[0].std == 0);
        assert_true(results[1].min.f == 2.0 * round);
        assert_true(report->rmse == 2.0 * round - 1);
        assert_int_equal(report->mismatches, round > 5 ? COUNT : 0);
    }
    assert_cuda(cudaGraphExecDestroy(replay));
    assert_cuda(cudaGraphDestroy(graph));
    assert_ok(anyn_workspace_destroy(workspace));
    assert_cuda(cudaStreamDestroy(options.stream));
    assert_cuda(cudaFreeHost(results));
    assert_cuda(cudaFreeHost(report));
    assert_cuda(cudaFree(y));
}

static void calls_survive_a_device_reset(void **state)
{
    for (int round = 0; round < 3; round++) {
        anyn_workspace *workspace;
        int32_t *x = device_iota();
        for (int call = 0; call < 3; call++)
            check_iota(x, ANYN_GPU(0));
        assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
        assert_cuda(cudaDeviceReset());

        /* Here anyn, and not the runtime, is the first to use the GPU again. */
        static const float host[] = {1, 3, 2};
        anyn_result result;
        assert_ok(anyn_reduce(host, 3, ANYN_F32, ANYN_MAX, &result,
                              &(anyn_options){.device = ANYN_GPU(0)}));
        assert_true(result.max.f == 3);
        x = device_iota();
        assert_refusal(
            anyn_reduce_async(x, 1, ANYN_I32, ANYN_MAX, (anyn_result *)x, workspace, NULL),
            ANYN_INVALID, "reset");
        assert_ok(anyn_workspace_destroy(workspace));
        check_iota(x, ANYN_GPU(0));
        assert_cuda(cudaDeviceReset());
    }
}

static void bad_pointers_are_refused_before_a_kernel_meets_them(void **state)
{
    int32_t *x = device_iota();
    int32_t on_host[4] = {0};
    anyn_result result;
    anyn_workspace *workspace;
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    assert_refusal(anyn_stats(x, COUNT + 1, &result), ANYN_INVALID, "allocation ends");
    assert_refusal(anyn_iota(x + 1, 0, COUNT, ANYN_I32, NULL), ANYN_INVALID, "allocation ends");
    assert_refusal(anyn_fill(x, x, COUNT, ANYN_I32, NULL), ANYN_INVALID, "host memory");
    assert_refusal(anyn_reduce(x, 4, ANYN_I32, ANYN_MAX, (anyn_result *)x, NULL), ANYN_INVALID,
                   "host memory");
    assert_refusal(anyn_max(x, 4, x), ANYN_INVALID, "host memory");
    anyn_partial partial;
    assert_ok(anyn_partial_start(&partial, ANYN_I32, ANYN_SUM, NULL));
    assert_refusal(anyn_partial_finish(&partial, (anyn_result *)x), ANYN_INVALID, "host memory");
    assert_refusal(anyn_add_async(x, x, on_host, 4, ANYN_F32, NULL), ANYN_INVALID,
                   "`y` is ordinary host");
    assert_refusal(
        anyn_reduce_async(on_host, 4, ANYN_I32, ANYN_MAX, (anyn_result *)x, workspace, NULL),
        ANYN_INVALID, "the data is ordinary host");
    assert_refusal(anyn_reduce_async(x, 4, ANYN_I32, ANYN_MAX, &result, workspace, NULL),
                   ANYN_INVALID, "the result is ordinary host");
    assert_refusal(
        anyn_reduce_async(x, 4, ANYN_I32, ANYN_MAX, (anyn_result *)(x + 1), workspace, NULL),
        ANYN_INVALID, "multiple of 8");
    check_iota(x, ANYN_GPU(0));
    assert_ok(anyn_workspace_destroy(workspace));
    assert_cuda(cudaFree(x));
}

static void a_forked_child_keeps_the_cpu(void **state)
{
    void *parents;
    assert_ok(anyn_alloc(&parents, 1, ANYN_GPU(0)));
    pid_t child = fork();
    if (child == 0) {
        static const float host[] = {1, 3, 2};
        float best = 0;
        anyn_result result;
        anyn_status on_gpu = anyn_reduce(host, 3, ANYN_F32, ANYN_MAX, &result,
                                         &(anyn_options){.device = ANYN_GPU(0)});
        _exit(on_gpu != ANYN_NO_GPU || !strstr(anyn_message(), "fork") ||
              anyn_max(host, 3, &best) != ANYN_OK || best != 3 || anyn_free(parents) != ANYN_OK);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_ok(anyn_free(parents));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(each_kind_of_memory_is_told_apart),
        ON_GPU(eight_threads_on_their_own_streams),
        ON_GPU(a_graph_replays_with_new_data),
        ON_GPU(calls_survive_a_device_reset),
        ON_GPU(bad_pointers_are_refused_before_a_kernel_meets_them),
        ON_GPU(a_forked_child_keeps_the_cpu),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
