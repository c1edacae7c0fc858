#ifndef ANYN_MPI_CORES_H
#define ANYN_MPI_CORES_H

#include <mpi.h>

/* Sets ANYN_THREADS, unless the user has, so that a machine's ranks have one thread for each core
 * between them. It is collective, and must come before the first use of the threads. */
void share_cores(MPI_Comm machine);

#endif
