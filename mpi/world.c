/* The job has a thread of its own, and the main thread listens for the alarm. So a rank can be
 * stopped even while it waits for a pipe, or is deep in a long count. */
#include "mpi/world.h"

#include "jobs/shared/failure.h"
#include "mpi/alarm.h"
#include "mpi/cores.h"
#include "mpi/exchange.h"
#include "mpi/machine.h"
#include "mpi/meeting.h"

#include <pthread.h>
#include <unistd.h>

struct run {
    struct process process;
    rank_job *job;
    enum exit_status status;
};

/* The two threads take turns with MPI. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static struct failure complaint;

enum exit_status complain(void)
{
    failure_note(&complaint, ANYN_INVALID);
    return EXIT_ERROR;
}

static anyn_status exchange_in_turn(struct exchange exchange)
{
    pthread_mutex_lock(&turn);
    anyn_status status = exchange_make(exchange);
    pthread_mutex_unlock(&turn);
    return status;
}

static void *run_job(void *context)
{
    struct run *run = context;
    run->status = run->job(&run->process);
    return NULL;
}

/* Returns whether the job has ended. If not, it never gets another turn. */
static bool watch(pthread_t job)
{
    enum { NANOSECONDS_BETWEEN_CHECKS = 100000000, SECOND = 1000000000 };
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_nsec += NANOSECONDS_BETWEEN_CHECKS;
        until.tv_sec += until.tv_nsec / SECOND;
        until.tv_nsec %= SECOND;
        if (pthread_clockjoin_np(job, NULL, CLOCK_MONOTONIC, &until) == 0)
            return true;
        pthread_mutex_lock(&turn);
        if (alarm_check())
            return false;
        pthread_mutex_unlock(&turn);
    }
}

static void find_place(struct process *process)
{
    int rank;
    int ranks;
    MPI_Comm machine;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    process->team = (struct team){.rank = rank, .size = ranks, .make = exchange_in_turn};
    machine_of(MPI_COMM_WORLD, &machine);
    MPI_Comm_rank(machine, &process->local_rank);
    share_cores(machine);
    MPI_Comm_free(&machine);
    alarm_arm(rank, ranks);
}

static anyn_status start_job(pthread_t *thread, struct run *run, int thread_support)
{
    if (thread_support < MPI_THREAD_SERIALIZED)
        return FAIL(ANYN_INVALID, "this MPI does not offer MPI_THREAD_SERIALIZED");
    if (pthread_create(thread, NULL, run_job, run) != 0)
        return FAIL(ANYN_NO_MEMORY, "cannot start a thread");
    return ANYN_OK;
}

static enum exit_status leave(const struct team *team, enum exit_status ours)
{
    struct attendance last = {.has_failed = ours == EXIT_ERROR && failure_status(&complaint),
                              .input = team->input,
                              .answer = ours};
    bool is_well = meeting_attend(&last) == ANYN_OK;
    if (!is_well && team->rank == 0)
        print_message();
    alarm_disarm();
    MPI_Finalize();
    return is_well ? (enum exit_status)last.answer : EXIT_ERROR;
}

enum exit_status world_run(int argc, char **argv, rank_job *job)
{
    int thread_support;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_support);
    struct run run = {.process = {.argc = argc, .argv = argv}, .job = job};
    find_place(&run.process);

    pthread_t thread;
    if (start_job(&thread, &run, thread_support) != ANYN_OK)
        run.status = complain();
    else if (!watch(thread))
        _exit(leave(&run.process.team, EXIT_YES)); /* exit would clean up under the job's feet */
    return leave(&run.process.team, run.status);
}
