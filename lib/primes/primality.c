#include "primes/primality.h"

uint64_t test_on_this_thread(const uint64_t *numbers, uint64_t count, uint8_t *flags)
{
    uint64_t found = 0;
    for (uint64_t i = 0; i < count; i++) {
        bool prime = is_prime(numbers[i]);
        found += prime;
        if (flags)
            flags[i] = prime;
    }
    return found;
}
