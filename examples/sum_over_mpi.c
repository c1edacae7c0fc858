/* The alternating harmonic series, spread over ranks. MPI_SUM of each rank's running total changes
 * with their number, and the exact sum does not.
 * Build it with: mpicc sum_over_mpi.c -lanyn_mpi -lanyn */
#include <anyn/mpi.h>
#include <stdio.h>

enum { TERMS = 1000000 };

int main(int argc, char **argv)
{
    static double terms[TERMS];
    int rank;
    int ranks;
    int thread_support; /* anyn has threads of its own, which leave MPI alone */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int count = 0;
    double drifting = 0;
    for (int k = 1 + rank; k <= TERMS; k += ranks) {
        terms[count] = (k % 2 ? 1.0 : -1.0) / k;
        drifting += terms[count++];
    }
    MPI_Allreduce(MPI_IN_PLACE, &drifting, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    double sum;
    anyn_status status = anyn_mpi_sum(terms, count, &sum, MPI_COMM_WORLD);
    if (rank == 0 && status == ANYN_OK)
        printf("exactly %.17g, where MPI_SUM gives %.17g\n", sum, drifting);
    else if (rank == 0)
        fprintf(stderr, "%s\n", anyn_message());
    MPI_Finalize();
    return status != ANYN_OK;
}
