#include "server/schedule.h"

#include "core/clock.h"
#include "server/clients.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>

enum {
    TRIAL_NANOSECONDS = SECOND / 4, /* what a person still takes for an answer at once */
    TRIAL_WORK_NANOSECONDS = SECOND / 40,
    LONGEST_TRIAL_NANOSECONDS = 2 * SECOND,
    MOST_TRIALS = 32 /* bounds the memory and the decoders that a crowd can start */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, job) jobs; /* the oldest first */
    uint64_t in_stage[JOB_LONG + 1];
} schedule = {.lock = PTHREAD_MUTEX_INITIALIZER,
              .changed = PTHREAD_COND_INITIALIZER,
              .jobs = TAILQ_HEAD_INITIALIZER(schedule.jobs)};

/* ---- Under the lock ------------------------------------------------------------------------ */

static void move_to(struct job *job, int stage)
{
    schedule.in_stage[job->stage]--;
    schedule.in_stage[stage]++;
    job->stage = stage;
}

static uint64_t trials(void)
{
    return schedule.in_stage[JOB_ON_TRIAL] + schedule.in_stage[JOB_SET_BACK];
}

static bool is_waiting(const struct job *job)
{
    return job->stage == JOB_ARRIVED || job->stage == JOB_QUEUED;
}

/* Gives each free place to the oldest job that waits for one. */
static void start_waiting_jobs(const struct limits *limits)
{
    if (schedule.in_stage[JOB_ARRIVED] + schedule.in_stage[JOB_QUEUED] == 0)
        return;
    for (struct job *job = TAILQ_FIRST(&schedule.jobs); job; job = TAILQ_NEXT(job, link)) {
        if (job->stage == JOB_ARRIVED && trials() < MOST_TRIALS)
            move_to(job, JOB_ON_TRIAL);
        else if (job->stage == JOB_QUEUED && schedule.in_stage[JOB_LONG] < limits->long_jobs)
            move_to(job, JOB_LONG);
        else
            continue;
        job->since = nanoseconds();
        pthread_cond_broadcast(&schedule.changed);
    }
}

static void stop(struct job *job, enum refusal why)
{
    job->why_stopped = why;
    job->stop = true;
    pthread_cond_broadcast(&schedule.changed);
}

static enum refusal explain_stop(const struct job *job, const struct limits *limits)
{
    if (job->why_stopped == TIME_LIMIT)
        return FAIL(TIME_LIMIT, "the job was stopped at the limit of %" PRIu64 " s (--max-time)",
                    limits->job_seconds);
    if (job->why_stopped == BUSY)
        return FAIL(BUSY, "the job waited %" PRIu64 " s for its turn (--max-time); try again later",
                    limits->job_seconds);
    return FAIL(CANCELLED, "the job was cancelled: the server is stopping, or the client hung up");
}

static enum refusal wait_for_turn(struct job *job, const struct limits *limits)
{
    job->since = nanoseconds();
    start_waiting_jobs(limits);
    while (is_waiting(job) && job->why_stopped == ACCEPTED)
        pthread_cond_wait(&schedule.changed, &schedule.lock);
    return job->why_stopped;
}

static enum refusal queue(struct job *job, const struct limits *limits)
{
    if (schedule.in_stage[JOB_LONG] == limits->long_jobs &&
        schedule.in_stage[JOB_QUEUED] >= limits->queue)
        return FAIL(QUEUE_FULL,
                    "this is a long job, and the limits are %" PRIu64 " running (--max-jobs) and "
                    "%" PRIu64 " waiting (--max-queue); try again later",
                    limits->long_jobs, limits->queue);
    move_to(job, JOB_QUEUED);
    job->stop = false;
    job->done = 0;
    return wait_for_turn(job, limits);
}

/* ---- Running ------------------------------------------------------------------------------- */

static void note_progress(void *context, const struct progress *progress)
{
    struct job *job = context;
    double of_input = progress->total != 0 ? (double)progress->done / (double)progress->total : 0;
    job->done = ((double)progress->input + of_input) / (double)max_u64(progress->inputs, 1);
}

/* The processor time of the job's thread. */
static int64_t work_of(const struct job *job)
{
    struct timespec time;
    clock_gettime(job->clock, &time);
    return time.tv_sec * (int64_t)SECOND + time.tv_nsec;
}

