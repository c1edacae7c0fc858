/* What each rank brings to a collective call of the library: its partial result, or why it has
 * none. All calls exchange the same record, so a failure costs no second round. */
#ifndef ANYN_MPI_BALLOT_H
#define ANYN_MPI_BALLOT_H

#include "anyn/mpi.h"
#include "core/status.h"

enum subject { ON_REDUCTION = 1, ON_COMPARISON, ON_PRIMES, ON_SUCCESS };

struct ballot {
    uint64_t subject;
    int32_t status, failed_rank;
    union {
        anyn_partial reduction;
        anyn_compare_partial comparison;
        struct prime_share {
            uint64_t lo, hi, method, count;
        } primes;
        char cause[MESSAGE_BYTES]; /* unless the status is ANYN_OK */
    };
};

/* The library's FAIL, since libanyn does not export set_message. */
anyn_status refuse(anyn_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For what an MPI call has returned. */
anyn_status status_of_mpi(int error);

/* Fails, on this rank alone, if there can be no exchange over `comm`. */
anyn_status check_communicator(MPI_Comm comm);

/* `status` is that of filling the ballot in. Returns the same on every rank; if that is ANYN_OK,
 * the ballot is the merger of them all. */
anyn_status ballot_cast(struct ballot *ballot, anyn_status status, MPI_Comm comm);

#endif
