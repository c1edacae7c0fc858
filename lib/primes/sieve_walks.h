/* The primes that have few marks in a window, on a CPU. A loop for each would mostly mispredict its
 * end. So a batch of neighbours walks in lockstep, in vectors, until all have left the window. */
#ifndef ANYN_PRIMES_SIEVE_WALKS_H
#define ANYN_PRIMES_SIEVE_WALKS_H

#include "primes/sieve_window.h"
#include "primes/wheel_multiples.h"

/* Enough marks at a time to keep many cache misses in flight. */
enum { BATCH = 256 };

struct batch {
    uint32_t at[BATCH], stride[BATCH], gaps[BATCH];
};

SHARED void join_batch(struct batch *batch, int lane, struct walk walk)
{
    batch->at[lane] = walk.at;
    batch->stride[lane] = walk.stride;
    batch->gaps[lane] = walk.gaps;
}

/* A walk that has left the window marks time in the margin, on a word of its own. */
static inline void walk_batch(const struct bitmap *bitmap, struct batch *batch, int lanes)
{
    uint32_t *words = bitmap->words;
    uint32_t end = (uint32_t)word_count(bitmap->stretch) * WORD_NUMBERS;
    for (uint32_t nearest = 0; nearest < end;) {
        uint32_t word[BATCH];
        uint32_t mask[BATCH];
        nearest = end;
#pragma omp simd reduction(min : nearest)
        for (int lane = 0; lane < lanes; lane++) {
            uint32_t margin = end + lane * WORD_NUMBERS;
            struct walk walk = {batch->at[lane] < margin ? batch->at[lane] : margin,
                                batch->stride[lane], batch->gaps[lane]};
            word[lane] = bit_of(walk.at) / 32;
            mask[lane] = mask_without(bit_of(walk.at));
            walk = walk_on(walk);
            batch->at[lane] = walk.at;
            batch->gaps[lane] = walk.gaps;
            nearest = walk.at < nearest ? walk.at : nearest;
        }
#pragma GCC unroll 8
        for (int lane = 0; lane < lanes; lane++)
            words[word[lane]] &= mask[lane];
    }
}

/* The primes are in order, and at most BATCH. */
static inline void sieve_by_walks(const struct bitmap *bitmap, const uint32_t *primes, int count)
{
    struct batch batch;
    uint64_t byte = 4 * first_word(bitmap->stretch);
    if (!has_quick_phase(byte, primes[0])) {
        for (int lane = 0; lane < count; lane++)
            join_batch(&batch, lane, any_walk(byte, primes[lane]));
    } else if (primes[count - 1] < FIRST_WIDE) {
        for (int lane = 0; lane < count; lane++)
            join_batch(&batch, lane, quick_walk(NARROW_PRIME, byte, primes[lane]));
    } else {
        for (int lane = 0; lane < count; lane++)
            join_batch(&batch, lane, quick_walk(WIDE_PRIME, byte, primes[lane]));
    }
    walk_batch(bitmap, &batch, count);
}

#endif
