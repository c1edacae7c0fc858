/* Products of two primes above y have no smaller factor, and yet are not prime. These are the ones
 * whose larger prime is beyond the root, where the sieve finds it. */
#ifndef ANYN_COUNT_PAIRS_H
#define ANYN_COUNT_PAIRS_H

#include "count/tables.h"

/* Those whose larger prime is in a stretch that has been sieved. Its smaller ones are taken from
 * the top down, so that their quotients rise through the words. The word after those is read. */
SHARED uint64_t pairs_in(const struct tables *tables, const uint32_t *words, struct stretch stretch)
{
    const struct plan *plan = &tables->plan;
    uint64_t start = first_word(stretch) * WORD_NUMBERS;
    /* Primes up to this pair with the whole stretch. */
    uint32_t above = (uint32_t)max_u64(plan->y, plan->x / (stretch.hi + 1));
    uint32_t first = bit_after(above);
    uint32_t end = bit_after((uint32_t)(plan->x / stretch.lo));
    uint64_t sum = 0;
    uint32_t passed = 0;
    uint32_t primes = 0;
    for (uint32_t word = end / 32 + 1; word-- > first / 32;) {
        uint32_t bits = tables->primality[word].bits;
        bits &= word == end / 32 ? (1U << end % 32) - 1 : UINT32_MAX;
        bits &= word == first / 32 ? UINT32_MAX << first % 32 : UINT32_MAX;
        for (; bits != 0; bits ^= 1U << top_bit(bits)) {
            uint32_t p = number_of(32 * word + top_bit(bits));
            uint32_t bit = bit_after((uint32_t)(plan->x / p - start));
            for (; passed < bit / 32; passed++)
                primes += bits_in(words[passed]);
            sum += primes + bits_before(words[passed], bit);
        }
    }
    for (uint32_t count = (uint32_t)word_count(stretch); passed < count; passed++)
        primes += bits_in(words[passed]);
    return sum + (uint64_t)primes * (primes_to(tables, above) - primes_to(tables, plan->y));
}

#endif
