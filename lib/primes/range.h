/* What counting needs of the calls on ranges. */
#ifndef ANYN_PRIMES_RANGE_H
#define ANYN_PRIMES_RANGE_H

#include "primes/range_job.h"

/* Refuses bad arguments and a GPU that is not there, and replaces NULL options by the defaults. */
anyn_status check_range(struct stretch range, const anyn_primes *found,
                        const anyn_options **options);

/* What a CPU takes, roughly. `most_threads` may be 0 for all. */
uint64_t sieve_nanoseconds(struct stretch stretch, unsigned most_threads);

anyn_status count_by_sieve(struct stretch range, anyn_primes *found, const anyn_options *options);

#endif
