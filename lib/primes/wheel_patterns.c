#include "primes/wheel_patterns.h"

#include "primes/primality.h"

#include <pthread.h>

static struct patterns patterns;

static void draw_prime(const struct pattern *pattern, uint32_t p)
{
    uint32_t numbers = (pattern->period + PATTERN_OVERHANG) * TURN;
    for (uint32_t factor = 0; p * number_of(factor) < numbers; factor++) {
        uint32_t bit = bit_of(p * number_of(factor));
        patterns.bytes[pattern->start + bit / 8] &= ~(1 << bit % 8);
    }
    patterns.own_primes[bit_of(p) / 32] |= ~mask_without(bit_of(p));
}

static void draw_patterns(void)
{
    struct pattern *last = patterns.each;
    last->period = 1;
    for (uint32_t p = FIRST_WHEEL_PRIME; p <= LAST_PATTERN_PRIME; p += 2) {
        if (!is_prime(p))
            continue;
        if (last->period * p > LONGEST_PERIOD) {
            last[1] = (struct pattern){1, last->start + last->period + PATTERN_OVERHANG, 0};
            last++;
        }
        last->period *= p;
        last->last_prime = p;
    }
    patterns.count = (int)(last - patterns.each) + 1;

    memset(patterns.bytes, 0xff, sizeof patterns.bytes);
    uint32_t p = FIRST_WHEEL_PRIME;
    for (const struct pattern *pattern = patterns.each; pattern <= last; pattern++)
        for (; p <= pattern->last_prime; p += 2)
            if (pattern->period % p == 0)
                draw_prime(pattern, p);
}

const struct patterns *wheel_patterns(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_patterns);
    return &patterns;
}
