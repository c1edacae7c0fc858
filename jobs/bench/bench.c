#include "jobs/bench/bench.h"

#include "core/clock.h"
#include "core/plural.h"
#include "core/rounding.h"
#include "core/status.h"
#include "cpu/ceiling.h"
#include "cuda/gpu.h"
#include "map/rule.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS = 5, GRAIN_BYTES = 1024, PATTERN_BYTES = 1 << 20, SHIFT_BYTES = 256 };

static const anyn_dtype dtypes[BENCH_TYPES] = {ANYN_U8, ANYN_BF16, ANYN_F32, ANYN_F64};

static anyn_status set_bytes(void *field, const char *text)
{
    TRY(set_count(field, text));
    if (*(uint64_t *)field < GRAIN_BYTES)
        return FAIL(ANYN_INVALID, "'%s' is less than the least, %d", text, GRAIN_BYTES);
    return ANYN_OK;
}

const struct setting bench_settings[] = {
    {"bytes", "N", "the size of the arrays; by default 1 GiB, or 2 GiB on a GPU", set_bytes,
     offsetof(struct bench_request, bytes)},
    {0},
};

struct bench {
    int device;
    char *array;
    size_t bytes;
    anyn_workspace *workspace; /* these two only on a GPU */
    void *answer;
};

struct operation {
    const char *name;
    anyn_status (*start)(const struct bench *bench, anyn_dtype dtype, unsigned figures);
    unsigned figures;
    int halves_moved; /* of the array, read or written */
};

static anyn_status read_only(const struct bench *bench, anyn_dtype dtype, unsigned figures)
{
    (void)dtype, (void)figures;
    if (bench->device != ANYN_CPU)
        return gpu_read(bench->array, bench->bytes, bench->workspace);
    (void)cpu_read(bench->array, bench->bytes, 0);
    return ANYN_OK;
}

static anyn_status reduce(const struct bench *bench, anyn_dtype dtype, unsigned figures)
{
    uint64_t count = bench->bytes / size_of(dtype);
    anyn_result result;
    if (bench->device == ANYN_CPU)
        return anyn_reduce(bench->array, count, dtype, figures, &result, NULL);
    return anyn_reduce_async(bench->array, count, dtype, figures, bench->answer, bench->workspace,
                             NULL);
}

/* On the array's two halves. With `a` zero the values stay as they are, and the work is the same.
 */
static anyn_status axpy(const struct bench *bench, anyn_dtype dtype, unsigned figures)
{
    (void)figures;
    char *y = bench->array + bench->bytes / 2;
    uint64_t count = bench->bytes / 2 / size_of(dtype);
    return (bench->device == ANYN_CPU ? anyn_axpy : anyn_axpy_async)(y, 0, bench->array, y, count,
                                                                     dtype, NULL);
}

/* The two halves, shifted so that nearly every pair differs. */
static anyn_status compare(const struct bench *bench, anyn_dtype dtype, unsigned flags)
{
    const char *a = bench->array + bench->bytes / 2 + SHIFT_BYTES;
    uint64_t count = (bench->bytes / 2 - SHIFT_BYTES) / size_of(dtype);
    anyn_comparison how = {.a_dtype = dtype, .b_dtype = dtype, .flags = flags};
    anyn_report report;
    if (bench->device == ANYN_CPU)
        return anyn_compare(a, bench->array, count, &how, &report, NULL);
    return anyn_compare_async(a, bench->array, count, &how, bench->answer, bench->workspace, NULL);
}

static const struct operation ceiling = {"read", read_only, 0, 2};
static const struct operation operations[] = {
    {"max", reduce, ANYN_MAX, 2},
    {"argmax", reduce, ANYN_ARGMAX, 2},
    {"sum", reduce, ANYN_SUM, 2},
    {"variance", reduce, ANYN_VARIANCE, 2},
    {"stats", reduce, ANYN_STATS, 2},
    {"axpy", axpy, 0, 3},
    {"unequal", compare, ANYN_COUNT_ONLY, 2},
    {"compare", compare, 0, 2},
};
enum { OPERATIONS = sizeof operations / sizeof *operations };
_Static_assert((int)OPERATIONS <= (int)MAX_BENCH_ROWS, "the report is too small");

/* Floats are spread evenly over (-1, 1), with every significand bit in use. */
static uint64_t random_element(anyn_dtype dtype, unsigned short state[3])
{
    uint64_t bits = (uint64_t)jrand48(state) << 32 | (uint32_t)jrand48(state);
    if (!is_float(dtype)) /* short of the largest, which would end a max early */
        return bits % all_bits(dtype);
    return nearest(dtype, (double)(int64_t)bits * 0x1p-63);
}

