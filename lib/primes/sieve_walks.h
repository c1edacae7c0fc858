/* The primes that have few marks in a window, on a CPU. A loop for each would mostly mispredict its
 * end. So a batch of neighbours walks in lockstep, in vectors, until all have left the window. */
#ifndef ANYN_PRIMES_SIEVE_WALKS_H
#define ANYN_PRIMES_SIEVE_WALKS_H

#include "primes/sieve_window.h"
#include "primes/wheel_multiples.h"

enum {
    /* So many neighbours still have nearly the same number of marks. */
    BATCH = 256,
    /* Most marks miss the L2 cache. So each group of them is only prefetched, and is made two
     * groups later: the misses then overlap each other, and the arithmetic in between. */
    GROUP = 32,
    QUEUED_GROUPS = 3,
    /* 7 and 11 spare 22% of the misses. Trying 13 would cost as much as it saved. */
    PATTERNS_TRIED = 2
};

struct walkers {
    uint32_t *words;
    uint64_t byte;
    uint32_t end;    /* as a walk counts */
    uint32_t origin; /* for is_in_pattern */
    uint32_t at[BATCH], stride[BATCH], gaps[BATCH];
    struct group {
        uint32_t word[GROUP], mask[GROUP];
    } queue[QUEUED_GROUPS];
    unsigned newest;
};

static inline void start_walkers(struct walkers *walkers, const struct bitmap *bitmap)
{
    walkers->words = bitmap->words;
    walkers->byte = 4 * first_word(bitmap->stretch);
    walkers->end = (uint32_t)word_count(bitmap->stretch) * WORD_NUMBERS;
    walkers->origin = pattern_origin(walkers->byte);
    walkers->newest = 0;
    for (int i = 0; i < QUEUED_GROUPS; i++) {
        memset(walkers->queue[i].word, 0, sizeof walkers->queue[i].word);
        memset(walkers->queue[i].mask, 0xff, sizeof walkers->queue[i].mask);
    }
}

/* Prefetches the newest group and makes the oldest, whose place is then the next to be filled. */
SHARED void advance_queue(struct walkers *walkers)
{
    uint32_t *words = walkers->words;
    const struct group *newest = &walkers->queue[walkers->newest];
    walkers->newest = walkers->newest == QUEUED_GROUPS - 1 ? 0 : walkers->newest + 1;
    const struct group *oldest = &walkers->queue[walkers->newest];
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
        __builtin_prefetch(&words[newest->word[i]], 1);
        words[oldest->word[i]] &= oldest->mask[i];
    }
}

static inline void finish_walkers(struct walkers *walkers)
{
    for (int i = 1; i < QUEUED_GROUPS; i++)
        advance_queue(walkers);
}

/* A walk that has left the window, or has no need to mark it, marks its own word of the margin.
 * Returns whether any is still inside. */
SHARED bool step_group(struct walkers *walkers, size_t first)
{
    struct group *group = &walkers->queue[walkers->newest];
    uint32_t end = walkers->end;
    uint32_t origin = walkers->origin;
    uint32_t inside = 0;
    for (uint32_t i = 0; i < GROUP; i++) {
        uint32_t margin = end + i * WORD_NUMBERS;
        struct walk walk = {walkers->at[first + i], walkers->stride[first + i],
                            walkers->gaps[first + i]};
        walk.at = walk.at < margin ? walk.at : margin;
        uint32_t bit = bit_of(is_in_pattern(origin, walk.at, PATTERNS_TRIED) ? margin : walk.at);
        group->word[i] = bit / 32;
        group->mask[i] = mask_without(bit);
        walk = walk_on(walk);
        walkers->at[first + i] = walk.at;
        walkers->gaps[first + i] = walk.gaps;
        inside |= walk.at < end;
    }
    return inside;
}

SHARED void join_batch(struct walkers *walkers, size_t lane, struct walk walk)
{
    walkers->at[lane] = walk.at;
    walkers->stride[lane] = walk.stride;
    walkers->gaps[lane] = walk.gaps;
}

/* The primes are in order, and at most BATCH. */
static inline void sieve_by_walks(struct walkers *restrict walkers, const uint32_t *restrict primes,
                                  size_t count)
{
    uint64_t byte = walkers->byte;
    if (!has_quick_phase(byte, primes[0])) {
        for (size_t lane = 0; lane < count; lane++)
            join_batch(walkers, lane, any_walk(byte, primes[lane]));
    } else if (primes[count - 1] < FIRST_WIDE) {
        for (size_t lane = 0; lane < count; lane++)
            join_batch(walkers, lane, quick_walk(NARROW_PRIME, byte, primes[lane]));
    } else {
        for (size_t lane = 0; lane < count; lane++)
            join_batch(walkers, lane, quick_walk(WIDE_PRIME, byte, primes[lane]));
    }
    for (; count % GROUP != 0; count++)
        join_batch(walkers, count, (struct walk){walkers->end, 0, 0});
    for (bool any_inside = true; any_inside;) {
        any_inside = false;
        for (size_t first = 0; first < count; first += GROUP) {
            any_inside |= step_group(walkers, first);
            advance_queue(walkers);
        }
    }
}

#endif
