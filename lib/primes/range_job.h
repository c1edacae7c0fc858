/* One call on a range: where its primes go, and who hears how far it has got. The entry points cut
 * the range into stretches, and hand each to a back end. */
#ifndef ANYN_PRIMES_RANGE_JOB_H
#define ANYN_PRIMES_RANGE_JOB_H

#include "core/placement.h"
#include "core/reporter.h"
#include "primes/wheel.h"

struct range_job {
    struct stretch whole;
    const anyn_options *options;
    uint64_t count, capacity;
    /* The primes go to an array or a sink. With neither, they are only counted. */
    uint64_t *array;
    struct memory memory; /* the array's */
    anyn_primes_sink *sink;
    void *sink_context;
    struct reporter reporter;
};

static inline bool job_lists(const struct range_job *job)
{
    return job->array || job->sink;
}

static inline uint64_t job_room(const struct range_job *job)
{
    return job->capacity - job->count;
}

/* Takes as many of the next primes, from host memory, as there is room for. */
anyn_status job_take(struct range_job *job, const uint64_t *primes, uint64_t count);

/* Tells the caller, if it is time to, that the range is done up to `reached`. */
anyn_status job_report(struct range_job *job, uint64_t reached);

#endif
