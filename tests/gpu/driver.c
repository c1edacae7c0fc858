/* What anyn does, and does not do, to the driver's state in a program that has not touched it. */
#include "places.h"
#include "virtual_memory.h"

static const float host[] = {1, 3, 2};

static void work_on_the_cpu_leaves_cuda_alone(void **state)
{
    float best;
    int count;
    assert_ok(anyn_max(host, 3, &best));
    assert_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    if (!dlopen("libcuda.so.1", RTLD_NOW))
        need_gpu();
    assert_ok(anyn_max(host, 3, &best));
    assert_int_not_equal(DRIVER(cuDeviceGetCount)(&count), CUDA_SUCCESS);
}

static void check_sum(const float *x)
{
    double sum = 0;
    for (int call = 0; call < 2; call++)
        assert_ok(anyn_sum(x, 3, &sum));
    assert_true(sum == 6);
}

static void the_callers_context_stays_current(void **state)
{
    CUcontext own;
    CUcontext current;
    float *x = allocate_in(IN_DEVICE, sizeof host);
    assert_ok(anyn_copy(x, host, sizeof host));
    check_sum(x);
    assert_int_equal(DRIVER(cuCtxGetCurrent)(&current), CUDA_SUCCESS);
    assert_null(current);

    /* The oldest form of the call, which every toolkit's driver has. */
    CUresult (*create)(CUcontext *, unsigned, CUdevice) =
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2");
    assert_int_equal(create(&own, 0, 0), CUDA_SUCCESS);
    check_sum(x);
    assert_int_equal(DRIVER(cuCtxGetCurrent)(&current), CUDA_SUCCESS);
    assert_ptr_equal(current, own);

    float *foreign;
    float best;
    assert_int_equal(DRIVER(cuMemAlloc)((CUdeviceptr *)&foreign, sizeof host), CUDA_SUCCESS);
    assert_refusal(anyn_max(foreign, 3, &best), ANYN_INVALID, "primary");
    assert_int_equal(DRIVER(cuCtxDestroy)(own), CUDA_SUCCESS);
    assert_ok(anyn_free(x));
}

/* One array over two mappings, as PyTorch's expandable segments make. */
static void virtual_memory_is_read_only_where_it_is_mapped(void **state)
{
    const size_t page = PAGE_BYTES;
    uint8_t *x = map_pieces(2, page);
    uint64_t sum = 0;
    assert_ok(anyn_fill(x, &(uint8_t){3}, 2 * page, ANYN_U8, NULL));
    assert_ok(anyn_sum(x, 2 * page, &sum));
    assert_int_equal(sum, 6 * page);
    assert_refusal(anyn_sum(x, 2 * page + 1, &sum), ANYN_INVALID, "allocation ends");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_on_the_cpu_leaves_cuda_alone), /* first, while CUDA is untouched */
        ON_GPU(the_callers_context_stays_current),
        ON_GPU(virtual_memory_is_read_only_where_it_is_mapped),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
