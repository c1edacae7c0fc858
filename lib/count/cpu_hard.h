/* A task of hard leaves on one thread. */
#ifndef ANYN_COUNT_CPU_HARD_H
#define ANYN_COUNT_CPU_HARD_H

#include "count/cpu.h"

enum {
    /* A block has a count, and four of those fill a 64-bit word. */
    BLOCK_BYTES = 32,
    FOUR_BLOCKS_BYTES = 4 * BLOCK_BYTES,
    SEGMENT_BYTES = 4 * CPU_SEGMENT_WORDS + FOUR_BLOCKS_BYTES,
    /* A smaller prime strikes so often that counting afresh is cheaper than keeping count. */
    FIRST_COUNTED_PRIME = 128,
    /* With a leaf for this many words or fewer, a rank for each of them repays making it. */
    DENSE_WORDS_PER_LEAF = 8,
    LEAF_BATCH = 256
};

/* Its bits are followed by zeros, up to the end of four blocks. */
struct segment {
    uint64_t bits[SEGMENT_BYTES / 8];
    uint16_t counts[SEGMENT_BYTES / BLOCK_BYTES];
    uint32_t before[SEGMENT_BYTES / 8]; /* each word of bits, or each block */
    uint64_t first_word;
    uint32_t words, fours, survivors;
};

_Static_assert(sizeof(struct segment) <= HARD_BYTES, "a thread's memory holds a segment");
_Static_assert((int)CPU_SEGMENT_WORDS <= MOST_SEGMENT_WORDS, "offsets are exact");

SHARED void count_blocks(struct segment *segment)
{
    uint32_t survivors = 0;
    for (size_t block = 0; block < 4 * (size_t)segment->fours; block++) {
        uint32_t count = 0;
        for (int i = 0; i < BLOCK_BYTES / 8; i++)
            count += __builtin_popcountll(segment->bits[block * (BLOCK_BYTES / 8) + i]);
        segment->counts[block] = count;
        survivors += count;
    }
    segment->survivors = survivors;
}

SHARED void start_segment(struct segment *segment, const struct rank *pattern, uint64_t first_word,
                          uint32_t words)
{
    char *bytes = (char *)segment->bits;
    segment->first_word = first_word;
    segment->words = words;
    segment->fours = 4 * words / FOUR_BLOCKS_BYTES + 1;
    for (size_t word = 0, at = first_word % PATTERN_WORDS; word < words; at = 0)
        for (; at < PATTERN_WORDS && word < words; at++, word++)
            memcpy(bytes + 4 * word, &pattern[at].bits, 4);
    memset(bytes + 4 * words, 0, segment->fours * FOUR_BLOCKS_BYTES - 4 * words);
    count_blocks(segment);
}

SHARED uint32_t strike_byte(struct segment *segment, size_t byte, uint8_t bit, bool keeps_count)
{
    uint8_t *bytes = (uint8_t *)segment->bits;
    uint32_t hit = bytes[byte] >> bit & 1;
    bytes[byte] &= ~(1 << bit);
    if (keeps_count)
        segment->counts[byte / BLOCK_BYTES] -= hit;
    return hit;
}

/* Any p bytes have one mark of each spoke. In the last p, those past the end go to the zeros. */
SHARED void strike(struct segment *segment, uint32_t p, bool keeps_count)
{
    uint32_t phase = phase_of(4 * segment->first_word, p);
    size_t size = 4 * (size_t)segment->words;
    uint32_t firsts[SPOKES];
    uint32_t hits = 0;
    for (uint32_t spoke = 0; spoke < SPOKES; spoke++)
        firsts[spoke] = first_strike(p, phase, number_of_spoke(spoke), SPOKES);
    size_t turn = 0;
    for (; turn + p <= size; turn += p) {
#pragma GCC unroll 8
        for (int i = 0; i < SPOKES; i++)
            hits += strike_byte(segment, turn + firsts[i] / 8, firsts[i] % 8, keeps_count);
    }
#pragma GCC unroll 8
    for (int i = 0; i < SPOKES; i++)
        hits +=
            strike_byte(segment, min_u64(turn + firsts[i] / 8, size), firsts[i] % 8, keeps_count);
    if (keeps_count)
        segment->survivors -= hits;
    else
        count_blocks(segment);
}

SHARED void rank_words(struct segment *segment)
{
    uint32_t before = 0;
    for (size_t four = 0; four < segment->fours; four++) {
#pragma GCC unroll 16
        for (size_t i = 16 * four; i < 16 * four + 16; i++) {
            segment->before[i] = before;
            before += __builtin_popcountll(segment->bits[i]);
        }
    }
}

/* One multiplication sums four counts, each with those before it. */
SHARED void rank_blocks(struct segment *segment)
{
    uint32_t before = 0;
    for (size_t four = 0; four < segment->fours; four++) {
        uint64_t counts;
        memcpy(&counts, &segment->counts[4 * four], sizeof counts);
        segment->before[four] = before;
        before += (uint32_t)(counts * 0x0001000100010001 >> 48);
    }
}

SHARED uint32_t survivors_before(const struct segment *segment, uint32_t bit, bool is_dense)
{
    size_t word = bit / 64;
    uint32_t count = __builtin_popcountll(segment->bits[word] & ((1ULL << bit % 64) - 1));
    if (is_dense)
        return count + segment->before[word];
    uint64_t counts;
    memcpy(&counts, &segment->counts[word / 16 * 4], sizeof counts);
    count +=
        segment->before[word / 16] + (uint16_t)(counts * 0x0001000100010000 >> (word & 12) * 4);
    for (size_t i = 0; i < 3; i++)
        count += __builtin_popcountll(segment->bits[word / 4 * 4 + i]) & -(uint32_t)(i < word % 4);
    return count;
}

