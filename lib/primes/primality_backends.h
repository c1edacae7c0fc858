/* What anyn_primes_test needs from each device. */
#ifndef ANYN_PRIMES_PRIMALITY_BACKENDS_H
#define ANYN_PRIMES_PRIMALITY_BACKENDS_H

#include "core/placement.h"
#include "core/reporter.h"
#include "primes/primality_numbers.h"

/* The numbers that a thread takes at once. They stay in its first-level cache, and leave enough
 * survivors that the last round of lanes, half empty, matters little. */
enum { TEST_BLOCK = 2048 };

/* Returns how many are prime. The build compiles primality_cpu.c into one of these for each width
 * of limb and instruction set. */
typedef uint64_t test_kernel(struct numbers numbers);

/* The order of the arrays in a placement. */
enum { NUMBERS, FLAGS };

/* One call, on one number or more. */
struct test_job {
    struct numbers numbers;
    struct placement placement;
    struct reporter reporter;
    uint64_t tested, primes; /* so far */
};

/* Fails if the caller cancels what is left. */
static inline anyn_status add_tested(struct test_job *job, uint64_t tested, uint64_t primes)
{
    job->tested += tested;
    job->primes += primes;
    if (job->tested == job->numbers.count)
        return ANYN_OK;
    return report_progress(&job->reporter, (double)job->tested / (double)job->numbers.count);
}

/* Adds to the job some of its numbers, which are in host memory. */
anyn_status test_on_cpu(struct test_job *job, struct numbers numbers);

/* For all work that involves a GPU: as the worker, or only as the holder of an array. */
anyn_status test_with_gpu(struct test_job *job);

#endif
