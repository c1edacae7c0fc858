/* Machines that few have to hand, played by a stand-in for lib/cuda/driver.c: two GPUs, of which
 * the second behaves as under WSL2, in a sandbox. */
#include "core/gpu_choice.h"
#include "cuda/scratch.h"
#include "primes/range_job.h"
#include "testing.h"

#include <errno.h>
#include <stdio.h>
#include <sys/uio.h>

enum { GPUS = 2, REGISTERED = GPUS, REGISTERED_ON_GPU, ALLOCATIONS, ALLOCATION_BYTES = 256 };

static _Alignas(ALLOCATION_BYTES) char allocations[ALLOCATIONS][ALLOCATION_BYTES];
static char contexts[GPUS];

static struct {
    bool has_ended;
    char *context;
    CUstreamCaptureStatus capture;
    CUresult capture_result;
    int read_error;
    bool is_warm, is_busy, is_full;
    char calls[16]; /* such as "W0C1": a wait on gpu:0, and then a copy on gpu:1 */
} machine;

/* ---- The driver ---------------------------------------------------------------------------- */

struct driver driver;

bool driver_is_running(void)
{
    return !machine.has_ended;
}

anyn_status driver_start(void)
{
    return ANYN_OK;
}

anyn_status driver_failure(CUresult result, const char *action)
{
    return FAIL(ANYN_GPU_FAILED, "cannot %s", action);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *lvec, unsigned long liovcnt,
                         const struct iovec *rvec, unsigned long riovcnt, unsigned long flags)
{
    errno = machine.read_error;
    return -1;
}

static CUresult succeed(void)
{
    return CUDA_SUCCESS;
}

static CUresult count_gpus(int *count)
{
    *count = GPUS;
    return CUDA_SUCCESS;
}

static CUresult get_gpu(CUdevice *gpu, int ordinal)
{
    *gpu = ordinal;
    return CUDA_SUCCESS;
}

static CUresult describe_gpu(int *value, CUdevice_attribute attribute, CUdevice gpu)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS && gpu == 0;
    return CUDA_SUCCESS;
}

static CUresult retain_context(CUcontext *context, CUdevice gpu)
{
    *context = (CUcontext)&contexts[gpu];
    return CUDA_SUCCESS;
}

static CUresult identify_context(CUcontext context, unsigned long long *id)
{
    *id = (uintptr_t)context;
    return CUDA_SUCCESS;
}

static CUresult get_context(CUcontext *context)
{
    *context = (CUcontext)machine.context;
    return CUDA_SUCCESS;
}

static CUresult push_context(CUcontext context)
{
    machine.context = (char *)context;
    return CUDA_SUCCESS;
}

static CUresult pop_context(CUcontext *context)
{
    return push_context(NULL);
}

static CUresult get_current_gpu(CUdevice *gpu)
{
    return get_gpu(gpu, machine.context - contexts);
}

static CUresult ask_capture(CUstream stream, CUstreamCaptureStatus *capture)
{
    *capture = machine.capture;
    return machine.capture_result;
}

static CUresult pin(void **pointer, size_t bytes, unsigned flags)
{
    *pointer = allocate(bytes);
    return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's */
static CUresult describe_pointer(unsigned count, CUpointer_attribute *attributes, void **values,
                                 CUdeviceptr address)
{
    size_t which = (address - (uintptr_t)allocations) / ALLOCATION_BYTES;
    for (unsigned i = 0; i < count && which <= REGISTERED; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(CUmemorytype *)values[i] = which < GPUS ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
        if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)values[i] = which % GPUS;
        if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)values[i] = (uintptr_t)allocations[which];
        if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)values[i] = ALLOCATION_BYTES;
        if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER && machine.context)
            *(CUdeviceptr *)values[i] = address + (which == REGISTERED ? ALLOCATION_BYTES : 0);
    }
    return CUDA_SUCCESS;
}

static CUresult record(char call)
{
    sprintf(strchr(machine.calls, '\0'), "%c%d", call, (int)(machine.context - contexts));
    return CUDA_SUCCESS;
}

static CUresult wait_for_stream(CUstream stream)
{
    return record('W');
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return record('C');
}

static CUresult free_on_gpu(CUdeviceptr address)
{
    return record('F');
}

