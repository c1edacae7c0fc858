/* The calls that count primes. They choose a method and a device, and take their share. */
#include "core/gpu_choice.h"
#include "count/backends.h"
#include "cpu/float_mode.h"
#include "cpu/threads.h"
#include "primes/range.h"
#include "primes/sieve.h"

static int pass_on_progress(double done, void *stages)
{
    return report_stage(stages, done) != ANYN_OK;
}

anyn_options options_for_stages(struct stages *stages)
{
    anyn_options options = *stages->reporter.options;
    options.progress = options.progress ? pass_on_progress : NULL;
    options.progress_context = stages;
    return options;
}

static anyn_status sieve_share(anyn_primes *found, struct stretch range, struct share share,
                               const anyn_options *options)
{
    struct stages stages = {.reporter.options = options};
    anyn_options for_parts = options_for_stages(&stages);
    struct stretch parts[MOST_PARTS];
    unsigned count = share_range(parts, range, share);
    /* The highest comes last, to name the device. */
    while (count-- != 0) {
        anyn_primes part;
        next_stage(&stages, ((double)(parts[count].hi - parts[count].lo) + 1) * share.count /
                                ((double)(range.hi - range.lo) + 1));
        TRY(count_by_sieve(parts[count], &part, &for_parts));
        *found = (anyn_primes){.count = found->count + part.count, .device = part.device};
    }
    return ANYN_OK;
}

/* What one thread takes for pi(x), roughly: it grows as x^(2/3) over the square of x's length. */
static uint64_t leaves_nanoseconds(uint64_t x)
{
    enum { AT_LEAST = 20000, PER_LEAF = 160 };
    if (x < FIRST_PLANNED)
        return 0;
    uint64_t bits = highest_bit(x) + 1;
    uint64_t cube_root = plan_for(x, (struct tuning){0, 0}, (struct share){0, 1}).cube_root;
    return AT_LEAST + cube_root * cube_root * PER_LEAF / (bits * bits);
}

/* Adds the share of pi(x). */
static anyn_status add_count_to(anyn_primes *found, uint64_t x, struct share share,
                                const anyn_options *options)
{
    enum { WARM_GPU_NANOSECONDS = 200000, NANOSECONDS_WORTH_A_THREAD = 500000 };
    if (x < FIRST_PLANNED)
        return sieve_share(found, (struct stretch){0, x}, share, options);
    int device = options->device;
    uint64_t on_cpu = leaves_nanoseconds(x) / share.count;
    on_cpu /= threads_for(on_cpu / NANOSECONDS_WORTH_A_THREAD + 1, options->threads);
    struct work work = {on_cpu, WARM_GPU_NANOSECONDS, count_warm_up, sieve_is_warm};
    if (device == ANYN_AUTO)
        device = device_worth_using(work, options->stream);
    /* Other shares may be on other devices, and all must have the same leaves. */
    struct plan plan = plan_for(x, tuning_for(x, device != ANYN_CPU && share.count == 1), share);
    uint64_t sum = 0;
    anyn_status status = device == ANYN_CPU ? ANYN_OK : count_on_gpu(&sum, &plan, options, device);
    if (status == ANYN_NO_MEMORY && options->device == ANYN_AUTO)
        device = ANYN_CPU;
    TRY(device == ANYN_CPU ? count_on_cpu(&sum, &plan, options) : status);
    *found = (anyn_primes){.count = found->count + sum, .device = device};
    return ANYN_OK;
}

static anyn_status subtract_counts(anyn_primes *found, struct stretch range, struct share share,
                                   const anyn_options *options)
{
    struct stages stages = {.reporter.options = options};
    anyn_options for_ends = options_for_stages(&stages);
    if (range.lo != 0) {
        double low = (double)leaves_nanoseconds(range.lo - 1);
        next_stage(&stages, low / (low + (double)leaves_nanoseconds(range.hi) + 1));
        TRY(add_count_to(found, range.lo - 1, share, &for_ends));
        found->count = -found->count;
    }
    next_stage(&stages, 1 - stages.span);
    return add_count_to(found, range.hi, share, &for_ends);
}

/* Both methods gain about as much from threads or a GPU, so one thread's times decide, and every
 * share decides alike. But a GPU can sieve this much in the time that it takes to launch the other
 * method's kernels. */
static bool is_sieved(struct stretch range, struct share share, const anyn_options *options)
{
    enum { GPU_SIEVES_FIRST = 2000000000 };
    if (options->count_method != 0)
        return options->count_method == ANYN_SIEVE;
    if (options->device >= ANYN_GPU(0) && share.count == 1 &&
        range.hi - range.lo < GPU_SIEVES_FIRST)
        return true;
    return range.hi < FIRST_PLANNED ||
           sieve_nanoseconds(range, 1) <
               leaves_nanoseconds(range.hi) + leaves_nanoseconds(range.lo);
}

/* Not inlined, so that its estimates stay in the default floating-point mode. */
static __attribute__((noinline)) anyn_status count_share(anyn_primes *found, struct stretch range,
                                                         struct share share,
                                                         const anyn_options *options)
{
    return is_sieved(range, share, options) ? sieve_share(found, range, share, options)
                                            : subtract_counts(found, range, share, options);
}

anyn_status anyn_primes_count_share(uint64_t lo, uint64_t hi, uint32_t share, uint32_t shares,
                                    anyn_primes *found, const anyn_options *options)
{
    struct stretch range = {lo, hi};
    struct share mine = {share, shares};
    TRY(check_range(range, found, &options));
    if (share >= shares)
        return FAIL(ANYN_INVALID, "there is no share %u of %u: the first is 0", share, shares);
    if (options->count_method > ANYN_COMBINATORIAL)
        return FAIL(ANYN_INVALID, "count_method is %u, not 0, ANYN_SIEVE or ANYN_COMBINATORIAL",
                    options->count_method);
    anyn_primes sum = {.device = options->device == ANYN_AUTO ? ANYN_CPU : options->device};
    float_mode callers = use_default_float_mode();
    anyn_status status = count_share(&sum, range, mine, options);
    restore_float_mode(&callers);
    TRY(status);
    *found = sum;
    return ANYN_OK;
}

anyn_status anyn_primes_count(uint64_t lo, uint64_t hi, anyn_primes *found,
                              const anyn_options *options)
{
    return anyn_primes_count_share(lo, hi, 0, 1, found, options);
}
