/* libanyn_mpi against one process, on the first 1, 2, 3 and all of the ranks. Every rank makes the
 * whole input from one seed, and passes in only its part. With the argument `gpu`, parts are in
 * device memory. A failure aborts all ranks, since cmocka would leave the others waiting. */
#include "anyn/mpi.h"
#include "random.h"
#include "samples.h"
#include "testing.h"
#include "tests/compare/cases.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static MPI_Comm comm;
static int rank, ranks;
static int gpu; /* or ANYN_AUTO for none */

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_REFUSAL(call, status, cause)                                                        \
    EXPECT((call) == (status) && strstr(anyn_message(), cause))

static void expect(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d, rank %d of %d: %s\nThe last message: %s\n", line, rank, ranks,
            condition, anyn_message());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* ---- Parts --------------------------------------------------------------------------------- */

struct part {
    uint64_t first, count;
};

static uint64_t random_length(uint64_t *random)
{
    return random_below(random, one_in(random, 3) ? 5 : 20000);
}

/* Of uneven lengths, and often empty. */
static struct part random_part(uint64_t length, uint64_t *random)
{
    struct part ours = {0};
    uint64_t first = 0;
    for (int i = 0; i < ranks; i++) {
        uint64_t count = one_in(random, 4) ? 0 : random_below(random, length - first + 1);
        struct part part = {first, i == ranks - 1 ? length - first : count};
        first += part.count;
        ours = i == rank ? part : ours;
    }
    return ours;
}

/* With a GPU, one rank in three still holds its part on the host. Release it with anyn_free. */
static void *copy_of(const char *whole, anyn_dtype dtype, struct part part, int trial)
{
    void *copy;
    size_t size = anyn_dtype_size(dtype);
    int device = gpu != ANYN_AUTO && (rank + trial) % 3 != 0 ? gpu : ANYN_CPU;
    EXPECT(anyn_alloc(&copy, part.count * size, device) == ANYN_OK);
    EXPECT(anyn_copy(copy, whole + part.first * size, part.count * size) == ANYN_OK);
    return copy;
}

static anyn_dtype dtype_for(int trial)
{
    return (anyn_dtype)(ANYN_BOOL + trial % ANYN_F8_E5M2);
}

/* ---- The same bits ------------------------------------------------------------------------- */

enum { BLOCK = 97 }; /* for dealing chunks round-robin */

static void check_reduction(int trial, uint64_t *random)
{
    anyn_dtype dtype = dtype_for(trial);
    struct sample sample = random_sample(dtype, random_length(random), random);
    unsigned figures = one_in(random, 2) ? ANYN_STATS : 1 + random_below(random, ANYN_STATS);
    anyn_options options = {.threads = 1, .skip_nan = one_in(random, 2), .ddof = trial % 2};
    size_t size = anyn_dtype_size(dtype);
    char *whole = allocate(sample.length * size);
    fill_sample(whole, &sample);
    anyn_result want;
    anyn_result got;
    anyn_status status = anyn_reduce(whole, sample.length, dtype, figures, &want, &options);
    EXPECT(status == ANYN_OK || status == ANYN_EMPTY);
    want.device = 0;

    struct part part = random_part(sample.length, random);
    void *data = copy_of(whole, dtype, part, trial);
    EXPECT(anyn_mpi_reduce(data, part.count, dtype, figures, &got, comm, &options) == status);
    EXPECT(!first_difference(&got, &want).field);
    anyn_free(data);

    anyn_partial partial;
    EXPECT(anyn_partial_start(&partial, dtype, figures, &options) == ANYN_OK);
    for (uint64_t at = rank * BLOCK; at < sample.length; at += ranks * BLOCK) {
        uint64_t count = sample.length - at < BLOCK ? sample.length - at : BLOCK;
        EXPECT(anyn_partial_add(&partial, whole + at * size, count, at, &options) == ANYN_OK);
    }
    EXPECT(anyn_mpi_partial_merge(&partial, comm) == ANYN_OK);
    EXPECT(anyn_partial_finish(&partial, &got) == status && !first_difference(&got, &want).field);
    free(whole);
}

static char *elements_of(const struct compare_case *c, const uint64_t *palette, anyn_dtype dtype)
{
    size_t size = anyn_dtype_size(dtype);
    char *elements = allocate(c->count * size);
    for (uint64_t i = 0; i < c->count; i++)
        memcpy(elements + i * size, &palette[c->picks[i]], size);
    return elements;
}

