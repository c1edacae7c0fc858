/* One thread's tasks in a combinatorial count. The build compiles cpu_tasks.c once for each
 * instruction set. */
#ifndef ANYN_COUNT_CPU_H
#define ANYN_COUNT_CPU_H

#include "count/easy.h"
#include "count/hard.h"
#include "count/schedule.h"
#include "primes/sieve_window.h"

/* With its counts, it fits the L1 cache. */
enum { CPU_SEGMENT_WORDS = 8192 - 32 };

/* What the tasks of one stage have in common. Each uses only some of it. */
struct stage {
    const struct tables *tables;
    /* The tables, and pairs: a task is a window of the stretch. */
    struct stretch stretch;
    uint32_t window_words;
    struct sieving_primes sieving_primes;
    uint32_t *window_counts;
    /* Factors, and ordinary leaves: a task is a run of numbers or bits. */
    uint32_t first, end, run_length;
    struct groups groups;
    /* Hard leaves. */
    struct piece piece;
    struct schedule schedule;
    uint32_t first_task;
    uint32_t ledger_count; /* of each task */
    struct ledger *ledgers;
    struct account *accounts;
};

enum task_kind {
    SIEVE_PRIMALITY,
    ENTER_PRIMES,
    ENTER_FACTORS,
    SUM_ORDINARY,
    SUM_EASY,
    SUM_PAIRS,
    SUM_HARD,
    CLOSE_ACCOUNT
};

/* Returns what the task adds to the count. `memory` is the thread's own: a window of the sieve or
 * HARD_BYTES, whichever is more. It needs the default floating-point mode. */
enum { HARD_BYTES = 64 << 10 };
typedef uint64_t count_task(enum task_kind kind, const struct stage *stage, uint32_t task,
                            void *memory);

#endif
