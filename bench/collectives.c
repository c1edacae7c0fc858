/* What a call of libanyn_mpi costs, beside MPI_SUM. bench/ranks.py runs it, and heads the columns.
 * It prints one row of microseconds; with the argument `gpu`, for arrays in device memory. */
#include "anyn/mpi.h"

#include <stdio.h>
#include <stdlib.h>

struct part {
    float *x, *y;
    uint64_t count;
};

typedef anyn_status work(struct part part);

static void check(anyn_status status)
{
    if (status == ANYN_OK)
        return;
    fprintf(stderr, "%s\n", anyn_message());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The usual way, whose answer depends on the number of ranks. */
static anyn_status sum_then_mpi_sum(struct part part)
{
    double sum = 0;
    anyn_status status = anyn_sum(part.x, part.count, &sum);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return status;
}

static anyn_status exact_sum(struct part part)
{
    double sum;
    return anyn_mpi_sum(part.x, part.count, &sum, MPI_COMM_WORLD);
}

static anyn_status stats(struct part part)
{
    anyn_result result;
    return anyn_mpi_stats(part.x, part.count, &result, MPI_COMM_WORLD);
}

static anyn_status compare(struct part part)
{
    anyn_report report;
    anyn_comparison exact = {.a_dtype = ANYN_F32, .b_dtype = ANYN_F32};
    return anyn_mpi_compare(part.x, part.y, part.count, &exact, &report, MPI_COMM_WORLD, NULL);
}

static int order_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(work *call, struct part part)
{
    enum { ROUNDS = 41 };
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        check(call(part));
        times[i] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, times, ROUNDS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(times, ROUNDS, sizeof *times, order_times);
    return 1e6 * times[ROUNDS / 2];
}

static float *make_array(uint64_t count, int device)
{
    void *array;
    check(anyn_alloc(&array, count * sizeof(float), device));
    check(anyn_iota(array, 0, count, ANYN_F32, NULL));
    return array;
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    int device = ANYN_CPU;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc > 1)
        check(anyn_mpi_local_gpu(&device, MPI_COMM_WORLD));
    uint64_t count = device == ANYN_CPU ? 16 : (UINT64_C(1) << 30) / ranks;
    struct part part = {make_array(count, device), make_array(count, device), count};

    work *const calls[] = {sum_then_mpi_sum, exact_sum, stats, compare};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        double microseconds = median_microseconds(calls[i], part);
        if (rank == 0)
            printf("%.1f ", microseconds);
    }
    anyn_free(part.x);
    anyn_free(part.y);
    MPI_Finalize();
}
