#include "mpi/cores.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* A launcher may bind ranks to cores of their own, to a socket that they share, or to nothing. So
 * each core is divided among the ranks that may run on it. */
void share_cores(MPI_Comm machine)
{
    cpu_set_t ours;
    int users[CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof ours, &ours) != 0)
        CPU_ZERO(&ours);
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &ours) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);

    double cores = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        cores += CPU_ISSET(core, &ours) ? 1.0 / users[core] : 0;
    char threads[32];
    snprintf(threads, sizeof threads, "%.0f", cores < 1 ? 1 : cores);
    if (cores != 0)
        setenv("ANYN_THREADS", threads, 0);
}
