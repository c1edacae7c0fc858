/* One thread's work on a CPU: a window of the sieve. The build compiles sieve_window.c and
 * sieve_piece.c once for each instruction set. */
#ifndef ANYN_PRIMES_SIEVE_WINDOW_H
#define ANYN_PRIMES_SIEVE_WINDOW_H

#include "primes/sieve.h"

/* A stretch that has been sieved. Its words are read in pairs, so a zero follows the last. */
struct bitmap {
    struct stretch stretch;
    uint32_t *words;
};

static inline uint64_t pair_at(const uint32_t *words)
{
    uint64_t pair;
    memcpy(&pair, words, sizeof pair);
    return pair;
}

/* Up to LISTED_LIMIT they take 16 MB as a list. The other 200 million are six times smaller as
 * bits. */
enum { LISTED_LIMIT = 1 << 26 };

struct sieving_primes {
    struct depth depth;
    uint32_t *listed; /* from 7 */
    uint32_t listed_count;
    struct bitmap beyond; /* its words are NULL if there is no need */
};

/* Primes up to this make whole turns. Those that start or end outside a window mark its margins. */
enum { LAST_TURNING_PRIME = 1 << 18, MARGIN_WORDS = LAST_TURNING_PRIME / 4 };

/* A prime that makes whole turns, kept with those on the same spoke. */
struct turner {
    uint32_t turns; /* the prime over 30 */
    int32_t byte;   /* where its next turn starts */
};

struct turners {
    struct turner on_spoke[SPOKES][LAST_TURNING_PRIME / TURN + 1];
};

struct window {
    struct bitmap bitmap; /* with MARGIN_WORDS to spare on both sides */
    struct turners *turners;
    /* Asked now and then in a window that takes long, with a rough share of it that is done. If it
     * says no, the result is void. */
    bool (*may_go_on)(void *context, float done);
    void *context;
};

/* The memory for a window of some words, in whole cache lines; and a window in it. */
enum { LINE_BYTES = 64 };

static inline size_t window_bytes(size_t words)
{
    return divide_up(sizeof(struct turners) + 4 * (words + 2 * MARGIN_WORDS), LINE_BYTES) *
           LINE_BYTES;
}

static inline struct window window_in(void *memory)
{
    struct turners *turners = memory;
    return (struct window){.bitmap.words = (uint32_t *)(turners + 1) + MARGIN_WORDS,
                           .turners = turners};
}

/* A window has three stages, of like length: the turning, the listed and the unlisted primes. */
static inline float share_done(int stage, uint64_t part, uint64_t whole)
{
    return ((float)stage + (float)part / (float)whole) / 3;
}

/* Bits are read out this many words at a time, into room for as many primes as there could be. */
enum { PIECE_WORDS = 64, PIECE_ROOM = 32 * PIECE_WORDS };

/* Returns the number of primes. It needs the default floating-point mode. */
typedef uint64_t window_sieve(const struct window *window, const struct sieving_primes *primes);
window_sieve sieve_one_window;

/* Writes the primes of the piece that starts at word `from`, and returns how many. */
typedef uint32_t piece_reader(uint64_t primes[PIECE_ROOM], const struct bitmap *bitmap,
                              uint64_t from);
piece_reader read_piece;

#endif