static CUresult ask_stream(CUstream stream)
{
    return machine.is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static int start_machine(void **state)
{
    memset(&machine, 0, sizeof machine);
#define SUCCEEDS(name) driver.name = (void *)succeed;
    FOR_EACH_DRIVER_CALL(SUCCEEDS)
    driver.cuDeviceGetCount = count_gpus;
    driver.cuDeviceGet = get_gpu;
    driver.cuDeviceGetAttribute = describe_gpu;
    driver.cuDevicePrimaryCtxRetain = retain_context;
    driver.cuCtxGetId = identify_context;
    driver.cuCtxGetCurrent = get_context;
    driver.cuCtxPushCurrent = push_context;
    driver.cuCtxSetCurrent = push_context;
    driver.cuCtxPopCurrent = pop_context;
    driver.cuCtxGetDevice = get_current_gpu;
    driver.cuStreamIsCapturing = ask_capture;
    driver.cuMemHostAlloc = pin;
    driver.cuPointerGetAttributes = describe_pointer;
    driver.cuStreamSynchronize = wait_for_stream;
    driver.cuStreamQuery = ask_stream;
    driver.cuMemcpyAsync = copy;
    driver.cuMemFree = free_on_gpu;
    return 0;
}

/* ---- The tests ----------------------------------------------------------------------------- */

static void assert_calls(const char *calls)
{
    assert_string_equal(machine.calls, calls);
    machine.calls[0] = '\0';
}

static void a_copy_between_gpus_waits_for_both(void **state)
{
    assert_ok(anyn_copy(allocations[1], allocations[0], 8));
    assert_calls("W0C1W1");
    assert_ok(anyn_copy(allocations[1] + 8, allocations[1], 8));
    assert_calls("C1W1");
}

static void a_kernel_that_locks_managed_memory_is_waited_for(void **state)
{
    for (int gpu = 0; gpu < GPUS; gpu++) {
        struct visit visit;
        struct scratch *scratch;
        assert_ok(visit_begin(&visit, ANYN_GPU(gpu), NULL));
        assert_ok(scratch_borrow(&scratch, &visit));
        machine.calls[0] = '\0';
        assert_ok(visit_end(&visit, scratch_return(scratch, &visit, ANYN_OK)));
        assert_calls(gpu == 0 ? "" : "W1");
    }
}

static void a_failed_call_waits_before_it_frees(void **state)
{
    struct visit visit;
    struct scratch *scratch;
    assert_ok(visit_begin(&visit, ANYN_GPU(0), NULL));
    assert_ok(scratch_borrow(&scratch, &visit));
    scratch->shelf = allocations[0];
    void *mailboxes = scratch->mailboxes;
    machine.calls[0] = '\0';
    assert_int_equal(visit_end(&visit, scratch_return(scratch, &visit, ANYN_CANCELLED)),
                     ANYN_CANCELLED);
    assert_calls("W0F0");
    free(mailboxes);
}

/* As cudaSetDevice does. */
static int hear_on_gpu_1(double done, void *context)
{
    return push_context((CUcontext)&contexts[1]);
}

static int take_on_gpu_1(const uint64_t *primes, size_t count, void *context)
{
    return hear_on_gpu_1(0, context);
}

static void a_callers_function_may_choose_another_gpu(void **state)
{
    anyn_options options = {.progress = hear_on_gpu_1};
    struct range_job job = {.capacity = 1, .sink = take_on_gpu_1};
    struct visit visit;
    struct visit inner;
    assert_ok(visit_begin(&visit, ANYN_GPU(0), NULL));
    assert_ok(visit_begin(&inner, ANYN_GPU(0), NULL));
    assert_ok(visit_end(&inner, ANYN_OK));
    assert_ok(report_progress(&(struct reporter){.options = &options}, 0));
    assert_ok(visit_wait(&visit));
    assert_ok(job_take(&job, &(uint64_t){2}, 1));
    assert_ok(visit_end(&visit, visit_wait(&visit)));
    assert_calls("W0W0");
    /* Work on the CPU leaves the choice as it is. */
    assert_ok(report_progress(&(struct reporter){.options = &options}, 0));
    assert_ptr_equal(machine.context, &contexts[1]);
}

static void memory_outlasting_the_driver_needs_no_freeing(void **state)
{
    assert_ok(anyn_free(allocations[1]));
    assert_calls("F1");
    machine.has_ended = true;
    assert_ok(anyn_free(allocations[0]));
    assert_ok(anyn_free(allocations[REGISTERED]));
    assert_calls("");
}

static void the_legacy_stream_is_left_alone_during_a_capture(void **state)
{
    machine.capture_result = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    assert_refusal(anyn_copy(allocations[0], "bytes", 5), ANYN_INVALID, "capturing");
    assert_calls("");
}

/* With no context current at first, as in an entry point. */
static anyn_status reach_from_gpu_0(void **address, const void *data)
{
    struct memory memory;
    struct visit visit;
    TRY(gpu_find_memory(&memory, data, 1));
    TRY(visit_begin(&visit, ANYN_GPU(0), NULL));
    return visit_end(&visit, visit_reach(address, &visit, &memory, "it"));
}

static void kernels_get_their_own_address_for_registered_memory(void **state)
{
    void *address = NULL;
    assert_ok(reach_from_gpu_0(&address, allocations[REGISTERED] + 3));
    assert_ptr_equal(address, allocations[REGISTERED_ON_GPU] + 3);
}

static void another_gpus_memory_is_refused_before_any_work(void **state)
{
    anyn_result result;
    anyn_options first = {.device = ANYN_GPU(0)};
    assert_refusal(anyn_reduce(allocations[1], 1, ANYN_U8, ANYN_MAX, &result, &first), ANYN_INVALID,
                   "is on gpu:1");
    assert_calls("");
}

static void only_unreadable_memory_is_taken_for_a_graphs(void **state)
{
    void *address = NULL;
    machine.capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    machine.read_error = EFAULT;
    assert_ok(reach_from_gpu_0(&address, &address));
    machine.read_error = EPERM;
    assert_refusal(reach_from_gpu_0(&address, &address), ANYN_INVALID, "ordinary host memory");
}

static anyn_status warm_up(int device)
{
    machine.is_warm = !machine.is_full;
    return machine.is_warm ? ANYN_OK : ANYN_NO_MEMORY;
}

static bool is_warm(int device)
{
    return machine.is_warm;
}

static int device_for_milliseconds(uint64_t on_cpu, uint64_t on_warm_gpu)
{
    return device_worth_using(
        (struct work){on_cpu * 1000000, on_warm_gpu * 1000000, warm_up, is_warm}, NULL);
}

static void a_gpu_is_chosen_only_when_it_repays_its_cost(void **state)
{
    assert_int_equal(device_for_milliseconds(100, 1), ANYN_CPU);
    assert_int_equal(device_for_milliseconds(1000, 900), ANYN_CPU);
    assert_false(machine.is_warm);
    machine.is_full = true;
    assert_int_equal(device_for_milliseconds(1000, 1), ANYN_CPU);
    machine.is_full = false;
    assert_int_equal(device_for_milliseconds(1000, 1), ANYN_GPU(0));
    assert_int_equal(device_for_milliseconds(100, 1), ANYN_GPU(0));
    assert_int_equal(device_for_milliseconds(1, 2), ANYN_CPU);
    machine.is_busy = true;
    assert_int_equal(device_for_milliseconds(100, 1), ANYN_CPU);
}

static void processes_take_the_gpus_in_turn(void **state)
{
    for (unsigned turn = GPUS + 1; turn-- != 0;) {
        take_turn_with_gpus(turn);
        assert_int_equal(device_for_milliseconds(1000, 1), ANYN_GPU((int)(turn % GPUS)));
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, start_machine)
    const struct CMUnitTest tests[] = {
        TEST(a_copy_between_gpus_waits_for_both),
        TEST(a_kernel_that_locks_managed_memory_is_waited_for),
        TEST(a_failed_call_waits_before_it_frees),
        TEST(a_callers_function_may_choose_another_gpu),
        TEST(memory_outlasting_the_driver_needs_no_freeing),
        TEST(the_legacy_stream_is_left_alone_during_a_capture),
        TEST(kernels_get_their_own_address_for_registered_memory),
        TEST(another_gpus_memory_is_refused_before_any_work),
        TEST(only_unreadable_memory_is_taken_for_a_graphs),
        TEST(a_gpu_is_chosen_only_when_it_repays_its_cost),
        TEST(processes_take_the_gpus_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
