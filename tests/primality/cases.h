/* Numbers that are hard for a primality test, and GMP's verdict on them. */
#ifndef ANYN_TESTS_PRIMALITY_CASES_H
#define ANYN_TESTS_PRIMALITY_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from zeros, and free `numbers`. */
struct cases {
    uint64_t *numbers;
    size_t count, capacity;
};

bool gmp_says_prime(uint64_t n);

void add_case(struct cases *cases, uint64_t n);

/* Composites of every length, of the forms that fool weaker tests: strong and Lucas pseudoprimes,
 * Carmichael numbers, and squares. */
void add_impostors(struct cases *cases, uint64_t *random);

/* Primes, and a few composites, that take the tests' rare turns. */
void add_rare_turns(struct cases *cases);

/* Odd numbers, and primes, of every length. */
void add_random(struct cases *cases, size_t count, uint64_t *random);

#endif
