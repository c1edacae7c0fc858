/* anyn over MPI: the answer that one core gives, from any number of ranks.
 *
 *     double sum;
 *     anyn_mpi_sum(x, n, &sum, MPI_COMM_WORLD);      x is this rank's part, on the host or a GPU
 *
 * The whole array is the ranks' parts end to end, in the order of their ranks, and indices count in
 * that. A rank may hold nothing. Each works on its own part, where its options say, and then one
 * MPI_Allreduce merges the exact partial results: a few kilobytes of host memory, however long the
 * array is. So MPI need not be CUDA-aware.
 *
 * Every call is collective over an intracommunicator, and gives all ranks the same answer. If any
 * rank fails, all return the status of the lowest that did, with its number and its cause in
 * anyn_message(), and leave their outputs as they were. All must make the same call, but ranks
 * that ask different questions with it fail in the same way. MPI's own errors go to the
 * communicator's handler; if that returns, so does the call, with ANYN_INVALID. Outputs are in host
 * memory.
 *
 * anyn has threads, though only the caller's uses MPI: ask MPI_Init_thread for MPI_THREAD_FUNNELED.
 *
 * Link with -lanyn_mpi -lanyn. */
#ifndef ANYN_MPI_H
#define ANYN_MPI_H

#include <anyn.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As anyn_reduce. The result's device is 0, since each rank has its own. */
anyn_status anyn_mpi_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                            anyn_result *result, MPI_Comm comm, const anyn_options *options);

/* These take the element type from the pointer `x`, and use the default options. The sum is the
 * true one, rounded once to a double. */
#define anyn_mpi_stats(x, n, result, comm)                                                         \
    anyn_mpi_reduce(x, n, ANYN_DTYPE_OF(x), ANYN_STATS, result, comm, NULL)
#define anyn_mpi_sum(x, n, sum, comm) anyn_mpi_sum_of(x, n, ANYN_DTYPE_OF(x), sum, comm)
anyn_status anyn_mpi_sum_of(const void *data, uint64_t count, anyn_dtype dtype, double *sum,
                            MPI_Comm comm);

/* As anyn_compare. The comparison's shape, if it has one, is that of the whole. */
anyn_status anyn_mpi_compare(const void *a, const void *b, uint64_t count,
                             const anyn_comparison *comparison, anyn_report *report, MPI_Comm comm,
                             const anyn_options *options);

/* For arrays that are spread in any other way, such as in blocks or round-robin: each rank adds its
 * chunks to a partial, with their indices in the whole, and these merge all the ranks' into each.
 */
anyn_status anyn_mpi_partial_merge(anyn_partial *partial, MPI_Comm comm);
anyn_status anyn_mpi_compare_merge(anyn_compare_partial *partial, MPI_Comm comm);

/* As anyn_primes_count, with a share of the work for each rank. `found` gets this rank's device. */
anyn_status anyn_mpi_primes_count(uint64_t lo, uint64_t hi, anyn_primes *found, MPI_Comm comm,
                                  const anyn_options *options);

/* Gives the ranks on each machine its GPUs in turn, as ANYN_GPU(n), and round again if there are
 * more ranks than GPUs. A machine with none is ANYN_NO_GPU. */
anyn_status anyn_mpi_local_gpu(int *device, MPI_Comm comm);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
