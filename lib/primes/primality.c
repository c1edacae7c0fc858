/* anyn_primes_test: it checks its arguments and hands the work to a device. */
#include "core/dtype.h"
#include "primes/primality_backends.h"

static anyn_status check_arrays(const void *numbers, uint64_t count, anyn_dtype dtype,
                                const uint8_t *flags)
{
    TRY(check_elements(count, dtype));
    if (is_float(dtype) || dtype == ANYN_BOOL)
        return FAIL(ANYN_INVALID, "only integers can be prime, and these numbers are %s",
                    anyn_dtype_name(dtype));
    if (count == 0)
        return ANYN_OK;
    REQUIRE(numbers);
    uintptr_t in = (uintptr_t)numbers;
    uintptr_t out = (uintptr_t)flags;
    if (flags && (out >= in ? out - in < count * size_of(dtype) : in - out < count))
        return FAIL(ANYN_INVALID, "`flags` overlaps `numbers`");
    return ANYN_OK;
}

static anyn_status run(struct test_job *job)
{
    struct numbers numbers = job->numbers;
    struct array_bytes arrays[] = {[NUMBERS] = {numbers.data, numbers.count * numbers.size},
                                   [FLAGS] = {numbers.flags, numbers.count}};
    TRY(place(&job->placement, arrays, numbers.flags ? 2 : 1, job->reporter.options));
    if (numbers.count == 0)
        return ANYN_OK;
    return job->placement.gpu == ANYN_CPU ? test_on_cpu(job, numbers) : test_with_gpu(job);
}

anyn_status anyn_primes_test(const void *numbers, uint64_t count, anyn_dtype dtype, uint8_t *flags,
                             anyn_primes *found, const anyn_options *options)
{
    TRY(check_options(&options));
    TRY(check_arrays(numbers, count, dtype, flags));
    TRY(check_on_host(found, "found"));
    struct test_job job = {
        .numbers = {.data = numbers,
                    .count = count,
                    .largest = all_bits(dtype) >> is_signed_integer(dtype),
                    .size = size_of(dtype)},
        .reporter = {options},
    };
    job.numbers.flags = flags;
    TRY(run(&job));
    *found = (anyn_primes){.count = job.primes, .device = job.placement.device};
    return ANYN_OK;
}
