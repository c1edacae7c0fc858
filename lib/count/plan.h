/* How one x is counted by Gourdon's method, and which share of the work is this call's. The terms
 * and the words for them are in docs/internals/counting.md. */
#ifndef ANYN_COUNT_PLAN_H
#define ANYN_COUNT_PLAN_H

#include "primes/wheel.h"

/* What survives the primes to 13 repeats, so they have no leaves. Any smaller x is sieved. */
enum { SMALL_PRIMES = 6, LAST_SMALL_PRIME = 13, FIRST_PLANNED = 13 * 13 };

/* Part `number`, from 0, of `count`. */
struct share {
    uint32_t number, count;
};

/* The roots are rounded down, but are never below LAST_SMALL_PRIME. */
struct plan {
    uint64_t x;
    uint32_t y, z; /* cube_root <= y <= z <= root. They set the cost, but not the count */
    uint32_t root, cube_root, fourth_root, z_root;
    uint32_t last_mixed; /* no larger prime has a hard leaf with a composite factor */
    struct share share;
};

/* Hard leaves lie in words of the sieve, and a call takes those of some primes in some words. */
struct piece {
    uint64_t first_word, end_word;
    struct share of_primes;
};

#ifndef __CUDACC__

/* y over the cube root of x, and z over y, in sixteenths. */
struct tuning {
    uint32_t y, z;
};

/* These use no floating point, so that every machine cuts a shared count in the same way. */
struct tuning tuning_for(uint64_t x, bool on_gpu);
struct plan plan_for(uint64_t x, struct tuning tuning, struct share share);

/* Sieving costs more the higher it is, but is nearly even within an octave. So a share of a range
 * is a part of each of its highest octaves. Gives them in `parts`, and returns how many. */
enum { MOST_PARTS = 8 };
unsigned share_range(struct stretch parts[MOST_PARTS], struct stretch range, struct share share);

/* The same for the range that is sieved for pairs, and for the hard leaves. */
unsigned share_pairs(struct stretch parts[MOST_PARTS], const struct plan *plan);
unsigned share_hard(struct piece pieces[MOST_PARTS + 1], const struct plan *plan);

/* No fewer than the primes up to n, and not many more. */
uint32_t most_primes_to(uint32_t n);

#endif

#endif
