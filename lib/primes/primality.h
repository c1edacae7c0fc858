/* Whether a number is prime, by the test of Baillie, Pomerance, Selfridge and Wagstaff: trial
 * division, a strong test to base 2, and an extra strong Lucas test. Every base-2 pseudoprime below
 * 2^64 is known, and none passes that Lucas test, so the answer is certain. */
#ifndef ANYN_PRIMES_PRIMALITY_H
#define ANYN_PRIMES_PRIMALITY_H

#include "primes/primality_base_2.h"
#include "primes/primality_lucas.h"
#include "primes/primality_trial.h"

/* What a number that is not small and has no tiny factor must pass, in order. */
enum hurdle { LATER_FACTORS, BASE_2, LUCAS, HURDLES };

/* Sets `passed` to 0 or 1 for each n. None is longer than `bits`. */
SHARED void try_hurdle(enum hurdle hurdle, limb *passed, int lanes, const limb *n, int bits)
{
    if (hurdle == BASE_2) {
        test_base_2(passed, lanes, n, bits);
    } else if (hurdle == LUCAS) {
        test_lucas(passed, lanes, n, bits);
    } else {
        for (int i = 0; i < lanes; i++)
            passed[i] = !has_later_factor(n[i]);
    }
}

/* For many numbers, test_on_this_thread and the kernel are several times faster. */
SHARED bool is_prime(limb n)
{
    limb passed = !has_tiny_factor(n);
    if (is_small(n))
        return is_small_prime((uint32_t)n, !passed);
    FULLY_UNROLLED
    for (int hurdle = 0; hurdle < HURDLES; hurdle++)
        if (passed)
            try_hurdle((enum hurdle)hurdle, &passed, 1, &n, bit_length(n));
    return passed;
}

#ifndef __CUDACC__
/* Returns how many are prime. Unless `flags` is NULL, it gets 0 or 1 for each. */
uint64_t test_on_this_thread(const uint64_t *numbers, uint64_t count, uint8_t *flags);
#endif

#endif
