/* The entry points of libanyn_mpi. Whatever goes wrong on one rank, it still casts its ballot. */
#include "core/status.h"
#include "mpi/ballot.h"
#include "mpi/machine.h"

#include <inttypes.h>

static anyn_status require(const void *pointer, const char *name)
{
    return pointer ? ANYN_OK : refuse(ANYN_INVALID, "`%s` is NULL", name);
}

/* The index in the whole at which this rank's part starts. */
static anyn_status find_start(uint64_t *first, uint64_t count, MPI_Comm comm)
{
    uint64_t end;
    TRY(check_communicator(comm));
    TRY(status_of_mpi(MPI_Scan(&count, &end, 1, MPI_UINT64_T, MPI_SUM, comm)));
    *first = end - count;
    return ANYN_OK;
}

/* ---- Reductions ---------------------------------------------------------------------------- */

/* `status` is that of the caller's own checks. */
static anyn_status reduce(anyn_status status, const void *data, uint64_t count, anyn_dtype dtype,
                          unsigned figures, anyn_result *result, MPI_Comm comm,
                          const anyn_options *options)
{
    uint64_t first;
    struct ballot ballot = {.subject = ON_REDUCTION};
    TRY(find_start(&first, count, comm));
    if (status == ANYN_OK)
        status = anyn_partial_start(&ballot.reduction, dtype, figures, options);
    if (status == ANYN_OK)
        status = anyn_partial_add(&ballot.reduction, data, count, first, options);
    TRY(ballot_cast(&ballot, status, comm));
    return anyn_partial_finish(&ballot.reduction, result);
}

anyn_status anyn_mpi_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                            anyn_result *result, MPI_Comm comm, const anyn_options *options)
{
    return reduce(require(result, "result"), data, count, dtype, figures, result, comm, options);
}

anyn_status anyn_mpi_sum_of(const void *data, uint64_t count, anyn_dtype dtype, double *sum,
                            MPI_Comm comm)
{
    anyn_result result;
    TRY(reduce(require(sum, "sum"), data, count, dtype, ANYN_SUM, &result, comm, NULL));
    return anyn_copy(sum, &result.sum, sizeof *sum);
}

anyn_status anyn_mpi_partial_merge(anyn_partial *partial, MPI_Comm comm)
{
    struct ballot ballot = {.subject = ON_REDUCTION};
    TRY(check_communicator(comm));
    if (partial)
        ballot.reduction = *partial;
    TRY(ballot_cast(&ballot, require(partial, "partial"), comm));
    return anyn_copy(partial, &ballot.reduction, sizeof *partial);
}

/* ---- Comparisons --------------------------------------------------------------------------- */

/* Pairs past the shape's end have been refused already. */
static anyn_status check_fills_shape(const anyn_comparison *comparison, uint64_t count)
{
    uint64_t elements = 1;
    for (int axis = 0; axis < comparison->axes; axis++)
        elements *= comparison->shape[axis];
    if (comparison->axes == 0 || count == elements)
        return ANYN_OK;
    return refuse(ANYN_INVALID, "the shape has %" PRIu64 " elements, but the ranks hold %" PRIu64,
                  elements, count);
}

anyn_status anyn_mpi_compare(const void *a, const void *b, uint64_t count,
                             const anyn_comparison *comparison, anyn_report *report, MPI_Comm comm,
                             const anyn_options *options)
{
    uint64_t first;
    struct ballot ballot = {.subject = ON_COMPARISON};
    TRY(find_start(&first, count, comm));
    anyn_status status = require(report, "report");
    if (status == ANYN_OK)
        status = anyn_compare_start(&ballot.comparison, comparison);
    if (status == ANYN_OK)
        status = anyn_compare_add(&ballot.comparison, a, b, count, first, options);
    TRY(ballot_cast(&ballot, status, comm));

    anyn_report whole;
    TRY(anyn_compare_finish(&ballot.comparison, &whole));
    TRY(check_fills_shape(comparison, whole.count));
    return anyn_copy(report, &whole, sizeof whole);
}

anyn_status anyn_mpi_compare_merge(anyn_compare_partial *partial, MPI_Comm comm)
{
    struct ballot ballot = {.subject = ON_COMPARISON};
    TRY(check_communicator(comm));
    if (partial)
        ballot.comparison = *partial;
    TRY(ballot_cast(&ballot, require(partial, "partial"), comm));
    return anyn_copy(partial, &ballot.comparison, sizeof *partial);
}

/* ---- Primes and devices -------------------------------------------------------------------- */

anyn_status anyn_mpi_primes_count(uint64_t lo, uint64_t hi, anyn_primes *found, MPI_Comm comm,
                                  const anyn_options *options)
{
    int rank;
    int ranks;
    TRY(check_communicator(comm));
    TRY(status_of_mpi(MPI_Comm_rank(comm, &rank)));
    TRY(status_of_mpi(MPI_Comm_size(comm, &ranks)));
    anyn_primes share = {0};
    anyn_status status = require(found, "found");
    if (status == ANYN_OK)
        status = anyn_primes_count_share(lo, hi, rank, ranks, &share, options);
    struct ballot ballot = {.subject = ON_PRIMES,
                            .primes = {lo, hi, options ? options->count_method : 0, share.count}};
    TRY(ballot_cast(&ballot, status, comm));
    share.count = ballot.primes.count;
    return anyn_copy(found, &share, sizeof share);
}

anyn_status anyn_mpi_local_gpu(int *device, MPI_Comm comm)
{
    MPI_Comm machine;
    int local_rank;
    int ours = ANYN_CPU;
    TRY(check_communicator(comm));
    TRY(status_of_mpi(machine_of(comm, &machine)));
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    anyn_status status = require(device, "device");
    if (status == ANYN_OK)
        status = gpu_of_local_rank(&ours, local_rank);
    TRY(ballot_cast(&(struct ballot){.subject = ON_SUCCESS}, status, comm));
    return anyn_copy(device, &ours, sizeof ours);
}
