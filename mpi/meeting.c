#include "mpi/meeting.h"

#include "core/clock.h"
#include "core/shared.h"
#include "jobs/shared/failure.h"
#include "mpi/alarm.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>

enum {
    SPIN_NANOSECONDS = 200000, /* enough for ranks that arrive together */
    LONGEST_NAP_NANOSECONDS = 2000000,

    /* Most failures strike all ranks, and then the first one's message is the plainest. So the
     * others get this long to fail by themselves. */
    GRACE_NANOSECONDS = 1000000000
};

/* The meeting keeps the highest of each word, so it keeps the lowest of a complement. */
enum { NOT_FAILURE, FINGERPRINT, NOT_FINGERPRINT, ANSWER, WORDS };

/* MPI's own waiting would keep a core from the ranks that are still at work. */
static void wait_for(MPI_Request *request, bool has_failed)
{
    int64_t start = nanoseconds();
    for (int is_done; MPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done;) {
        int64_t waited = nanoseconds() - start;
        if (has_failed && waited > GRACE_NANOSECONDS)
            alarm_sound();
        alarm_check();
        if (waited < SPIN_NANOSECONDS)
            sched_yield();
        else
            nanosleep(&(struct timespec){0, min_u64(waited / 16, LONGEST_NAP_NANOSECONDS)}, NULL);
    }
}

static anyn_status hear_cause(int failed_rank, int rank)
{
    char cause[MESSAGE_BYTES] = "";
    char machine[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(machine, &length);
    if (rank == failed_rank && rank != 0)
        snprintf(cause, sizeof cause, "%.900s (rank %d, on %.80s)", anyn_message(), rank, machine);
    else if (rank == failed_rank)
        snprintf(cause, sizeof cause, "%s", anyn_message());
    MPI_Bcast(cause, sizeof cause, MPI_CHAR, failed_rank, MPI_COMM_WORLD);
    return FAIL(ANYN_CANCELLED, "%s", cause);
}

static anyn_status attend(struct attendance *attendance)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    uint64_t words[WORDS] = {
        [NOT_FAILURE] = attendance->has_failed ? ~((uint64_t)attendance->input << 32 | rank) : 0,
        [FINGERPRINT] = attendance->fingerprint,
        [NOT_FINGERPRINT] = ~attendance->fingerprint,
        [ANSWER] = attendance->answer,
    };
    /* Without their top bits, they are ordered alike as signed and as unsigned numbers. */
    for (int i = 0; i < WORDS; i++)
        words[i] &= INT64_MAX;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, words, WORDS, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, &request);
    wait_for(&request, attendance->has_failed);

    if (words[NOT_FAILURE] != 0)
        return hear_cause((int)(uint32_t)~words[NOT_FAILURE], rank);
    if ((words[FINGERPRINT] ^ words[NOT_FINGERPRINT]) != INT64_MAX)
        return FAIL(ANYN_INVALID, "the ranks differ in their arguments, files or version of anyn");
    attendance->answer = words[ANSWER];
    return ANYN_OK;
}

anyn_status meeting_attend(struct attendance *attendance)
{
    static struct failure verdict;
    if (verdict.status == ANYN_OK)
        failure_note(&verdict, attend(attendance));
    return failure_status(&verdict);
}
