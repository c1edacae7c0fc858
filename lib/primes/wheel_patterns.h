/* The smallest primes make the most marks, but theirs repeat: those of 7, 11 and 13 together every
 * 1,001 bytes. So a sieve starts as the AND of such patterns. */
#ifndef ANYN_PRIMES_WHEEL_PATTERNS_H
#define ANYN_PRIMES_WHEEL_PATTERNS_H

#include "primes/wheel.h"

enum {
    /* A CPU's vectors lay a pattern faster than it could make the marks, up to about here. */
    LAST_PATTERN_PRIME = 251,
    /* Neighbouring primes share a pattern while it is this short, so that all fit the L1 cache. */
    LONGEST_PERIOD = 2500,
    /* A pattern runs on for this long, so that as much can be read from any place in it. */
    PATTERN_OVERHANG = 256,
    /* Upper bounds. */
    MAX_PATTERNS = 64,
    PATTERN_BYTES = 32 << 10,
    PATTERN_PRIME_WORDS = LAST_PATTERN_PRIME / WORD_NUMBERS + 1
};

struct patterns {
    int count;
    struct pattern {
        uint32_t period;
        uint32_t start; /* in `bytes` */
        uint32_t last_prime;
    } each[MAX_PATTERNS];
    /* Patterns clear their own primes too. These are the bits to set again. */
    uint32_t own_primes[PATTERN_PRIME_WORDS];
    uint8_t bytes[PATTERN_BYTES];
};

/* They are drawn on first use. */
const struct patterns *wheel_patterns(void);

#endif
