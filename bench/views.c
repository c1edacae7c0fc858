/* Strided views and histograms beside the same work on a plain array, as Markdown tables.
 * Usage: bench-views [cpu|gpu] */
#include "anyn.h"
#include "bench/check.h"
#include "core/clock.h"
#include "core/shared.h"

#include <stdio.h>
#include <stdlib.h>

/* Two arrays of f32 in (-1, 1), which differ in the last places, and a square's side. */
struct rig {
    int64_t side;
    float *a, *b;
};

enum work { MAX, ARGMAX, STATS, COMPARE, COMPARE_WITH_PLAIN, WORKS, HISTOGRAM };

struct task {
    enum work work;
    anyn_view a, b;
    const double *edges;
    uint64_t bins, *counts;
};

static anyn_status run(const struct task *task)
{
    static const unsigned figures[] = {ANYN_MAX, ANYN_ARGMAX, ANYN_STATS};
    anyn_result result;
    anyn_report report;
    if (task->work == HISTOGRAM)
        return anyn_histogram(&task->a, task->edges, task->bins, task->counts, NULL);
    if (task->work <= STATS)
        return anyn_reduce_view(&task->a, figures[task->work], &result, NULL);
    return anyn_compare_views(&task->a, &task->b, &(anyn_comparison){.flags = ANYN_AUTO_TOLERANCE},
                              &report, NULL);
}

/* The best of three runs, or of as many as fit 20 ms, in GB of elements a second. */
static void measure(const struct task *task, uint64_t bytes)
{
    int64_t best = INT64_MAX;
    for (int64_t runs = 0, spent = 0; runs < 3 || spent < 20000000; runs++) {
        int64_t start = nanoseconds();
        check(run(task));
        int64_t time = nanoseconds() - start;
        best = time < best ? time : best;
        spent += time;
    }
    printf(" %.1f |", (double)bytes / (double)best);
}

/* The arrays' bytes serve as either type, in a square. */
static void measure_views(const struct rig *rig, anyn_dtype dtype)
{
    enum { AXES = 4 };
    const int64_t size = (int64_t)anyn_dtype_size(dtype);
    const int64_t n = size == 1 ? 2 * rig->side : rig->side;
    const struct {
        const char *name;
        int axes;
        int64_t origin, shape[AXES], steps[AXES]; /* in elements */
    } rows[] = {{"x", 2, 0, {n, n}, {n, 1}},
                {"x.T", 2, 0, {n, n}, {1, n}},
                {"x[::-1, ::-1]", 2, n * n - 1, {n, n}, {-n, -1}},
                {"x.reshape(-1, 4).T", 2, 0, {4, n * n / 4}, {1, 4}},
                {"x.reshape(-1, 512, 16, 64).swapaxes(1, 2)",
                 4,
                 0,
                 {n * n >> 19, 16, 512, 64},
                 {1 << 19, 64, 1024, 1}},
                {"x[:, :n/2]", 2, 0, {n, n / 2}, {n, 1}},
                {"x[:, 1:-1]", 2, 1, {n, n - 2}, {n, 1}},
                {"x[:, ::2]", 2, 0, {n, n / 2}, {n, 2}},
                {"x.reshape(-1, 4)[:, :3]", 2, 0, {n * n / 4, 3}, {4, 1}}};
    printf("| View of %s | max | argmax | stats | compare, both so | compare with C order |\n"
           "|---|--:|--:|--:|--:|--:|\n",
           anyn_dtype_name(dtype));
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const uint64_t *shape = (const uint64_t *)rows[i].shape;
        int axes = rows[i].axes;
        int64_t origin = rows[i].origin * size;
        int64_t strides[AXES];
        uint64_t bytes = size;
        for (int axis = 0; axis < axes; axis++) {
            strides[axis] = rows[i].steps[axis] * size;
            bytes *= shape[axis];
        }
        printf("| `%s` |", rows[i].name);
        for (enum work work = MAX; work < WORKS; work++) {
            struct task task = {.work = work,
                                .a = {(char *)rig->a + origin, dtype, axes, shape, strides},
                                .b = {(char *)rig->b + origin, dtype, axes, shape, strides}};
            if (work == COMPARE_WITH_PLAIN)
                task.b = (anyn_view){rig->b, dtype, axes, shape, NULL};
            measure(&task, work >= COMPARE ? 2 * bytes : bytes);
        }
        puts("");
        fflush(stdout);
    }
    puts("");
}

