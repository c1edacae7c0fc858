/* Whether a quick way that may fail is still worth a try. */
#ifndef ANYN_CPU_MISSES_H
#define ANYN_CPU_MISSES_H

#include <stdbool.h>

/* It starts as zero. */
struct misses {
    unsigned in_a_row;
};

/* One miss may be chance. After two, the data is taken not to suit. */
static inline bool is_worth_a_try(const struct misses *misses)
{
    return misses->in_a_row < 2;
}

/* Returns `is_hit`. */
static inline bool note_try(struct misses *misses, bool is_hit)
{
    misses->in_a_row = is_hit ? 0 : misses->in_a_row + 1;
    return is_hit;
}

#endif