static bool have_same_bits(const void *got, const void *want, size_t bytes)
{
    return memcmp(got, want, bytes) == 0;
}

static void check_comparison(int trial, uint64_t *random)
{
    struct compare_case c;
    anyn_dtype dtype = dtype_for(trial);
    anyn_dtype b_dtype = one_in(random, 4) ? dtype_for(trial + 7) : dtype;
    make_compare_case(&c, dtype, b_dtype, random_length(random), random);
    char *a = elements_of(&c, c.a, dtype);
    char *b = elements_of(&c, c.b, b_dtype);
    anyn_report want;
    anyn_report got;
    anyn_options options = {.threads = 1};
    EXPECT(anyn_compare(a, b, c.count, &c.comparison, &want, &options) == ANYN_OK);
    want.device = 0;

    struct part part = random_part(c.count, random);
    void *our_a = copy_of(a, dtype, part, trial);
    void *our_b = copy_of(b, b_dtype, part, trial);
    EXPECT(anyn_mpi_compare(our_a, our_b, part.count, &c.comparison, &got, comm, &options) ==
           ANYN_OK);
    EXPECT(have_same_bits(&got, &want, sizeof got));

    anyn_compare_partial partial;
    EXPECT(anyn_compare_start(&partial, &c.comparison) == ANYN_OK);
    EXPECT(anyn_compare_add(&partial, our_a, our_b, part.count, part.first, &options) == ANYN_OK);
    EXPECT(anyn_mpi_compare_merge(&partial, comm) == ANYN_OK);
    EXPECT(anyn_compare_finish(&partial, &got) == ANYN_OK);
    EXPECT(have_same_bits(&got, &want, sizeof got));
    anyn_free(our_a);
    anyn_free(our_b);
    free(a);
    free(b);
    free(c.picks);
}

static void check_known_answers(void)
{
    /* Only the exact sum keeps the ones. */
    double terms[] = {rank == 0 ? 1e300 : 0, 1, rank == ranks - 1 ? -1e300 : 0};
    double sum;
    anyn_result stats;
    EXPECT(anyn_mpi_sum(terms, 3, &sum, comm) == ANYN_OK && sum == ranks);
    EXPECT(anyn_mpi_stats(terms, 3, &stats, comm) == ANYN_OK);
    EXPECT(stats.argmax == 0 && stats.argmin == 3U * ranks - 1);

    anyn_primes found;
    for (uint32_t method = 0; method <= ANYN_COMBINATORIAL; method++) {
        anyn_options options = {.device = gpu, .threads = 1, .count_method = method};
        EXPECT(anyn_mpi_primes_count(0, 3628800, &found, comm, &options) == ANYN_OK);
        EXPECT(found.count == 258689 && (gpu == ANYN_AUTO || found.device == gpu));
        EXPECT(anyn_mpi_primes_count(2, 3, &found, comm, &options) == ANYN_OK && found.count == 2);
    }
}

/* ---- Failures ------------------------------------------------------------------------------ */

static void check_one_failure_is_everyones(void)
{
    char last[64];
    bool is_last = rank == ranks - 1;
    float x[] = {1, 2};
    double sum = NAN;
    snprintf(last, sizeof last, "rank %d: `data` is NULL", ranks - 1);
    EXPECT_REFUSAL(anyn_mpi_sum_of(is_last ? NULL : x, 2, ANYN_F32, &sum, comm), ANYN_INVALID,
                   last);
    EXPECT_REFUSAL(anyn_mpi_sum(x, 2, is_last ? NULL : &sum, comm), ANYN_INVALID, "`sum` is NULL");
    EXPECT_REFUSAL(anyn_mpi_sum(x, UINT64_MAX - rank, &sum, comm), ANYN_INVALID, "rank 0: 1844");
    EXPECT(isnan(sum));

    anyn_result result;
    anyn_primes found;
    anyn_options options = {.device = is_last ? ANYN_GPU(999) : ANYN_CPU};
    EXPECT_REFUSAL(anyn_mpi_reduce(x, 2, ANYN_F32, ANYN_MAX, &result, comm, &options), ANYN_NO_GPU,
                   "rank ");
    EXPECT_REFUSAL(anyn_mpi_primes_count(0, 9, &found, comm, &options), ANYN_NO_GPU, "rank ");
    EXPECT_REFUSAL(anyn_mpi_compare_merge(NULL, comm), ANYN_INVALID, "`partial` is NULL");
    EXPECT_REFUSAL(anyn_mpi_stats(x, 0, &result, comm), ANYN_EMPTY, "no elements");
    EXPECT_REFUSAL(anyn_mpi_stats(x, 2, &result, MPI_COMM_NULL), ANYN_INVALID, "MPI_COMM_NULL");

    anyn_report report;
    uint64_t shape[] = {3, ranks};
    anyn_comparison comparison = {ANYN_F32, ANYN_F32, .axes = 2, .shape = shape};
    EXPECT_REFUSAL(anyn_mpi_compare(x, x, 2, &comparison, &report, comm, NULL), ANYN_INVALID,
                   "but the ranks hold");
    shape[0] = 1;
    EXPECT_REFUSAL(anyn_mpi_compare(x, x, 2, &comparison, &report, comm, NULL), ANYN_INVALID,
                   "past the shape");
}

