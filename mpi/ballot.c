#include "mpi/ballot.h"

#include "core/status.h"
#include "mpi/records.h"

#include <stdarg.h>
#include <stdio.h>

enum { NO_ONE_RANK = INT32_MAX }; /* is to blame for a disagreement */

anyn_status refuse(anyn_status status, const char *format, ...)
{
    char text[sizeof((struct ballot){0}.cause)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    anyn_set_message(text);
    return status;
}

anyn_status status_of_mpi(int error)
{
    if (error == MPI_SUCCESS)
        return ANYN_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(error, text, &length);
    return refuse(ANYN_INVALID, "MPI failed: %s", text);
}

anyn_status check_communicator(MPI_Comm comm)
{
    int has_started;
    int has_ended;
    int is_between_groups;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return refuse(ANYN_INVALID, "the call must come between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return refuse(ANYN_INVALID, "`comm` is MPI_COMM_NULL");
    TRY(status_of_mpi(MPI_Comm_test_inter(comm, &is_between_groups)));
    return is_between_groups ? refuse(ANYN_INVALID, "`comm` is an intercommunicator") : ANYN_OK;
}

static void spoil(struct ballot *ballot, anyn_status status, int rank)
{
    ballot->status = status;
    ballot->failed_rank = rank;
    snprintf(ballot->cause, sizeof ballot->cause, "%s", anyn_message());
}

static anyn_status merge_primes(struct prime_share *share, const struct prime_share *other)
{
    if (share->lo != other->lo || share->hi != other->hi || share->method != other->method)
        return refuse(ANYN_INVALID, "the two counts differ in range or method");
    share->count += other->count;
    return ANYN_OK;
}

static anyn_status merge_results(struct ballot *ballot, const struct ballot *other)
{
    if (ballot->subject != other->subject)
        return refuse(ANYN_INVALID, "they are in different calls");
    switch (ballot->subject) {
    case ON_REDUCTION: return anyn_partial_merge(&ballot->reduction, &other->reduction);
    case ON_COMPARISON: return anyn_compare_merge(&ballot->comparison, &other->comparison);
    case ON_PRIMES: return merge_primes(&ballot->primes, &other->primes);
    default: return ANYN_OK;
    }
}

static void merge_ballot(struct ballot *ballot, const struct ballot *other)
{
    if (ballot->status == ANYN_OK && other->status == ANYN_OK) {
        anyn_status status = merge_results(ballot, other);
        if (status != ANYN_OK)
            spoil(ballot, status, NO_ONE_RANK);
    } else if (ballot->status == ANYN_OK ||
               (other->status != ANYN_OK && other->failed_rank < ballot->failed_rank)) {
        *ballot = *other;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's */
static void merge_ballots(void *others, void *ballots, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        merge_ballot((struct ballot *)ballots + i, (const struct ballot *)others + i);
}

anyn_status ballot_cast(struct ballot *ballot, anyn_status status, MPI_Comm comm)
{
    int rank;
    TRY(status_of_mpi(MPI_Comm_rank(comm, &rank)));
    if (status != ANYN_OK)
        spoil(ballot, status, rank);
    TRY(status_of_mpi(records_merge(ballot, 1, sizeof *ballot, merge_ballots, comm)));
    if (ballot->status == ANYN_OK)
        return ANYN_OK;
    if (ballot->failed_rank == NO_ONE_RANK)
        return refuse(ballot->status, "the ranks' results cannot be merged: %s", ballot->cause);
    return refuse(ballot->status, "rank %d: %s", ballot->failed_rank, ballot->cause);
}
