/* The ranks that share a machine, and its GPUs. */
#ifndef ANYN_MPI_MACHINE_H
#define ANYN_MPI_MACHINE_H

#include "core/status.h"

#include <mpi.h>

/* Returns MPI's error code. The caller frees `machine`. */
static inline int machine_of(MPI_Comm comm, MPI_Comm *machine)
{
    return MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, machine);
}

static inline anyn_status gpu_of_local_rank(int *device, int local_rank)
{
    int count;
    TRY(anyn_gpu_count(&count));
    *device = ANYN_GPU(local_rank % count);
    return ANYN_OK;
}

#endif
