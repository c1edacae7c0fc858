/* Records of plain data as an MPI datatype, merged by a user-defined reduction. */
#ifndef ANYN_MPI_RECORDS_H
#define ANYN_MPI_RECORDS_H

#include <mpi.h>
#include <stddef.h>

/* Leaves the merger of all ranks' records in each one's. `merge` must be commutative, and `bytes` a
 * multiple of 8. Returns MPI's error code. */
static inline int records_merge(void *records, int count, size_t bytes, MPI_User_function *merge,
                                MPI_Comm comm)
{
    MPI_Datatype type;
    MPI_Op operation;
    MPI_Type_contiguous((int)(bytes / 8), MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge, 1, &operation);
    int error = MPI_Allreduce(MPI_IN_PLACE, records, count, type, operation, comm);
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
    return error;
}

#endif
