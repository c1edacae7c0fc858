/* Views in managed memory, and on streams that are still writing them. */
#include "runtime_support.h"

#include <unistd.h>

enum { ROWS = 1200, COLUMNS = 2000, COUNT = ROWS * COLUMNS };

struct answers {
    anyn_result result;
    anyn_report report;
    uint64_t counts[2];
};

static void pause_stream(void *unused)
{
    usleep(5000);
}

/* One of three calls, each of which is then the first to meet the stream. */
static void ask(struct answers *answers, int call, anyn_view x, const anyn_options *options)
{
    anyn_view next = x;
    next.data = (const int32_t *)x.data + 1;
    memset(answers, 0, sizeof *answers);
    assert_ok(call == 0 ? anyn_reduce_view(&x, ANYN_STATS, &answers->result, options)
              : call == 1
                  ? anyn_compare_views(&x, &next, NULL, &answers->report, options)
                  : anyn_histogram(&x, (double[]){0, 1e6, 1e7}, 2, answers->counts, options));
    answers->result.device = answers->report.device = 0;
}

static void check_views_of(int32_t *array, int device, cudaStream_t stream)
{
    const anyn_view views[] = {
        {NULL, ANYN_I32, 2, (uint64_t[]){COLUMNS, ROWS}, (int64_t[]){4, 4L * COLUMNS}},
        {NULL, ANYN_I32, 2, (uint64_t[]){ROWS, 999}, (int64_t[]){4L * COLUMNS, 8}},
        {NULL, ANYN_U8, 2, (uint64_t[]){999, ROWS}, (int64_t[]){8, 4L * COLUMNS}}};
    int32_t *host = allocate((COUNT + 1) * sizeof *host);
    anyn_options options = {.device = device, .stream = stream};
    for (int round = 0; round < 3 * (int)COUNT_OF(views); round++) {
        anyn_view view = views[round / 3];
        struct answers got;
        struct answers want;
        assert_ok(anyn_iota(host, 7L * round, COUNT + 1, ANYN_I32, NULL));
        view.data = host;
        ask(&want, round % 3, view, NULL);
        assert_cuda(cudaLaunchHostFunc(stream, pause_stream, NULL));
        assert_ok(anyn_iota_async(array, 7L * round, COUNT + 1, ANYN_I32,
                                  &(anyn_options){.stream = stream}));
        view.data = array;
        ask(&got, round % 3, view, &options);
        assert_memory_equal(&got, &want, sizeof got);
    }
    free(host);
}

static void views_follow_their_stream_in_any_memory(void **state)
{
    size_t bytes = (COUNT + 1) * sizeof(int32_t);
    cudaStream_t stream;
    void *arrays[3];
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    assert_cuda(cudaMallocManaged(&arrays[0], bytes, cudaMemAttachGlobal));
    assert_cuda(cudaMalloc(&arrays[1], bytes));
    assert_cuda(cudaMallocHost(&arrays[2], bytes));
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        check_views_of(arrays[i], ANYN_GPU(0), stream);
        check_views_of(arrays[i], ANYN_CPU, stream);
    }
    assert_cuda(cudaFree(arrays[0]));
    assert_cuda(cudaFree(arrays[1]));
    assert_cuda(cudaFreeHost(arrays[2]));
    assert_cuda(cudaStreamDestroy(stream));
}

/* Several blocks of the most elements that one may have, as a transpose and as a lattice. */
static void views_past_32_bits(void **state)
{
    const uint64_t rows = 70000;
    const uint64_t columns = 65536;
    uint8_t *x;
    anyn_result result;
    anyn_report report;
    need_device_bytes(2 * rows * columns);
    assert_cuda(cudaMalloc((void **)&x, rows * columns));
    assert_cuda(cudaMemset(x, 1, rows * columns));
    for (uint64_t i = 0; i < 4; i++) /* each lower row has it in an earlier column */
        assert_cuda(cudaMemset(x + 23000 * i * columns + 900 - i, 9, 1));
    uint64_t shape[] = {columns, rows};
    anyn_view turned = {x, ANYN_U8, 2, shape, (int64_t[]){1, (int64_t)columns}};
    assert_ok(anyn_reduce_view(&turned, ANYN_STATS, &result, NULL));
    assert_int_equal(result.argmax, 897 * rows + 69000);
    assert_int_equal(result.sum_integer.low, rows * columns + 32);
    anyn_view cropped = {x + 4, ANYN_U8, 2, (uint64_t[]){rows, columns - 8},
                         (int64_t[]){(int64_t)columns, 1}};
    anyn_view first_row = cropped;
    first_row.strides = (int64_t[]){0, 1};
    assert_ok(anyn_reduce_view(&cropped, ANYN_SUM, &result, NULL));
    assert_int_equal(result.sum_integer.low, rows * (columns - 8) + 32);
    assert_ok(anyn_compare_views(&cropped, &first_row, NULL, &report, NULL));
    assert_int_equal(report.unequal, rows - 1 + 3);
    assert_int_equal(report.max_rel.at.index, 23000 * (columns - 8) + 895);
    assert_cuda(cudaFree(x));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(views_follow_their_stream_in_any_memory),
        ON_GPU(views_past_32_bits),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
