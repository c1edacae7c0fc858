/* Launches the test's kernel a part at a time, and stages the arrays that are not where the work
 * is. */
#include "cuda/mail.h"
#include "cuda/staging.h"
#include "primes/primality_backends.h"
#include "primes/primality_kernel.h"

enum {
    /* A launch's numbers, for each multiprocessor. If all are prime, that is 20 ms on an H100, and
     * far short of a watchdog's 2 s on a card that multiplies ten times more slowly. */
    NUMBERS_PER_MULTIPROCESSOR = 1 << 19,
    MOST_BLOCKS = MAILBOX_BYTES / sizeof(uint64_t)
};

extern const char primality_32_fatbin[], primality_64_fatbin[];

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               enum limb_width width)
{
    static struct module modules[LIMB_WIDTHS] = {
        [LIMBS_OF_32] = {primality_32_fatbin, NULL}, [LIMBS_OF_64] = {primality_64_fatbin, NULL}};
    static struct kernel_cache caches[LIMB_WIDTHS];
    return kernel_find(kernel, visit, &caches[width], &modules[width], "test_numbers",
                       TEST_THREADS);
}

struct call {
    struct test_job *job;
    struct visit visit;
    struct scratch *scratch;
    const struct kernel *kernel; /* NULL if the CPU does the work */
    struct numbers numbers;      /* at the addresses that the worker or the copies use */
    bool stages_numbers, stages_flags;
};

/* Some of the numbers, and the same with their staged arrays in a buffer. */
struct stage {
    struct numbers part, staged;
    const uint64_t *mail; /* from the blocks of its launch */
    unsigned blocks;
};

static anyn_status stage_in(struct stage *stage, const struct call *call, uint64_t turn)
{
    char *buffer;
    stage->staged = stage->part;
    if (!call->stages_numbers && !call->stages_flags)
        return ANYN_OK;
    TRY(staging_buffer(&buffer, call->scratch, &call->visit, turn));
    if (call->stages_flags)
        stage->staged.flags = (uint8_t *)buffer + STAGE_BYTES - stage->part.count;
    if (!call->stages_numbers)
        return ANYN_OK;
    stage->staged.data = buffer;
    return staging_copy(buffer, stage->part.data, stage->part.count * stage->part.size,
                        &call->job->placement, &call->visit);
}

static anyn_status stage_out(const struct stage *stage, const struct call *call)
{
    if (stage->part.count == 0 || !call->stages_flags)
        return ANYN_OK;
    return staging_copy(stage->part.flags, stage->staged.flags, stage->part.count,
                        &call->job->placement, &call->visit);
}

/* Once the stream's earlier work is done, if the CPU is the worker. */
static anyn_status start_work(struct stage *stage, const struct call *call)
{
    if (!call->kernel) {
        TRY(visit_wait(&call->visit));
        return test_on_cpu(call->job, stage->staged);
    }
    struct test_launch launch = {stage->staged, call->scratch->mailbox};
    unsigned resident = call->kernel->multiprocessors * TEST_BLOCKS_PER_MULTIPROCESSOR;
    stage->mail = launch.mail;
    stage->blocks =
        min_u64(divide_up(stage->part.count, TEST_THREADS), min_u64(resident, MOST_BLOCKS));
    return scratch_launch(call->scratch, call->kernel, &call->visit, stage->blocks, &launch,
                          stage->blocks * sizeof *launch.mail);
}

static anyn_status collect(const struct stage *stage, const struct call *call)
{
    uint64_t primes = 0;
    if (stage->blocks == 0)
        return ANYN_OK;
    for (unsigned block = 0; block < stage->blocks; block++) {
        TRY(scratch_await(call->scratch, &call->visit, &stage->mail[block]));
        primes += mail_unwrap(stage->mail[block]);
    }
    /* The counts can overtake the flags. */
    if (stage->part.flags)
        TRY(visit_wait(&call->visit));
    return add_tested(call->job, stage->part.count, primes);
}

static uint64_t numbers_per_part(const struct call *call)
{
    unsigned staged_bytes = call->stages_numbers * call->numbers.size + call->stages_flags;
    uint64_t most = call->numbers.count;
    if (call->kernel)
        most = min_u64((uint64_t)call->kernel->multiprocessors * NUMBERS_PER_MULTIPROCESSOR,
                       INT32_MAX / TEST_THREADS * TEST_THREADS);
    return staged_bytes ? min_u64(most, STAGE_BYTES / staged_bytes / TEST_THREADS * TEST_THREADS)
                        : most;
}

/* While one part is tested, the one before is copied out and the one after is copied in. */
static anyn_status test_in_parts(const struct call *call)
{
    uint64_t step = numbers_per_part(call);
    struct stage previous = {0};
    for (uint64_t first = 0; first < call->numbers.count; first += step) {
        struct stage stage = {.part = numbers_part(call->numbers, first, step)};
        TRY(stage_in(&stage, call, first / step));
        TRY(collect(&previous, call));
        TRY(start_work(&stage, call));
        TRY(stage_out(&previous, call));
        previous = stage;
    }
    TRY(collect(&previous, call));
    TRY(stage_out(&previous, call));
    return call->stages_flags ? visit_wait(&call->visit) : ANYN_OK;
}

/* Finds the kernel, and its addresses for the arrays that it uses in place. */
static anyn_status prepare_gpu(struct call *call)
{
    const struct memory *memories = call->job->placement.memories;
    if (!call->stages_numbers)
        TRY(visit_reach((void **)&call->numbers.data, &call->visit, &memories[NUMBERS],
                        "`numbers`"));
    if (call->numbers.flags && !call->stages_flags)
        TRY(visit_reach((void **)&call->numbers.flags, &call->visit, &memories[FLAGS], "`flags`"));
    return find_kernel(&call->kernel, &call->visit, limb_width_for(call->numbers));
}

static anyn_status run(struct call *call)
{
    if (call->job->placement.device != ANYN_CPU)
        TRY(prepare_gpu(call));
    TRY(scratch_borrow(&call->scratch, &call->visit));
    return scratch_return(call->scratch, &call->visit, test_in_parts(call));
}

anyn_status test_with_gpu(struct test_job *job)
{
    struct call call = {.job = job,
                        .numbers = job->numbers,
                        .stages_numbers = needs_staging(&job->placement, NUMBERS),
                        .stages_flags =
                            job->numbers.flags && needs_staging(&job->placement, FLAGS)};
    TRY(visit_begin_blocking(&call.visit, job->placement.gpu, job->placement.stream));
    return visit_end(&call.visit, run(&call));
}

anyn_status test_warm_up(int device)
{
    struct visit visit;
    const struct kernel *kernel;
    TRY(visit_begin(&visit, device, NULL));
    anyn_status status = find_kernel(&kernel, &visit, LIMBS_OF_32);
    return visit_end(&visit,
                     status == ANYN_OK ? find_kernel(&kernel, &visit, LIMBS_OF_64) : status);
}