/* The same bytes serve as each type. The second column is for an array of one value. */
static void measure_histograms(const struct rig *rig)
{
    enum { MOST_BINS = 100000 };
    static double edges[MOST_BINS + 1];
    static uint64_t counts[MOST_BINS];
    static const struct {
        uint64_t bins;
        double low, high;
        anyn_dtype dtype;
        bool is_uneven;
    } rows[] = {{256, -1, 1, ANYN_F32, false},           {4096, -1, 1, ANYN_F32, false},
                {MOST_BINS, -1, 1, ANYN_F32, false},     {256, -1, 1, ANYN_F32, true},
                {256, 0, 256, ANYN_U8, false},           {256, -1, 1, ANYN_BF16, false},
                {256, -0x1p63, 0x1p63, ANYN_I64, false}, {256, -0.01, 0.01, ANYN_F64, false}};
    uint64_t bytes = rig->side * rig->side * sizeof(float);
    check(anyn_fill(rig->b, &(uint8_t){0}, bytes, ANYN_U8, NULL));
    puts("| Histogram | Spread out | All in one bin |\n|---|--:|--:|");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        uint64_t count = bytes / anyn_dtype_size(rows[i].dtype);
        for (uint64_t edge = 0; edge <= rows[i].bins; edge++) {
            double share = (double)edge / (double)rows[i].bins;
            edges[edge] = rows[i].low +
                          (rows[i].high - rows[i].low) * share * (rows[i].is_uneven ? share : 1);
        }
        printf("| %s, %d %s bins |", anyn_dtype_name(rows[i].dtype), (int)rows[i].bins,
               rows[i].is_uneven ? "uneven" : "even");
        for (int side = 0; side < 2; side++) {
            anyn_view x = {side == 0 ? rig->a : rig->b, rows[i].dtype, 1, &count, NULL};
            measure(&(struct task){HISTOGRAM, x, {0}, edges, rows[i].bins, counts}, bytes);
        }
        puts("");
        fflush(stdout);
    }
}

/* Fills an array a row at a time. The sum of two uniform values seldom ties for the extremes. */
static void fill(const struct rig *rig, float *array, float factor)
{
    uint64_t state = 1;
    float *row;
    check(anyn_alloc((void **)&row, rig->side * sizeof *row, ANYN_CPU));
    for (int64_t start = 0; start < rig->side * rig->side; start += rig->side) {
        for (int64_t i = 0; i < rig->side; i++) {
            state = state * 6364136223846793005 + 1442695040888963407;
            float sum = (float)(int32_t)(state >> 32) + (float)(int32_t)(state >> 8);
            row[i] = sum * 0x1p-32F * factor;
        }
        check(anyn_copy(array + start, row, rig->side * sizeof *row));
    }
    check(anyn_free(row));
}

static void measure_on(int device)
{
    struct rig rig = {.side = device == ANYN_CPU ? 4096 : 16384};
    size_t bytes = rig.side * rig.side * sizeof(float);
    check(anyn_alloc((void **)&rig.a, bytes, device));
    check(anyn_alloc((void **)&rig.b, bytes, device));
    fill(&rig, rig.a, 1);
    fill(&rig, rig.b, 1 + 0x1p-22F);
    printf("\n### Views and histograms of %zu MiB on the %s, GB/s\n\n", bytes >> 20,
           device == ANYN_CPU ? "CPU" : "GPU");
    measure_views(&rig, ANYN_F32);
    measure_views(&rig, ANYN_U8);
    measure_histograms(&rig);
    check(anyn_free(rig.a));
    check(anyn_free(rig.b));
}

int main(int argc, char **argv)
{
    int gpus;
    if (argc < 2 || strcmp(argv[1], "cpu") == 0)
        measure_on(ANYN_CPU);
    if (argc < 2 ? anyn_gpu_count(&gpus) == ANYN_OK : strcmp(argv[1], "gpu") == 0)
        measure_on(ANYN_GPU(0));
    return 0;
}
