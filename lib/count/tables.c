#include "count/tables.h"

#include "primes/wheel_patterns.h"

#include <pthread.h>

void place_tables(struct tables *tables, struct arena *arena)
{
    const struct plan *plan = &tables->plan;
    tables->pattern = arena_take(arena, RANKED_PATTERN_BYTES);
    tables->primality = arena_take(arena, ranks_to(plan->root) * sizeof(struct rank));
    tables->primes = arena_take(arena, most_primes_to(plan->y) * sizeof(uint32_t));
    tables->divisors = arena_take(arena, most_primes_to(plan->y) * sizeof(uint64_t));
    /* They are read two words at a time, from any bit. */
    tables->factors = arena_take(arena, (ranks_to(plan->z) + 1) * sizeof(uint16_t[32]));
    tables->stems = arena_take(arena, most_primes_to(plan->fourth_root) * sizeof(struct stem));
}

static struct rank pattern[PATTERN_WORDS + 1];

/* The sieve's first pattern is that of 7, 11 and 13, in bytes. */
static void rank_pattern(void)
{
    const uint8_t *bytes = wheel_patterns()->bytes;
    for (uint32_t word = 0; word < PATTERN_WORDS; word++) {
        memcpy(&pattern[word].bits, bytes + 4 * word % PATTERN_WORDS, sizeof pattern[word].bits);
        pattern[word + 1].before = pattern[word].before + bits_in(pattern[word].bits);
    }
}

const struct rank *ranked_pattern(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, rank_pattern);
    return pattern;
}
