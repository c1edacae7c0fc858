/* The tables of a count, and how their entries are made. Either device builds its own.
 *
 * A prime's index is the number of primes below it, so those in (lo, hi] have the indices from
 * primes_to(lo) up to primes_to(hi). Sums are modulo 2^64. */
#ifndef ANYN_COUNT_TABLES_H
#define ANYN_COUNT_TABLES_H

#include "core/arena.h"
#include "count/plan.h"
#include "count/ranks.h"

enum {
    PRIMES_OFF_WHEEL = 3, /* 2, 3 and 5 */
    PATTERN_WORDS = 7 * 11 * 13,
    PATTERN_SURVIVORS = 32 * 6 * 10 * 12,
    RANKED_PATTERN_BYTES = (PATTERN_WORDS + 1) * sizeof(struct rank), /* the last has the total */
};

/* A prime p's hard leaves are numerator / m, for the factors m in (above, most]. */
struct stem {
    uint64_t numerator;
    uint32_t above, most;
};

struct tables {
    struct plan plan;
    struct rank *pattern;   /* what the small primes leave, for one period */
    struct rank *primality; /* to the root */
    uint32_t *primes;       /* to y, by index; 2, 3 and 5 are not filled in */
    uint64_t *divisors;     /* those primes, for divide() */
    uint16_t *factors;      /* for the wheel's numbers to z */
    struct stem *stems;     /* for the primes to the fourth root */
};

/* The threads that share a loop: this one takes every size-th step, from its own. */
struct team {
    uint32_t member, size;
};

/* n is from 5 to the root. */
SHARED uint32_t primes_to(const struct tables *tables, uint32_t n)
{
    return rank_at(tables->primality, n);
}

/* Granlund and Montgomery's multiplier, rounded up further so its low six bits hold its shift. */
SHARED uint64_t divisor_for(uint32_t p)
{
    uint32_t shift = top_bit(p);
    uint64_t power = (uint64_t)1 << (32 + shift);
    uint64_t multiplier = (power / p << 32) + (power % p << 32) / p;
    return (multiplier | 63) + 1 + shift;
}

/* Exact for n below 2^56. */
SHARED uint32_t divide(uint64_t n, uint64_t divisor)
{
#ifdef __CUDACC__
    uint64_t high = __umul64hi(n, divisor);
    return __funnelshift_r((uint32_t)high, (uint32_t)(high >> 32), (uint32_t)divisor);
#else
    return (uint32_t)((uint64_t)((uint128)n * divisor >> 64) >> divisor % 64);
#endif
}

/* A factor is a product of distinct primes above 13 and up to y. Its entry is twice the index of
 * the least, plus 1 if they are even in number. Other numbers have 0. An index beyond the fourth
 * root of 2^64 is only ever compared with smaller ones, so it may be cut down. */
enum { LARGEST_INDEX = UINT16_MAX / 2 };

SHARED bool has_only_primes_after(uint32_t entry, uint32_t index)
{
    return entry > 2 * index + 1;
}

/* Minus the Moebius function: the sign of a leaf with this factor. */
SHARED int32_t sign_of(uint32_t entry)
{
    return 1 - 2 * (int32_t)(entry % 2);
}

/* Finishes a word of the primality table, which so far has counted from its own segment, and
 * enters its primes in the other tables. */
SHARED void enter_word(const struct tables *tables, uint32_t word, uint32_t before_segment)
{
    struct rank rank = tables->primality[word];
    uint32_t index = tables->primality[word].before =
        PRIMES_OFF_WHEEL + before_segment + rank.before;
    if (word > tables->plan.z / WORD_NUMBERS)
        return;
    for (uint32_t bit = 32 * word; bit < 32 * word + 32; bit++)
        tables->factors[bit] = bit == 0 ? UINT16_MAX : 0;
    for (; rank.bits != 0; rank.bits &= rank.bits - 1, index++) {
        uint32_t bit = 32 * word + trailing_zeros(rank.bits);
        uint32_t p = number_of(bit);
        if (p > tables->plan.y)
            break;
        tables->primes[index] = p;
        tables->divisors[index] = divisor_for(p);
        if (index >= SMALL_PRIMES)
            tables->factors[bit] = (uint16_t)(2 * min_u64(index, LARGEST_INDEX));
        if (p <= tables->plan.fourth_root) {
            uint64_t numerator = tables->plan.x / p;
            struct stem stem = {numerator, (uint32_t)max_u64(p, tables->plan.z / p),
                                (uint32_t)min_u64(tables->plan.z, numerator / p / p)};
            tables->stems[index] = stem;
        }
    }
}

/* A composite factor is its least prime times a smaller factor. So each is written just once, and
 * once those up to n are known, those up to 17 n can be made in any order. */
enum { FACTOR_GROWTH = 17, FIRST_FACTORS = 17 * 17 /* are all prime */ };

/* Makes the factors in (above, most] whose least prime has this index. */
SHARED void enter_multiples(const struct tables *tables, uint32_t index, uint32_t above,
                            uint32_t most, struct team team)
{
    uint32_t p = tables->primes[index];
    uint32_t end = bit_after(most / p);
    for (uint32_t bit = bit_after(max_u64(above / p, p)) + team.member; bit < end;
         bit += team.size) {
        uint32_t entry = tables->factors[bit];
        if (has_only_primes_after(entry, index))
            tables->factors[bit_after(p * number_of(bit)) - 1] = 2 * index + 1 - entry % 2;
    }
}

#ifndef __CUDACC__

/* Gives each table its place. The pattern comes first. */
void place_tables(struct tables *tables, struct arena *arena);

/* What is sieved for the primality table. */
static inline struct stretch primality_stretch(const struct plan *plan)
{
    return (struct stretch){FIRST_WHEEL_PRIME, (uint64_t)ranks_to(plan->root) * WORD_NUMBERS - 1};
}

/* RANKED_PATTERN_BYTES of it. */
const struct rank *ranked_pattern(void);

#endif

#endif
