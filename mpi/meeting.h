/* Where the ranks of anyn-mpi wait for each other. Every meeting exchanges the same few words, so
 * a rank that has failed can attend whichever the others come to next. */
#ifndef ANYN_MPI_MEETING_H
#define ANYN_MPI_MEETING_H

#include "anyn.h"

#include <stdbool.h>

struct attendance {
    bool has_failed;      /* for the cause in anyn_message() */
    uint32_t input;       /* if so, on which: the earliest failure is reported */
    uint64_t fingerprint; /* of what it is about to do; all must agree */
    uint64_t answer;
};

/* Fails on every rank or on none, with the same message. Otherwise the attendance's answer becomes
 * the highest of them all. A rank sleeps while it waits. After a failure there are no more
 * meetings, and every call repeats it. */
anyn_status meeting_attend(struct attendance *attendance);

#endif
