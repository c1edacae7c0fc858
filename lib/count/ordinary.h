/* The ordinary leaves, and the terms that have a closed form. */
#ifndef ANYN_COUNT_ORDINARY_H
#define ANYN_COUNT_ORDINARY_H

#include "count/tables.h"

/* The numbers from 1 to n that no small prime divides. */
SHARED uint64_t pattern_survivors(const struct tables *tables, uint64_t n)
{
    enum { PERIOD = PATTERN_WORDS * WORD_NUMBERS };
    return n / PERIOD * PATTERN_SURVIVORS + rank_at(tables->pattern, (uint32_t)(n % PERIOD));
}

SHARED uint64_t choose_two(uint64_t n)
{
    return n * (n - 1) / 2;
}

SHARED uint64_t closed_terms(const struct tables *tables)
{
    uint64_t to_cube_root = primes_to(tables, tables->plan.cube_root);
    uint64_t to_y = primes_to(tables, tables->plan.y);
    uint64_t to_root = primes_to(tables, tables->plan.root);
    /* Any two primes between the cube root and y make a leaf that is worth 1. */
    uint64_t trivial_leaves = choose_two(to_y - to_cube_root);
    /* Those whose larger prime is beyond the root are pairs.h's. */
    uint64_t pairs = choose_two(to_root - to_y + 1);
    return to_y - 1 + trivial_leaves - pairs;
}

/* Of a share of the factors. That of the next is where it ends. */
SHARED uint32_t first_ordinary_bit(const struct plan *plan, uint32_t share)
{
    return (uint32_t)((uint64_t)bit_after(plan->z) * share / plan->share.count);
}

/* The leaves of the factors in some bits. Whoever has that of 1 adds the closed terms. */
SHARED uint64_t ordinary_sum(const struct tables *tables, uint32_t first, uint32_t end,
                             struct team team)
{
    uint64_t sum = 0;
    for (uint32_t bit = first + team.member; bit < end; bit += team.size) {
        uint32_t entry = tables->factors[bit];
        if (entry != 0)
            sum -= sign_of(entry) * pattern_survivors(tables, tables->plan.x / number_of(bit));
        if (bit == 0)
            sum += closed_terms(tables);
    }
    return sum;
}

#endif
