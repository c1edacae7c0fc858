/* The life of one rank of anyn-mpi. */
#ifndef ANYN_MPI_WORLD_H
#define ANYN_MPI_WORLD_H

#include "cli/command.h"

struct process {
    int argc;
    char **argv;
    struct team team;
    int local_rank; /* its number among the ranks on its machine */
};

/* For EXIT_ERROR, it must have called complain. */
typedef enum exit_status rank_job(struct process *process);

/* Starts MPI, runs the job and ends MPI. All ranks end with the same status: the highest of the
 * jobs'. A failure on any stops the rest, wherever they are, and the first rank prints its cause.
 */
enum exit_status world_run(int argc, char **argv, rank_job *job);

#endif