static void check_disagreements(void)
{
    bool is_last = rank == ranks - 1;
    float x[] = {1, 2};
    double sum;
    anyn_report report;
    anyn_primes found;
    anyn_comparison comparison = {ANYN_F32, ANYN_F32, .atol = is_last};
    anyn_partial unstarted = {{0}};
    EXPECT_REFUSAL(anyn_mpi_partial_merge(&unstarted, comm), ANYN_INVALID, "anyn_partial_start");
    EXPECT_REFUSAL(anyn_mpi_sum_of(x, 2, is_last ? ANYN_I32 : ANYN_F32, &sum, comm), ANYN_INVALID,
                   "differ in type");
    EXPECT_REFUSAL(anyn_mpi_compare(x, x, 2, &comparison, &report, comm, NULL), ANYN_INVALID,
                   "rule");
    EXPECT_REFUSAL(anyn_mpi_primes_count(0, 9 + is_last, &found, comm, NULL), ANYN_INVALID,
                   "differ in range");
    EXPECT_REFUSAL(is_last ? anyn_mpi_sum(x, 2, &sum, comm)
                           : anyn_mpi_compare(x, x, 2, &comparison, &report, comm, NULL),
                   ANYN_INVALID, "different calls");
}

/* ---- A machine with several GPUs, played by a stand-in ------------------------------------- */

static int pretended_gpus;

anyn_status anyn_gpu_count(int *count)
{
    anyn_status (*real)(int *) = dlsym(RTLD_NEXT, "anyn_gpu_count");
    *count = pretended_gpus;
    return pretended_gpus != 0 ? ANYN_OK : real(count);
}

static void check_gpus_go_round(void)
{
    int device;
    pretended_gpus = 3;
    EXPECT(anyn_mpi_local_gpu(&device, comm) == ANYN_OK && device == ANYN_GPU(rank % 3));
    pretended_gpus = 0;
    EXPECT(anyn_mpi_local_gpu(&device, comm) == (have_gpu() ? ANYN_OK : ANYN_NO_GPU));
}

static void check_all(void)
{
    enum { TRIALS = 45 };
    MPI_Comm_size(comm, &ranks);
    uint64_t random = ranks;
    for (int trial = 0; trial < TRIALS; trial++) {
        check_reduction(trial, &random);
        check_comparison(trial, &random);
    }
    check_one_failure_is_everyones();
    if (ranks > 1)
        check_disagreements();
    check_known_answers();
    check_gpus_go_round();
    if (rank == 0)
        printf("%d ", ranks);
}

int main(int argc, char **argv)
{
    double sum;
    int all;
    EXPECT_REFUSAL(anyn_mpi_sum_of(NULL, 0, ANYN_U8, &sum, MPI_COMM_WORLD), ANYN_INVALID,
                   "MPI_Init");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    if (argc > 1)
        EXPECT(anyn_mpi_local_gpu(&gpu, MPI_COMM_WORLD) == ANYN_OK);
    for (int size = 1; size <= all; size++) {
        if (size > 3 && size < all)
            continue;
        MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &comm);
        if (rank < size) {
            check_all();
            MPI_Comm_free(&comm);
        }
    }
    MPI_Finalize();
}
