/* Whether a number is prime, by the test of Baillie, Pomerance, Selfridge and Wagstaff: trial
 * division, a strong test to base 2, and an extra strong Lucas test. Every base-2 pseudoprime below
 * 2^64 is known, and none passes that Lucas test, so the answer is certain.
 *
 * The two long steps take several numbers, or lanes, in lockstep, so that a CPU can overlap their
 * chains of multiplications. A GPU thread takes one. `bits` is the length of the longest. */
#ifndef ANYN_PRIMES_PRIMALITY_H
#define ANYN_PRIMES_PRIMALITY_H

#include "primes/primality_base_2.h"
#include "primes/primality_lucas.h"
#include "primes/primality_trial.h"

SHARED bool is_prime_of_width(enum width width, uint64_t n)
{
    enum verdict verdict = try_small_factors(width, n);
    if (verdict != UNDECIDED)
        return verdict == PRIME;
    return pass_base_2(width, 1, &n, bit_length(n)) && pass_lucas(width, 1, &n, bit_length(n));
}

/* For many numbers, test_on_this_thread and the kernel are several times faster. */
SHARED bool is_prime(uint64_t n)
{
    return n >> NARROW ? is_prime_of_width(WIDE, n) : is_prime_of_width(NARROW, n);
}

#ifndef __CUDACC__
/* Returns how many are prime. Unless `flags` is NULL, it gets 0 or 1 for each. */
uint64_t test_on_this_thread(const uint64_t *numbers, uint64_t count, uint8_t *flags);
#endif

#endif
