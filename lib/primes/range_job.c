#include "primes/range_job.h"

#include "cpu/copy.h"

anyn_status job_take(struct range_job *job, const uint64_t *primes, uint64_t count)
{
    count = min_u64(count, job_room(job));
    if (count == 0)
        return ANYN_OK;
    bool cancels = job->sink && job->sink(primes, count, job->sink_context) != 0;
    TRY(gpu_resume());
    if (cancels)
        return FAIL(ANYN_CANCELLED, "cancelled by the sink");
    if (job->array && job->memory.kind == MEMORY_DEVICE)
        TRY(gpu_copy(job->array + job->count, primes, count * sizeof *primes, job->memory.device));
    else if (job->array)
        parallel_copy(job->array + job->count, primes, count * sizeof *primes,
                      job->options->threads);
    job->count += count;
    return ANYN_OK;
}

anyn_status job_report(struct range_job *job, uint64_t reached)
{
    if (!job->options->progress)
        return ANYN_OK;
    /* A list ends with its range or with its array, whichever is first. */
    double of_range =
        (double)(reached - job->whole.lo) / ((double)(job->whole.hi - job->whole.lo) + 1);
    double of_array = (double)job->count / (double)job->capacity;
    return report_progress(&job->reporter, of_range > of_array ? of_range : of_array);
}
