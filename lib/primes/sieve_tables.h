/* The kernels and tables that a GPU needs in order to sieve. */
#ifndef ANYN_PRIMES_SIEVE_TABLES_H
#define ANYN_PRIMES_SIEVE_TABLES_H

#include "cuda/kernels.h"
#include "primes/sieve_kernel.h"

/* Segments are sieved by no larger primes than this. */
enum { LAST_TABLE_PRIME = 1 << 23 };

struct sieve_kit {
    const struct kernel *segments, *tests, *marks, *list;
    struct sieve_tables tables;
};

/* The first call in a context makes the kit, which is then kept. */
anyn_status find_sieve_kit(const struct sieve_kit **kit, const struct visit *visit);

/* For a kernel that fills shared memory with a segment. */
static inline uint32_t largest_segment(const struct kernel *kernel)
{
    return (kernel->shared_bytes - ROW_BYTES) / (4 * TILE_WORDS) * TILE_WORDS;
}

/* Segments are all alike, and fill whole rounds of the multiprocessors. */
static inline struct gpu_window cut_window(const struct kernel *kernel, struct stretch stretch)
{
    uint64_t multiprocessors = kernel->multiprocessors;
    uint64_t rounds = divide_up(word_count(stretch), largest_segment(kernel) * multiprocessors);
    uint64_t tiles = divide_up(word_count(stretch), rounds * multiprocessors * TILE_WORDS);
    return (struct gpu_window){.stretch = stretch, .segment_words = tiles * TILE_WORDS};
}

/* To sieve a window by the primes up to `limit`, which is at most LAST_TABLE_PRIME. */
static inline struct segments_launch segments_for(const struct sieve_kit *kit,
                                                  const struct gpu_window *window, uint32_t limit)
{
    /* A stripe takes 32 steps at the least. With fewer marks than this in it, a walk's bank
     * conflicts cost less. */
    enum { FEWEST_STRIPE_MARKS = 12 };
    return (struct segments_launch){
        .tables = kit->tables,
        .window = *window,
        .segments = divide_up(word_count(window->stretch), window->segment_words),
        .limit = limit,
        .last_striped = window->segment_words / FEWEST_STRIPE_MARKS};
}

#endif