/* One random pattern, doubled until it fills the array. */
static anyn_status fill(const struct bench *bench, anyn_dtype dtype)
{
    unsigned short state[3] = {1, 2, 3};
    size_t filled = min_u64(bench->bytes, PATTERN_BYTES);
    char *pattern;
    TRY(anyn_alloc((void **)&pattern, filled, ANYN_CPU));
    for (size_t i = 0; i < filled / size_of(dtype); i++)
        put_element(dtype, pattern, i, random_element(dtype, state));
    anyn_status status = anyn_copy(bench->array, pattern, filled);
    (void)anyn_free(pattern);
    for (; status == ANYN_OK && filled < bench->bytes; filled *= 2)
        status =
            anyn_copy(bench->array + filled, bench->array, min_u64(filled, bench->bytes - filled));
    return status;
}

/* Raises `*speed` if this run is faster, from the call until the work is done. */
static anyn_status measure(double *speed, const struct bench *bench,
                           const struct operation *operation, anyn_dtype dtype)
{
    int64_t start = nanoseconds();
    TRY(operation->start(bench, dtype, operation->figures));
    if (bench->device != ANYN_CPU)
        TRY(anyn_synchronize(bench->device, NULL));
    double moved = (double)bench->bytes * operation->halves_moved / 2;
    *speed = fmax(*speed, moved * 1e9 / (double)max_u64(nanoseconds() - start, 1));
    return ANYN_OK;
}

/* The operations take turns, so that a slow spell of the machine falls on all of them. */
static anyn_status measure_type(const struct bench *bench, struct bench_report *report, int type)
{
    anyn_dtype dtype = report->dtypes[type] = dtypes[type];
    TRY(fill(bench, dtype));
    for (int run = 0; run < RUNS; run++) {
        TRY(measure(&report->ceiling, bench, &ceiling, dtype));
        for (int row = 0; row < OPERATIONS; row++) {
            report->rows[row].operation = operations[row].name;
            if (operations[row].start != axpy || has_axpy(dtype))
                TRY(measure(&report->rows[row].speeds[type], bench, &operations[row], dtype));
        }
    }
    return ANYN_OK;
}

static anyn_status measure_prime_count(struct bench_report *report)
{
    anyn_primes found;
    report->prime_count_seconds = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        int64_t start = nanoseconds();
        TRY(anyn_primes_count(0, 1000000000000, &found, &(anyn_options){.device = report->device}));
        report->prime_count_seconds =
            fmin(report->prime_count_seconds, (double)(nanoseconds() - start) / 1e9);
    }
    return ANYN_OK;
}

static anyn_status measure_all(struct bench *bench, struct bench_report *report)
{
    TRY(anyn_alloc((void **)&bench->array, bench->bytes, bench->device));
    if (bench->device != ANYN_CPU) {
        TRY(anyn_workspace_create(&bench->workspace, bench->device));
        TRY(anyn_alloc(&bench->answer, sizeof(anyn_report), bench->device));
    }
    for (int type = 0; type < BENCH_TYPES; type++)
        TRY(measure_type(bench, report, type));
    return measure_prime_count(report);
}

static uint64_t cpu_cache_bytes(void)
{
    enum { USUAL_BYTES = 32 << 20 }; /* for where the C library cannot tell, as on ARM */
    long last_level = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return last_level > 0 ? last_level : USUAL_BYTES;
}

/* Unless `bytes` is given, it is far more than any cache, but at most a quarter of the memory. */
static anyn_status describe(struct bench_report *report, uint64_t bytes)
{
    uint64_t cache_bytes;
    if (report->device == ANYN_CPU) {
        anyn_cpu_info cpu;
        TRY(anyn_cpu_describe(&cpu));
        (void)snprintf(report->description, sizeof report->description, "%s, %d thread%s",
                       cpu.instruction_set, cpu.threads, plural(cpu.threads));
        report->bytes = min_u64((uint64_t)1 << 30,
                                (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4);
        cache_bytes = cpu_cache_bytes();
    } else {
        anyn_gpu_info gpu;
        TRY(anyn_gpu_describe(report->device, &gpu));
        (void)snprintf(report->description, sizeof report->description, "%s", gpu.name);
        report->bytes = min_u64((uint64_t)2 << 30, gpu.memory_bytes / 4);
        cache_bytes = gpu.l2_bytes;
    }
    report->bytes = (bytes != 0 ? bytes : report->bytes) / GRAIN_BYTES * GRAIN_BYTES;
    report->is_cached = report->bytes < 2 * cache_bytes;
    return ANYN_OK;
}

anyn_status bench_run(struct bench_request request, struct bench_report *report)
{
    *report = (struct bench_report){.device = request.device, .row_count = OPERATIONS};
    TRY(describe(report, request.bytes));
    struct bench bench = {.device = request.device, .bytes = report->bytes};
    anyn_status status = measure_all(&bench, report);
    (void)anyn_free(bench.answer);
    (void)anyn_workspace_destroy(bench.workspace);
    (void)anyn_free(bench.array);
    return status;
}
