/* The sieve beside primesieve, as a Markdown table. Both use every thread, or ANYN_THREADS. */
#include "anyn.h"
#include "core/clock.h"

#include <primesieve.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRIMESIEVE = ANYN_CPU - 1 };

struct row {
    const char *name;
    uint64_t lo, width;
    uint64_t capacity; /* of a list in the worker's own memory; 0 to count */
};

static const struct row rows[] = {
    {"count to 10!", 0, 3628800, 0},      {"count to 1e9", 0, 1e9, 0},
    {"list to 1e9", 0, 1e9, 51000000},    {"count to 1e10", 0, 1e10, 0},
    {"count to 1e12", 0, 1e12, 0},        {"1e9 wide at 1e15", 1e15, 1e9, 0},
    {"1e10 wide at 1e15", 1e15, 1e10, 0}, {"1e10 wide at 1e18", 1e18, 1e10, 0},
    {"1e6 wide at 1e18", 1e18, 1e6, 0}};

static void check(anyn_status status)
{
    if (status != ANYN_OK) {
        fprintf(stderr, "anyn: %s\n", anyn_message());
        exit(2);
    }
}

/* primesieve lists on one thread, into memory of its own. */
static uint64_t find_primes(struct row row, int worker, uint64_t *list)
{
    uint64_t hi = row.lo + row.width;
    if (worker == PRIMESIEVE && row.capacity == 0)
        return primesieve_count_primes(row.lo, hi);
    if (worker == PRIMESIEVE) {
        size_t count;
        primesieve_free(primesieve_generate_primes(row.lo, hi, &count, UINT64_PRIMES));
        return count;
    }
    anyn_options options = {.device = worker};
    anyn_primes found;
    check(list ? anyn_primes_list(row.lo, hi, list, row.capacity, &found, &options)
               : anyn_primes_count(row.lo, hi, &found, &options));
    return found.count;
}

/* Prints the best of as many runs as fit 0.3 s, and returns the count. */
static uint64_t measure(struct row row, int worker)
{
    void *list = NULL;
    if (worker != PRIMESIEVE)
        check(anyn_alloc(&list, row.capacity * sizeof(uint64_t), worker));
    uint64_t count = 0;
    int64_t best = INT64_MAX;
    for (int64_t spent = 0; spent < 300000000;) {
        int64_t start = nanoseconds();
        count = find_primes(row, worker, list);
        int64_t time = nanoseconds() - start;
        best = time < best ? time : best;
        spent += time;
    }
    check(anyn_free(list));
    printf(best < 10000000 ? " %.3f |" : " %.1f |", (double)best / 1e6);
    return count;
}

int main(void)
{
    const int workers[] = {PRIMESIEVE, ANYN_CPU, ANYN_GPU(0)};
    anyn_cpu_info cpu;
    check(anyn_cpu_describe(&cpu));
    primesieve_set_num_threads(cpu.threads);
    bool has_gpu = anyn_warm_up(ANYN_GPU(0)) == ANYN_OK;
    printf("\n### The sieve, ms (%d threads)\n\n| Range | primesieve %s | anyn, CPU | anyn, GPU |\n"
           "|---|--:|--:|--:|\n",
           cpu.threads, primesieve_version());
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        uint64_t agreed = 0;
        printf("| %s |", row->name);
        for (int i = 0; i < 3; i++) {
            /* The widest would take a CPU minutes. */
            if (workers[i] == ANYN_GPU(0) ? !has_gpu : row->width > 100000000000) {
                printf(" |");
                continue;
            }
            uint64_t count = measure(*row, workers[i]);
            if (agreed != 0 && count != agreed) {
                fprintf(stderr, "\n%s: the counts differ\n", row->name);
                return 1;
            }
            agreed = count;
        }
        puts("");
        fflush(stdout);
    }
    return 0;
}
