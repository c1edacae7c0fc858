/* A Markdown table of anyn's times on ranges, beside a peer's. Both use every thread, or
 * ANYN_THREADS. */
#ifndef ANYN_BENCH_PRIME_TABLE_H
#define ANYN_BENCH_PRIME_TABLE_H

#include "anyn.h"
#include "bench/check.h"
#include "core/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { PEER = ANYN_CPU - 1 };

struct row {
    const char *name;
    uint64_t lo, width;
    uint64_t capacity; /* of a list in the worker's own memory; 0 to count */
};

struct table {
    const char *title, *peer, *peer_version;
    void (*set_peer_threads)(int threads);
    uint64_t (*ask_peer)(struct row row);
    uint32_t count_method;
    uint64_t widest_on_cpu;
    const struct row *rows; /* they end with {0} */
};

static inline uint64_t ask_anyn(struct row row, anyn_options options, uint64_t *list)
{
    uint64_t hi = row.lo + row.width;
    anyn_primes found;
    check(list ? anyn_primes_list(row.lo, hi, list, row.capacity, &found, &options)
               : anyn_primes_count(row.lo, hi, &found, &options));
    return found.count;
}

/* Prints the best of as many runs as fit 0.3 s, and returns the count. */
static inline uint64_t measure(const struct table *table, struct row row, int worker)
{
    anyn_options options = {.device = worker, .count_method = table->count_method};
    void *list = NULL;
    if (worker != PEER)
        check(anyn_alloc(&list, row.capacity * sizeof(uint64_t), worker));
    uint64_t count = 0;
    int64_t best = INT64_MAX;
    for (int64_t spent = 0; spent < 300000000;) {
        int64_t start = nanoseconds();
        count = worker == PEER ? table->ask_peer(row) : ask_anyn(row, options, list);
        int64_t time = nanoseconds() - start;
        best = time < best ? time : best;
        spent += time;
    }
    check(anyn_free(list));
    printf(best < 10000000 ? " %.3f |" : " %.1f |", (double)best / 1e6);
    return count;
}

/* Returns the exit status. */
static inline int print_table(const struct table *table)
{
    const int workers[] = {PEER, ANYN_CPU, ANYN_GPU(0)};
    anyn_cpu_info cpu;
    check(anyn_cpu_describe(&cpu));
    table->set_peer_threads(cpu.threads);
    bool has_gpu = anyn_warm_up(ANYN_GPU(0)) == ANYN_OK;
    printf("\n### %s, ms (%d threads)\n\n| Range | %s %s | anyn, CPU | anyn, GPU |\n"
           "|---|--:|--:|--:|\n",
           table->title, cpu.threads, table->peer, table->peer_version);
    for (const struct row *row = table->rows; row->name; row++) {
        uint64_t agreed = 0;
        printf("| %s |", row->name);
        for (int i = 0; i < 3; i++) {
            if (workers[i] == ANYN_GPU(0) ? !has_gpu : row->width > table->widest_on_cpu) {
                printf(" |");
                continue;
            }
            uint64_t count = measure(table, *row, workers[i]);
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

#endif