/* Of some leaves. */
struct tally {
    uint64_t sum;
    int32_t signs;
};

/* The divisions go in vectors, and then the look-ups one by one. `signs` is NULL for all ones. */
SHARED uint64_t look_up(const struct segment *segment, const struct leaves *leaves,
                        const uint32_t *factors, const int32_t *signs, uint32_t count,
                        bool is_dense)
{
    struct estimate start = start_of(segment->first_word);
    uint32_t bits[LEAF_BATCH];
    int32_t sum = 0;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        bits[i] = near_bit_after(offset_of(leaves, start, factors[i]));
    for (size_t i = 0; i < count; i++)
        sum += (signs ? signs[i] : 1) * (int32_t)survivors_before(segment, bits[i], is_dense);
    return (uint64_t)(int64_t)sum;
}

/* Takes the factors that have only later primes, 64 bits at a time, until the batch is nearly
 * full. Gives their bits, and returns how many. */
SHARED uint32_t gather_factors(uint32_t bits[LEAF_BATCH], const uint16_t *factors, uint32_t index,
                               uint32_t *next, uint32_t end)
{
    uint32_t count = 0;
    for (; *next < end && count + 64 <= LEAF_BATCH; *next += 64) {
        const uint16_t *entries = factors + *next;
        uint16_t least = (uint16_t)index;
        uint8_t flags[64];
        uint64_t mask = 0;
#pragma omp simd
        for (int i = 0; i < 64; i++)
            flags[i] = has_only_primes_after(entries[i], least);
        for (int i = 0; i < 64; i += 8)
            mask |= pair_at((const uint32_t *)(flags + i)) * 0x0102040810204080 >> 56 << i;
        mask &= end - *next < 64 ? (1ULL << (end - *next)) - 1 : UINT64_MAX;
        uint32_t *to = bits + count;
        count += __builtin_popcountll(mask);
        /* Eight at a time, there or not, make the loop's length predictable. */
        do {
            for (int i = 0; i < 8; i++, mask &= mask - 1)
                *to++ = *next + __builtin_ctzll(mask | 1ULL << 63);
        } while (to < bits + count);
    }
    return count;
}

SHARED struct tally sum_leaves(const struct tables *tables, const struct segment *segment,
                               struct leaves leaves, uint32_t index, bool is_dense)
{
    struct tally tally = {0, 0};
    for (uint32_t next = leaves.first; next < leaves.end;) {
        if (leaves.of_primes) {
            uint32_t count = min_u64(leaves.end - next, LEAF_BATCH);
            tally.sum += look_up(segment, &leaves, tables->primes + next, NULL, count, is_dense);
            tally.signs += (int32_t)count;
            next += count;
            continue;
        }
        uint32_t factors[LEAF_BATCH];
        int32_t signs[LEAF_BATCH];
        uint32_t count = gather_factors(factors, tables->factors, index, &next, leaves.end);
        for (size_t i = 0; i < count; i++)
            signs[i] = tables->factors[factors[i]];
        int32_t total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < count; i++) {
            total += signs[i] = sign_of(signs[i]);
            factors[i] = number_of(factors[i]);
        }
        tally.sum += look_up(segment, &leaves, factors, signs, count, is_dense);
        tally.signs += total;
    }
    return tally;
}

SHARED struct tally visit_segment(const struct tables *tables, struct segment *segment,
                                  struct leaves leaves, uint32_t index)
{
    enum { BITS_PER_FACTOR = 3 };
    uint64_t count = (leaves.end - leaves.first) / (leaves.of_primes ? 1 : BITS_PER_FACTOR);
    if (leaves.first == leaves.end)
        return (struct tally){0, 0};
    if (count * DENSE_WORDS_PER_LEAF >= segment->words) {
        rank_words(segment);
        return sum_leaves(tables, segment, leaves, index, true);
    }
    rank_blocks(segment);
    return sum_leaves(tables, segment, leaves, index, false);
}

static inline uint64_t sum_hard(const struct stage *stage, uint32_t number, struct segment *segment)
{
    const struct tables *tables = stage->tables;
    struct task task = task_of(&stage->schedule, stage->first_task + number);
    struct ledger *ledgers = stage->ledgers + (size_t)number * stage->ledger_count;
    uint64_t sum = 0;
    memset(ledgers, 0, stage->ledger_count * sizeof *ledgers);
    for (uint64_t word = task.first_word; word < task.end_word; word += segment->words) {
        start_segment(segment, tables->pattern, word,
                      min_u64(task.end_word - word, CPU_SEGMENT_WORDS));
        struct edge low = edge_of(word);
        struct edge high = edge_of(word + segment->words);
        uint32_t end = hard_primes_end(tables, word);
        for (uint32_t index = SMALL_PRIMES; index < end; index++) {
            struct leaves leaves = leaves_in(tables, stage->piece.of_primes, index, low, high);
            struct tally tally = visit_segment(tables, segment, leaves, index);
            sum += tally.sum + book_segment(tables, ledgers, index, leaves.beyond,
                                            (struct ledger){segment->survivors, tally.signs});
            if (tables->primes[index] < FIRST_COUNTED_PRIME)
                strike(segment, tables->primes[index], false);
            else
                strike(segment, tables->primes[index], true);
        }
    }
    return sum;
}

#endif
