/* Launches the test's kernel, and collects its counts. */
#include "cuda/feed.h"
#include "cuda/mail.h"
#include "primes/primality_backends.h"
#include "primes/primality_kernel.h"
#include "warm_up.h"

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
    const uint64_t *mail; /* from the blocks of the latest launch */
    unsigned blocks;
};

static struct numbers numbers_in(const struct call *call, struct portion portion)
{
    struct numbers numbers = call->job->numbers;
    numbers.data = portion.arrays[NUMBERS];
    numbers.flags = (uint8_t *)portion.arrays[FLAGS];
    numbers.count = portion.count;
    return numbers;
}

static anyn_status launch(struct feed *feed, struct portion portion)
{
    struct call *call = feed->context;
    struct test_launch arguments = {numbers_in(call, portion), feed->scratch->mailbox};
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, &feed->visit, limb_width_for(arguments.numbers)));
    unsigned resident = kernel->multiprocessors * TEST_BLOCKS_PER_MULTIPROCESSOR;
    call->mail = arguments.mail;
    call->blocks = min_u64(divide_up(portion.count, TEST_THREADS), min_u64(resident, MOST_BLOCKS));
    return scratch_launch(feed->scratch, kernel, &feed->visit, call->blocks, &arguments,
                          call->blocks * sizeof *call->mail);
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    struct call *call = feed->context;
    uint64_t primes = 0;
    for (unsigned block = 0; block < call->blocks; block++) {
        TRY(scratch_await(feed->scratch, &feed->visit, &call->mail[block]));
        primes += mail_unwrap(call->mail[block]);
    }
    /* The counts can overtake the flags. */
    if (call->job->numbers.flags)
        TRY(visit_wait(&feed->visit));
    return add_tested(call->job, portion.count, primes);
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct call *call = feed->context;
    return test_on_cpu(call->job, numbers_in(call, portion));
}

static anyn_status size_launches(uint64_t *most, const struct test_job *job)
{
    struct visit visit;
    const struct kernel *kernel;
    TRY(visit_begin(&visit, job->placement.device, NULL));
    TRY(visit_end(&visit, find_kernel(&kernel, &visit, limb_width_for(job->numbers))));
    *most = min_u64((uint64_t)kernel->multiprocessors * NUMBERS_PER_MULTIPROCESSOR, 1U << 30);
    return ANYN_OK;
}

anyn_status test_with_gpu(struct test_job *job)
{
    struct numbers numbers = job->numbers;
    struct call call = {.job = job};
    struct feed feed = {
        .placement = &job->placement,
        .array_count = numbers.flags ? 2 : 1,
        .arrays = {[NUMBERS] = {(char *)numbers.data, "`numbers`", numbers.size, false},
                   [FLAGS] = {numbers.flags, "`flags`", 1, true}},
        .count = numbers.count,
        .launch = launch,
        .collect = collect,
        .work_on_cpu = work_on_cpu,
        .context = &call};
    if (job->placement.device != ANYN_CPU)
        TRY(size_launches(&feed.most_per_launch, job));
    return feed_run(&feed);
}

anyn_status primality_load(const struct visit *visit)
{
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, visit, LIMBS_OF_32));
    return find_kernel(&kernel, visit, LIMBS_OF_64);
}
