/* When jobs run, and when they stop. Nothing foretells a job's cost, so each starts at once, on
 * trial. One that outlasts its trial is long, and only a few of those may go on. Any other is
 * stopped, waits its turn and starts afresh, which a job can do because it changes nothing. So a
 * short job never waits for a long one. */
#ifndef ANYN_SERVER_SCHEDULE_H
#define ANYN_SERVER_SCHEDULE_H

#include "jobs/shared/progress.h"
#include "server/refusal.h"
#include "server/settings.h"

#include <sys/queue.h>
#include <time.h>

/* Start from zeros and the first two fields. */
struct job {
    int socket;      /* the client's: if that hangs up, the job stops */
    const char *tag; /* by which the client asks for its progress; may be NULL */

    TAILQ_ENTRY(job) link;
    enum { JOB_ARRIVED, JOB_ON_TRIAL, JOB_SET_BACK, JOB_QUEUED, JOB_LONG } stage;
    int64_t since;        /* when it last began to run or to wait */
    clockid_t clock;      /* of its thread's processor time */
    int64_t earlier_work; /* on that, when it arrived */
    enum refusal why_stopped;
    atomic_bool stop;
    _Atomic double done;
};

/* It must soon end once the listener says to stop, and may then be called again. */
typedef enum refusal job_function(void *context, struct listener listener);

/* Runs a job on the calling thread. */
enum refusal schedule_run(struct job *job, const struct limits *limits, job_function *run,
                          void *context);

/* To be called many times a second. It ends trials, and stops the jobs that are out of time or have
 * lost their client; with `stops_all`, every job. */
void schedule_watch(const struct limits *limits, bool stops_all);

/* Writes the state of the job with that tag, if there is one. */
bool schedule_write_progress(FILE *out, const char *tag);

/* How many jobs are running, and how many are queued. */
void schedule_set_json(struct json *json);

#endif
