/* The calls that sieve a range, to count or list. They check arguments, cut the range into
 * stretches and choose a device for each. */
#include "primes/range.h"

#include "core/gpu_choice.h"
#include "primes/sieve.h"

#include <inttypes.h>

/* A stream starts with a stretch that takes under a millisecond at any height. Longer ones follow,
 * and only a sink that takes a million primes waits for a GPU, or a full sieve, to start. */
enum { FIRST_STREAMED = 1 << 14, STREAM_GROWTH = 32, LAST_SHORT_STREAMED = 1 << 24 };

uint64_t sieve_nanoseconds(struct stretch stretch, unsigned most_threads)
{
    enum { TESTED_NANOSECONDS = 12, SIEVED_PER_NANOSECOND = 8, ROOT_PER_NANOSECOND = 2 };
    uint64_t width = min_u64(stretch.hi - stretch.lo, 1ULL << 58);
    /* Larger primes miss more caches: a number costs 3 times as much at 2^50, and 11 at 2^60. */
    uint64_t height = highest_bit(stretch.hi >> 30 | 1);
    uint64_t slowdown = 1 + height * height * height * height / 80000;
    struct depth depth = cpu_depth_for(stretch, most_threads);
    unsigned threads = threads_for(MAX_THREADS, most_threads);
    return depth.tests ? width * TESTED_NANOSECONDS / threads
                       : width * slowdown / SIEVED_PER_NANOSECOND / threads +
                             depth.limit / ROOT_PER_NANOSECOND;
}

static int device_for(const struct range_job *job, struct stretch stretch)
{
    enum { WARM_GPU_NANOSECONDS = 30000 };
    if (job->options->device != ANYN_AUTO)
        return job->options->device;
    if (job->memory.kind >= MEMORY_MANAGED)
        return job->memory.device;
    struct work work = {sieve_nanoseconds(stretch, job->options->threads), WARM_GPU_NANOSECONDS,
                        sieve_warm_up, sieve_is_warm};
    return device_worth_using(work, job->options->stream);
}

/* Primes near x are ln x apart on average, which is under 3/4 of its length in bits. So this is
 * nearly always wide enough to fill a list, and if not, another stretch follows. */
static uint64_t width_to_hold(uint64_t primes, uint64_t lo)
{
    enum { SPARE_PRIMES = 64, MOST_BITS = 64 };
    if (primes >= (UINT64_MAX - lo) / MOST_BITS)
        return UINT64_MAX;
    uint64_t bits = 64 - leading_zeros(lo + primes * MOST_BITS);
    return (primes + SPARE_PRIMES) * (bits * 3 / 4 + 1);
}

/* Those that the wheel leaves out. */
static anyn_status take_first_primes(struct range_job *job)
{
    static const uint64_t primes[] = {2, 3, 5};
    int from = 0;
    int to = 0;
    for (int i = 0; i < 3; i++) {
        from += primes[i] < job->whole.lo;
        to += primes[i] <= job->whole.hi;
    }
    return job_take(job, primes + from, to - from);
}

/* A stretch costs what its far end needs, so even long ones grow by steps: a stream's end may be
 * far beyond what its sink wants. */
static uint64_t next_streamed(uint64_t width, uint64_t lo)
{
    uint64_t grown = width < UINT64_MAX / STREAM_GROWTH ? width * STREAM_GROWTH : UINT64_MAX;
    return width < LAST_SHORT_STREAMED ? grown : max_u64(grown, lo);
}

static anyn_status sieve_stretches(struct range_job *job, int *device)
{
    uint64_t hi = job->whole.hi;
    uint64_t streamed = job->sink ? FIRST_STREAMED : UINT64_MAX;
    for (uint64_t lo = max_u64(job->whole.lo, FIRST_WHEEL_PRIME); lo <= hi && job_room(job) != 0;) {
        uint64_t width = min_u64(streamed, width_to_hold(job_room(job), lo));
        struct stretch stretch = {lo, lo + min_u64(width, hi - lo)};
        *device = device_for(job, stretch);
        TRY(*device == ANYN_CPU ? sieve_on_cpu(job, stretch) : sieve_on_gpu(job, stretch, *device));
        if (stretch.hi == hi)
            break;
        lo = stretch.hi + 1;
        streamed = next_streamed(streamed, lo);
    }
    return ANYN_OK;
}

anyn_status check_range(struct stretch range, const anyn_primes *found,
                        const anyn_options **options)
{
    TRY(check_options(options));
    TRY(check_on_host(found, "found"));
    if (range.lo > range.hi)
        return FAIL(ANYN_INVALID, "the range starts at %" PRIu64 ", after its end at %" PRIu64,
                    range.lo, range.hi);
    return (*options)->device >= ANYN_GPU(0) ? gpu_check((*options)->device) : ANYN_OK;
}

static anyn_status run(struct range_job *job, anyn_primes *found)
{
    job->reporter.options = job->options;
    int device = device_for(job, (struct stretch){0, 0});
    /* The stream's earlier work may still be using the array. */
    if (job->memory.kind != MEMORY_HOST)
        TRY(anyn_synchronize(job->memory.device, job->options->stream));
    TRY(take_first_primes(job));
    TRY(sieve_stretches(job, &device));
    *found = (anyn_primes){.count = job->count, .device = device};
    return ANYN_OK;
}

anyn_status count_by_sieve(struct stretch range, anyn_primes *found, const anyn_options *options)
{
    struct range_job job = {.whole = range, .options = options, .capacity = UINT64_MAX};
    return run(&job, found);
}

anyn_status anyn_primes_list(uint64_t lo, uint64_t hi, uint64_t *primes, uint64_t capacity,
                             anyn_primes *found, const anyn_options *options)
{
    struct range_job job = {
        .whole = {lo, hi}, .options = options, .capacity = capacity, .array = primes};
    if (capacity != 0)
        REQUIRE(primes);
    if ((uintptr_t)primes % sizeof *primes != 0)
        return FAIL(ANYN_INVALID, "`primes` is not aligned to 8 bytes");
    TRY(check_elements(capacity, ANYN_U64));
    TRY(gpu_find_memory(&job.memory, primes, capacity * sizeof *primes));
    TRY(check_range(job.whole, found, &job.options));
    return run(&job, found);
}

anyn_status anyn_primes_stream(uint64_t lo, uint64_t hi, anyn_primes_sink *sink, void *context,
                               anyn_primes *found, const anyn_options *options)
{
    struct range_job job = {.whole = {lo, hi},
                            .options = options,
                            .capacity = UINT64_MAX,
                            .sink = sink,
                            .sink_context = context};
    REQUIRE(sink);
    TRY(check_range(job.whole, found, &job.options));
    return run(&job, found);
}
