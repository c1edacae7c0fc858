/* What counting needs of the calls on ranges. */
#ifndef ANYN_PRIMES_RANGE_H
#define ANYN_PRIMES_RANGE_H

#include "primes/range_job.h"

/* Refuses bad arguments and a GPU that is not there, and replaces NULL options by the defaults. */
anyn_status check_range(struct stretch range, const anyn_primes *found,
                        const anyn_options **options);

/* What a CPU takes, roughly. `most_threads` may be 0 for all. */
uint64_t sieve_nanoseconds(struct stretch stretch, unsigned most_threads);

/* For ANYN_AUTO, from the job's nanoseconds on the CPU, and the least that it takes on a GPU. */
int device_worth_using(uint64_t on_cpu, uint64_t on_warm_gpu, const anyn_options *options);

/* For one of several processes on a machine, before it counts: the GPU worth using is not gpu:0 but
 * this one, counting round them all. CUDA is still started only for work that repays it. */
void take_turn_with_gpus(unsigned turn);

anyn_status count_by_sieve(struct stretch range, anyn_primes *found, const anyn_options *options);

#endif
