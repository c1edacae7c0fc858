/* Each of the library's jobs with its time, on the GPU if there is one. `make demo` ends with this.
 * Build it with: cc tour.c -lanyn */
#include <anyn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1 << 24, ANSWER_BYTES = 64 };

static int device;
static float *x;
static float *y;

static void check(anyn_status status)
{
    if (status != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        exit(1);
    }
}

static void iota(char *answer)
{
    check(anyn_iota(x, 0, COUNT, ANYN_F32, NULL));
    snprintf(answer, ANSWER_BYTES, "x = 0, 1, 2, ...");
}

static void max(char *answer)
{
    float best;
    check(anyn_max(x, COUNT, &best));
    snprintf(answer, ANSWER_BYTES, "%.0f", best);
}

static void argmax(char *answer)
{
    uint64_t index;
    check(anyn_argmax(x, COUNT, &index));
    snprintf(answer, ANSWER_BYTES, "at %" PRIu64, index);
}

static void sum(char *answer)
{
    double total;
    check(anyn_sum(x, COUNT, &total));
    snprintf(answer, ANSWER_BYTES, "%.0f exactly", total);
}

static void stats(char *answer)
{
    anyn_result result;
    check(anyn_stats(x, COUNT, &result));
    snprintf(answer, ANSWER_BYTES, "mean %.1f, std %.1f, and more", result.mean, result.std);
}

static void axpy(char *answer)
{
    float last;
    check(anyn_axpy(y, 2, x, x, COUNT, ANYN_F32, NULL));
    check(anyn_copy(&last, y + COUNT - 1, sizeof last));
    snprintf(answer, ANSWER_BYTES, "2x + x ends in %.0f", last);
}

static void compare(char *answer)
{
    anyn_comparison how = {.a_dtype = ANYN_F32, .b_dtype = ANYN_F32, .atol = 100};
    anyn_report report;
    check(anyn_compare(y, x, COUNT, &how, &report, NULL));
    snprintf(answer, ANSWER_BYTES, "3x is within 100 of x before %" PRIu64, report.first.index);
}

static void primes(char *answer)
{
    anyn_primes found;
    check(anyn_primes_count(0, COUNT, &found, &(anyn_options){.device = device}));
    snprintf(answer, ANSWER_BYTES, "%" PRIu64 " up to %d", found.count, COUNT);
}

static void plan(char *answer)
{
    anyn_launch launch = {.count = COUNT};
    anyn_verdict verdict;
    check(anyn_launch_plan(&launch, &verdict, NULL));
    snprintf(answer, ANSWER_BYTES, "%" PRIu64 " blocks of %" PRIu64 " threads", launch.grid[0],
             launch.block[0]);
}

static double microseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

/* The first calls load kernels or start threads, so it is the third that is timed. */
static void show(const char *name, void (*job)(char *answer))
{
    char answer[ANSWER_BYTES];
    job(answer);
    job(answer);
    double start = microseconds();
    job(answer);
    printf("  %-8s%-44s%9.0f us\n", name, answer, microseconds() - start);
}

int main(void)
{
    int gpus;
    device = anyn_gpu_count(&gpus) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU;
    check(anyn_alloc((void **)&x, COUNT * sizeof *x, device));
    check(anyn_alloc((void **)&y, COUNT * sizeof *y, device));
    printf("%d floats on the %s, from each call to its answer\n", COUNT,
           device == ANYN_CPU ? "CPU" : "GPU");
    show("iota", iota);
    show("max", max);
    show("argmax", argmax);
    show("sum", sum);
    show("stats", stats);
    show("axpy", axpy);
    show("compare", compare);
    show("primes", primes);
    show("plan", plan);
    check(anyn_free(x));
    check(anyn_free(y));
}
