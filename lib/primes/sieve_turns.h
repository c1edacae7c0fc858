/* A window's first steps on a CPU: the patterns, and the primes that have many marks in it. Both go
 * through it in blocks that fit a cache.
 *
 * A prime makes only whole turns of 8 marks, those that end within the block. So its loop has
 * constant masks and one way in and out, and its state is one number. */
#ifndef ANYN_PRIMES_SIEVE_TURNS_H
#define ANYN_PRIMES_SIEVE_TURNS_H

#include "primes/sieve_window.h"
#include "primes/wheel_multiples.h"
#include "primes/wheel_patterns.h"

enum {
    /* Half or twice these sizes is within 4%, so they need not follow the machine's caches. */
    L1_BLOCK_BYTES = 32 << 10,
    L2_BLOCK_BYTES = 8 * L1_BLOCK_BYTES,
    /* With fewer turns in a block, leaving the loop costs more than missing the L1 cache does. */
    LAST_L1_PRIME = L1_BLOCK_BYTES / 2
};

#if defined(__AVX512F__)
typedef uint8_t byte_vector __attribute__((vector_size(64), aligned(1), may_alias));
#elif defined(__AVX2__)
typedef uint8_t byte_vector __attribute__((vector_size(32), aligned(1), may_alias));
#else
typedef uint8_t byte_vector __attribute__((vector_size(16), aligned(1), may_alias));
#endif

/* Where the next bytes of each pattern are, and how far to move on, within its period. */
struct pattern_cursors {
    int count;
    uint32_t at[MAX_PATTERNS], step[MAX_PATTERNS], period[MAX_PATTERNS], end[MAX_PATTERNS];
};

static inline void start_patterns(struct pattern_cursors *cursors, uint64_t byte)
{
    const struct patterns *patterns = wheel_patterns();
    *cursors = (struct pattern_cursors){.count = patterns->count};
    for (int i = 0; i < patterns->count; i++) {
        struct pattern pattern = patterns->each[i];
        cursors->at[i] = pattern.start + phase_of(byte, pattern.period);
        cursors->step[i] = PATTERN_OVERHANG % pattern.period;
        cursors->period[i] = pattern.period;
        cursors->end[i] = pattern.start + pattern.period;
    }
}

/* A chunk stays in registers while every pattern is laid on it. The last may end in the margin. */
static inline void lay_patterns(uint8_t *bytes, int32_t count, struct pattern_cursors *cursors)
{
    enum { VECTORS = PATTERN_OVERHANG / sizeof(byte_vector) };
    const uint8_t *patterns = wheel_patterns()->bytes;
    for (int32_t done = 0; done < count; done += PATTERN_OVERHANG) {
        byte_vector chunk[VECTORS];
        for (int v = 0; v < VECTORS; v++)
            chunk[v] = ~(byte_vector){0};
        for (int i = 0; i < cursors->count; i++)
            for (int v = 0; v < VECTORS; v++)
                chunk[v] &= ((const byte_vector *)(patterns + cursors->at[i]))[v];
        for (int v = 0; v < VECTORS; v++)
            ((byte_vector *)(bytes + done))[v] = chunk[v];
#pragma omp simd
        for (int i = 0; i < MAX_PATTERNS; i++) {
            uint32_t at = cursors->at[i] + cursors->step[i];
            cursors->at[i] = at - (at >= cursors->end[i] ? cursors->period[i] : 0);
        }
    }
}

/* Makes the turns that end by byte `end`; or, in the last block, all that start before it. */
SHARED void make_turns(uint8_t *bytes, int32_t end, bool is_last, uint32_t spoke,
                       struct turner *turner, const struct turner *stop)
{
    uint32_t residue = number_of_spoke(spoke);
    for (; turner < stop; turner++) {
        ptrdiff_t turns = turner->turns;
        ptrdiff_t p = turns * TURN + residue;
        ptrdiff_t byte = turner->byte;
        for (ptrdiff_t last = end - (is_last ? 1 : p); byte <= last; byte += p) {
#pragma GCC unroll 8
            for (uint32_t factor = 0; factor < SPOKES; factor++) {
                uint32_t bit = bit_of(residue * number_of_spoke(factor));
                bytes[byte + turns * number_of_spoke(factor) + bit / 8] &= ~(1 << bit % 8);
            }
        }
        turner->byte = (int32_t)byte;
    }
}

/* The turners of each spoke from `from` to `to`. Unrolling gives each spoke its own loop. */
static __attribute__((noinline)) void make_all_turns(uint8_t *bytes, int32_t end, bool is_last,
                                                     struct turners *turners, const uint32_t *from,
                                                     const uint32_t *to)
{
#pragma GCC unroll 8
    for (uint32_t spoke = 0; spoke < SPOKES; spoke++)
        make_turns(bytes, end, is_last, spoke, turners->on_spoke[spoke] + from[spoke],
                   turners->on_spoke[spoke] + to[spoke]);
}

/* A prime starts at the turn that holds its square, if that is later than the window does. */
static inline void enlist(struct turners *turners, uint32_t *counts, uint64_t byte, uint32_t p)
{
    uint32_t spoke = bit_of(p) % SPOKES;
    uint64_t square = (uint64_t)p * (p / TURN);
    int32_t start = square > byte ? (int32_t)(square - byte) : -(int32_t)phase_of(byte, p);
    turners->on_spoke[spoke][counts[spoke]++] = (struct turner){p / TURN, start};
}

/* Fills the window, and sieves it by the listed primes up to `limit`, which is at most its square
 * root. Returns how many of them are done with. */
static inline uint32_t sieve_by_turns(const struct window *window,
                                      const struct sieving_primes *primes, uint32_t limit)
{
    uint8_t *bytes = (uint8_t *)window->bitmap.words;
    uint64_t byte = 4 * first_word(window->bitmap.stretch);
    int32_t size = (int32_t)(4 * word_count(window->bitmap.stretch));
    const uint32_t none[SPOKES] = {0};
    uint32_t in_l1[SPOKES] = {0};
    uint32_t all[SPOKES] = {0};
    uint32_t used = 0;
    for (; used < primes->listed_count && primes->listed[used] <= limit; used++) {
        if (primes->listed[used] > LAST_PATTERN_PRIME)
            enlist(window->turners, all, byte, primes->listed[used]);
        if (primes->listed[used] <= LAST_L1_PRIME)
            memcpy(in_l1, all, sizeof all);
    }
    struct pattern_cursors cursors;
    start_patterns(&cursors, byte);
    for (int32_t start = 0; start < size; start += L1_BLOCK_BYTES) {
        int32_t end = (int32_t)min_u64(start + L1_BLOCK_BYTES, size);
        lay_patterns(bytes + start, end - start, &cursors);
        make_all_turns(bytes, end, end == size, window->turners, none, in_l1);
        if (end % L2_BLOCK_BYTES == 0 || end == size)
            make_all_turns(bytes, end, end == size, window->turners, in_l1, all);
        if (end % L2_BLOCK_BYTES == 0 &&
            !window->may_go_on(window->context, share_done(0, end, size)))
            break;
    }
    return used;
}

#endif
