/* A hard leaf is worth the numbers up to it that no prime below its own divides. So a segment is
 * sieved by one prime at a time, and before each, that prime's leaves in it are looked up.
 *
 * A segment knows only its own numbers. But they all count for every leaf beyond it, so it adds
 * their number times the sum of those leaves' signs, and no segment waits for another. */
#ifndef ANYN_COUNT_HARD_H
#define ANYN_COUNT_HARD_H

#include "count/tables.h"
#include "primes/wheel_multiples.h"

/* offset_of needs a segment of under 2^20 numbers. */
enum { MOST_SEGMENT_WORDS = 8192 };

/* One prime's leaves in a segment. Each is at (rest + start * (top - m)) / m from its start. */
struct leaves {
    uint32_t first, end; /* indices of primes, or else bits of the factors */
    bool of_primes;
    uint32_t top;
    struct estimate rest;
    uint32_t beyond; /* if the prime is not mixed, its leaves past the segment */
};

/* The primes that have hard leaves from this word on end at this index. */
SHARED uint32_t hard_primes_end(const struct tables *tables, uint64_t word)
{
    uint32_t last = square_root(tables->plan.x / max_u64(word * WORD_NUMBERS, 1));
    return primes_to(tables, max_u64(min_u64(last, tables->plan.fourth_root), LAST_SMALL_PRIME));
}

/* The number at which a word starts, to divide by. */
struct edge {
    uint64_t number;
    double inverse;
};

SHARED struct edge edge_of(uint64_t word)
{
    uint64_t number = word * WORD_NUMBERS;
    struct edge edge = {number, 1 / (double)(int64_t)max_u64(number, 1)};
    return edge;
}

/* The largest of a stem's factors that has its leaf at the edge or beyond. */
SHARED uint32_t factor_at(struct stem stem, struct edge edge)
{
    double quotient = (double)(int64_t)stem.numerator * edge.inverse + 0.5;
    uint32_t m = quotient < stem.most ? (uint32_t)quotient : stem.most;
    return m - (m * edge.number > stem.numerator);
}

/* Those from one edge, and before another. */
SHARED struct leaves leaves_in(const struct tables *tables, struct share of_primes, uint32_t index,
                               struct edge start, struct edge end)
{
    struct leaves leaves = {0, 0, true, 0, {0, 0}, 0};
    struct stem stem = tables->stems[index];
    uint32_t p = tables->primes[index];
    uint32_t top = factor_at(stem, start);
    if (top <= stem.above || (of_primes.count != 1 && index % of_primes.count != of_primes.number))
        return leaves;
    uint32_t above = max_u64(stem.above, factor_at(stem, end));
    leaves.of_primes = top < p * p || p > tables->plan.last_mixed;
    if (leaves.of_primes) {
        leaves.first = primes_to(tables, min_u64(above, tables->plan.y));
        leaves.end = primes_to(tables, min_u64(top, tables->plan.y));
        leaves.beyond = leaves.first - primes_to(tables, min_u64(stem.above, tables->plan.y));
    } else {
        leaves.first = bit_after(above);
        leaves.end = bit_after(top);
    }
    uint64_t rest = stem.numerator - start.number * top;
    leaves.top = top;
    leaves.rest.low = (uint32_t)rest;
    leaves.rest.value = (float)(int64_t)rest;
    return leaves;
}

SHARED struct estimate start_of(uint64_t word)
{
    struct estimate start = {(uint32_t)word * WORD_NUMBERS, (float)(int64_t)(word * WORD_NUMBERS)};
    return start;
}

/* Where in its segment a leaf is. No term is negative, so seven roundings leave the f32 quotient
 * within 1/2, and the remainder's low word shows whether it was rounded up. */
SHARED uint32_t offset_of(const struct leaves *leaves, struct estimate start, uint32_t m)
{
    uint32_t steps = leaves->top - m;
    float numerator = multiply_add(start.value, (float)(int32_t)steps, leaves->rest.value);
    uint32_t offset = round_product(numerator, reciprocal(NARROW_PRIME, m));
    return offset - ((leaves->rest.low + start.low * steps - offset * m) >> 31);
}

/* The first bit of a segment that is p times a number of the wheel, when the wheel is taken to
 * repeat after so many `numbers`. The next is that many times p further. */
SHARED uint32_t first_strike(uint32_t p, uint32_t phase, uint32_t number, uint32_t numbers)
{
    int32_t ahead = (int32_t)(near_bit_of(p * number) - SPOKES * phase);
    return (uint32_t)ahead + (ahead < 0 ? numbers * p : 0);
}

/* A mixed prime's signs beyond a segment have no closed form. So each task keeps a ledger of its
 * words for each such prime, and the ledgers are joined afterwards. */
struct __attribute__((aligned(8))) ledger {
    uint32_t survivors;
    int32_t signs;
};

/* Returns what a segment's survivors, or those before it in its task, add to a prime's leaves. */
SHARED uint64_t book_segment(const struct tables *tables, struct ledger *ledgers, uint32_t index,
                             uint32_t beyond, struct ledger segment)
{
    if (tables->primes[index] > tables->plan.last_mixed)
        return (uint64_t)segment.survivors * beyond;
    struct ledger before = ledgers[index];
    struct ledger after = {before.survivors + segment.survivors, before.signs + segment.signs};
    ledgers[index] = after;
    return (uint64_t)before.survivors * segment.signs;
}

/* Some tasks' ledgers for one prime, joined. */
struct account {
    uint64_t survivors, signs;
    uint64_t sum; /* that each task's survivors add to the later ones' leaves */
};

SHARED struct account join_accounts(struct account low, struct account high)
{
    struct account both = {low.survivors + high.survivors, low.signs + high.signs,
                           low.sum + high.sum + low.survivors * high.signs};
    return both;
}

SHARED struct account add_ledger(struct account account, struct ledger ledger)
{
    struct account task = {ledger.survivors, (uint64_t)(int64_t)ledger.signs, 0};
    return join_accounts(account, task);
}

SHARED int32_t sign_at(const uint16_t *factors, size_t bit, uint32_t index)
{
    return has_only_primes_after(factors[bit], index) ? sign_of(factors[bit]) : 0;
}

/* What a piece's survivors add to a mixed prime's leaves in it, and to those past it, which other
 * pieces look up. */
SHARED uint64_t close_account(const struct tables *tables, struct piece piece, uint32_t index,
                              struct account account, struct team team)
{
    struct edge never = {0, 0};
    struct leaves leaves =
        leaves_in(tables, piece.of_primes, index, edge_of(piece.end_word), never);
    uint64_t sum = team.member == 0 ? account.sum : 0;
    if (leaves.of_primes)
        return sum + (team.member == 0 ? account.survivors * (leaves.end - leaves.first) : 0);
    int32_t signs = 0;
    for (size_t bit = leaves.first + team.member; bit < leaves.end; bit += team.size)
        signs += sign_at(tables->factors, bit, index);
    return sum + account.survivors * signs;
}

#endif