static enum refusal run_unlocked(struct job *job, job_function *run, void *context)
{
    pthread_mutex_unlock(&schedule.lock);
    enum refusal refusal = run(
        context, (struct listener){.notify = note_progress, .context = job, .stop = &job->stop});
    pthread_mutex_lock(&schedule.lock);
    return refusal;
}

static enum refusal take_turns(struct job *job, const struct limits *limits, job_function *run,
                               void *context)
{
    ADMIT(wait_for_turn(job, limits));
    enum refusal refusal = run_unlocked(job, run, context);
    if (refusal != CANCELLED || job->stage != JOB_SET_BACK || job->why_stopped != ACCEPTED)
        return refusal;
    ADMIT(queue(job, limits));
    return run_unlocked(job, run, context);
}

enum refusal schedule_run(struct job *job, const struct limits *limits, job_function *run,
                          void *context)
{
    pthread_getcpuclockid(pthread_self(), &job->clock);
    job->earlier_work = work_of(job);
    pthread_mutex_lock(&schedule.lock);
    TAILQ_INSERT_TAIL(&schedule.jobs, job, link);
    schedule.in_stage[JOB_ARRIVED]++;
    enum refusal refusal = take_turns(job, limits, run, context);
    schedule.in_stage[job->stage]--;
    TAILQ_REMOVE(&schedule.jobs, job, link);
    start_waiting_jobs(limits);
    pthread_mutex_unlock(&schedule.lock);
    return refusal != ACCEPTED && job->why_stopped != ACCEPTED ? explain_stop(job, limits)
                                                               : refusal;
}

/* ---- Watching ------------------------------------------------------------------------------ */

static bool has_hung_up(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}

/* On a crowded machine, a job of microseconds can wait out a whole trial for a core. One that does
 * no work itself may also be waiting for a decoder or a GPU, so it is excused only for a while. */
static bool has_had_trial(const struct job *job, int64_t now)
{
    int64_t age = now - job->since;
    return age > LONGEST_TRIAL_NANOSECONDS ||
           (age > TRIAL_NANOSECONDS && work_of(job) - job->earlier_work > TRIAL_WORK_NANOSECONDS);
}

static void end_trial(struct job *job, const struct limits *limits)
{
    bool has_place = schedule.in_stage[JOB_LONG] < limits->long_jobs;
    move_to(job, has_place ? JOB_LONG : JOB_SET_BACK);
    job->stop = !has_place;
}

void schedule_watch(const struct limits *limits, bool stops_all)
{
    pthread_mutex_lock(&schedule.lock);
    int64_t now = nanoseconds();
    for (struct job *job = TAILQ_FIRST(&schedule.jobs); job; job = TAILQ_NEXT(job, link)) {
        if (job->why_stopped != ACCEPTED)
            continue;
        if (stops_all || has_hung_up(job->socket))
            stop(job, CANCELLED);
        else if (now - job->since > (int64_t)limits->job_seconds * SECOND)
            stop(job, is_waiting(job) ? BUSY : TIME_LIMIT);
        else if (job->stage == JOB_ON_TRIAL && has_had_trial(job, now))
            end_trial(job, limits);
    }
    start_waiting_jobs(limits);
    pthread_mutex_unlock(&schedule.lock);
}

bool schedule_write_progress(FILE *out, const char *tag)
{
    pthread_mutex_lock(&schedule.lock);
    struct job *job = TAILQ_FIRST(&schedule.jobs);
    while (job && !(job->tag && strcmp(job->tag, tag) == 0))
        job = TAILQ_NEXT(job, link);
    if (job) {
        struct json json;
        json_start(&json, out);
        json_set(&json, "state", json_text(is_waiting(job) ? "queued" : "running"));
        json_set(&json, "done", json_float(job->done < 1 ? job->done : 1));
        json_finish(&json);
    }
    pthread_mutex_unlock(&schedule.lock);
    return job != NULL;
}

void schedule_set_json(struct json *json)
{
    json_open_record(json, "jobs");
    pthread_mutex_lock(&schedule.lock);
    json_set(json, "running", json_integer(trials() + schedule.in_stage[JOB_LONG]));
    json_set(json, "queued",
             json_integer(schedule.in_stage[JOB_ARRIVED] + schedule.in_stage[JOB_QUEUED]));
    pthread_mutex_unlock(&schedule.lock);
    json_close(json);
}
