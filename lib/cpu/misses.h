/* Whether a quick way that may fail is still worth a try. */
#ifndef ANYN_CPU_MISSES_H
#define ANYN_CPU_MISSES_H

#include <stdbool.h>

/* It starts as zero. A chance that was not taken counts as a miss. */
struct misses {
    unsigned in_a_row;
};

/* One odd element may spoil two tries, if they overlap. */
static inline bool are_habitual(const struct misses *misses)
{
    return misses->in_a_row >= 3;
}

/* Data that did not suit may do so further on. */
static inline bool is_worth_a_try(const struct misses *misses)
{
    return !are_habitual(misses) || misses->in_a_row % 16 == 0;
}

/* Returns `is_hit`. */
static inline bool note_chance(struct misses *misses, bool is_hit)
{
    misses->in_a_row = is_hit ? 0 : misses->in_a_row + 1;
    return is_hit;
}

#endif
