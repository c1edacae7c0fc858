/* primesieve's primes, and a sink that checks a stream against them. */
#ifndef ANYN_TESTS_SIEVE_ORACLE_H
#define ANYN_TESTS_SIEVE_ORACLE_H

#include "testing.h"

#include <inttypes.h>
#include <primesieve.h>

struct expected {
    uint64_t lo, hi;
    uint64_t *primes; /* release with primesieve_free */
    size_t count;
    size_t seen; /* in order and right */
};

static inline struct expected expect(uint64_t lo, uint64_t hi)
{
    struct expected expected = {.lo = lo, .hi = hi};
    expected.primes = primesieve_generate_primes(lo, hi, &expected.count, UINT64_PRIMES);
    return expected;
}

/* Stops at the first wrong prime. */
static inline int follow(const uint64_t *primes, size_t count, void *context)
{
    struct expected *expected = context;
    for (size_t i = 0; i < count; i++, expected->seen++) {
        if (expected->seen == expected->count || primes[i] != expected->primes[expected->seen]) {
            print_error("prime %zu of [%" PRIu64 ", %" PRIu64 "] is not %" PRIu64 "\n",
                        expected->seen, expected->lo, expected->hi, primes[i]);
            return 1;
        }
    }
    return 0;
}

#endif
