/* What the count's kernels (gpu.cu) and their launcher (gpu.c) agree on. */
#ifndef ANYN_COUNT_KERNEL_H
#define ANYN_COUNT_KERNEL_H

#include "count/easy.h"
#include "count/hard.h"
#include "count/schedule.h"
#include "primes/sieve_kernel.h"

enum {
    COUNT_THREADS = 256,
    /* A block of hard leaves is one warp. Each lane counts 32 words, of which the last 4 are zeros.
     * With their counts and ranks, about 32 blocks fill an H100's shared memory. */
    HARD_THREADS = 32,
    GPU_SEGMENT_WORDS = 32 * HARD_THREADS - 4,
    HARD_BLOCKS_RESIDENT = 32,
    /* A block joins the ledgers of a warp's width of primes. */
    JOIN_THREADS = 1024,
    JOINED_PRIMES = 32
};

/* What every kernel gets first. Each adds its part of the count to `sum`. */
struct count_memory {
    struct tables tables;
    unsigned long long *sum;
};

/* With segment_counts, the segments go to the primality table. Without, their pairs are counted. */
struct windows_launch {
    struct count_memory memory;
    struct segments_launch sieve;
};

/* Factors in (first, end], with `parts` blocks for each prime; or ordinary leaves of those bits. */
struct run_launch {
    struct count_memory memory;
    uint32_t first, end, parts;
};

/* A launch takes every slice.count-th group. */
struct easy_launch {
    struct count_memory memory;
    struct groups groups;
    struct share slice;
};

struct hard_launch {
    struct count_memory memory;
    struct piece piece;
    uint32_t first_task, tasks;
    uint32_t ledger_count; /* of each task */
    uint32_t parts;        /* blocks for each prime, when accounts are closed */
    struct ledger *ledgers;
    struct account *accounts;
    struct schedule schedule;
};

#endif
