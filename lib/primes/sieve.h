/* What the calls on ranges need from each device. A stretch starts at 7 or later. */
#ifndef ANYN_PRIMES_SIEVE_H
#define ANYN_PRIMES_SIEVE_H

#include "cpu/threads.h"
#include "primes/range_job.h"

/* A stretch is sieved by the primes up to `limit`. */
struct depth {
    uint32_t limit;
    bool tests; /* that is short of the square root, so what survives must be tested */
};

/* A stretch is tested if that is quicker than finding the primes up to its root and their phases:
 * if it is `root_per_number` times shorter than the root. A prime is then worth sieving by only if
 * it is sure to have a multiple. */
static inline struct depth depth_for(struct stretch stretch, uint32_t root_per_number)
{
    enum { DEEPEST_BEFORE_TESTS = 1 << 20 };
    uint32_t root = square_root(stretch.hi);
    uint64_t width = stretch.hi - stretch.lo;
    if (width >= root / root_per_number)
        return (struct depth){root, false};
    return (struct depth){min_u64(width, DEEPEST_BEFORE_TESTS), true};
}

/* Threads share the tests, but each must find every phase. `threads` may be 0 for all. */
static inline struct depth cpu_depth_for(struct stretch stretch, unsigned threads)
{
    enum { ROOT_PER_NUMBER = 32, MOST_THREADS_COUNTED = 8 };
    return depth_for(stretch, ROOT_PER_NUMBER / threads_for(MOST_THREADS_COUNTED, threads));
}

/* Each adds the stretch's primes to the job, until that has no more room. */
anyn_status sieve_on_cpu(struct range_job *job, struct stretch stretch);
anyn_status sieve_on_gpu(struct range_job *job, struct stretch stretch, int device);

/* Loads the sieve's kernels and tables on a GPU; and whether that has been done. */
anyn_status sieve_warm_up(int device);
bool sieve_is_warm(int device);

/* The primes from 7 to `limit`, found on this thread. The caller frees them. */
anyn_status list_sieving_primes(uint32_t **primes, uint32_t *count, uint32_t limit);

#endif
