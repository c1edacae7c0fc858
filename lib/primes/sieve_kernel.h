/* What the sieve's kernels (sieve_gpu.cu) and their launcher (sieve_gpu.c) agree on.
 *
 * A launch sieves a window. That is cut into segments, each as large as a multiprocessor's shared
 * memory; and those into tiles, in which a block turns bits into primes. */
#ifndef ANYN_PRIMES_SIEVE_KERNEL_H
#define ANYN_PRIMES_SIEVE_KERNEL_H

#include "primes/wheel.h"

enum { SEGMENT_THREADS = 1024, TILE_WORDS = 256 /* and as many threads */ };

/* A word in each bank of shared memory. A spare one follows a segment. */
enum { ROW_BYTES = 128 };

/* Stripes are so cheap that only the patterns up to 37 beat them. */
enum { GPU_PATTERNS = 4 };

/* Each GPU keeps these, from its first call on. */
struct sieve_tables {
    /* From 7, and for two rounds of a block's loads past the last that a segment uses. */
    const uint32_t *primes;
    /* As words, so each is four periods long. */
    const uint32_t *patterns[GPU_PATTERNS];
    uint32_t periods[GPU_PATTERNS];
    uint32_t last_pattern_prime;
};

/* A window in device memory. Its words fill whole tiles. */
struct gpu_window {
    struct stretch stretch;
    uint32_t segment_words; /* whole tiles too */
    uint32_t *words;
    uint32_t *tile_counts, *segment_counts; /* of primes; NULL unless they are to be listed */
};

struct segments_launch {
    struct sieve_tables tables;
    struct gpu_window window; /* with no words, the primes are only counted */
    uint32_t segments;
    uint32_t limit;        /* of the sieving primes */
    uint32_t last_striped; /* of those */
    const uint32_t *marks; /* the window as larger primes or tests left it, or NULL */
    uint64_t *mail;        /* each block's count */
};

/* About a thread for each spoke, if the card has so many; and else up to a prime for each. */
enum { TESTING_THREADS = 256, FEWEST_TESTED_WORDS = TESTING_THREADS / 32, MOST_TESTED_WORDS = 64 };

struct tests_launch {
    struct stretch stretch;
    uint32_t block_words;
    uint32_t *marks; /* gets the stretch's words; or if that is NULL: */
    uint64_t *mail;
};

struct marks_launch {
    struct gpu_window primes;
    struct stretch stretch;
    uint32_t *marks;
};

/* Writes the window's primes that have ranks from `first_rank`, as far as there is room. */
struct list_launch {
    struct gpu_window window;
    uint32_t first_tile; /* the grid's */
    uint32_t first_rank, room;
    uint64_t *primes;
};

#endif
