/* The n-th prime: count to an estimate of it, count the gap until it is small, and list the rest.
 */
#include "count/backends.h"
#include "cpu/float_mode.h"
#include "primes/range.h"

#include <inttypes.h>
#include <math.h>

#define PRIMES_BELOW_2_64 425656284035217743ULL

/* Each count aims at the middle of a list this long. */
enum { LAST_LIST = 1024 };

/* By its series in the logarithm, whose terms are all positive. */
static double logarithmic_integral(double logarithm)
{
    const double euler_gamma = 0.5772156649015329;
    double sum = euler_gamma + log(logarithm);
    double term = 1;
    for (int k = 1; k < 4 * logarithm + 8; k++) {
        term *= logarithm / k;
        sum += term / k;
    }
    return sum;
}

static uint64_t at_most(double value, uint64_t most)
{
    return value < (double)most ? min_u64((uint64_t)value, most) : most;
}

/* Newton's method on the first terms of Riemann's formula, which is off by about the root. */
static uint64_t estimate_nth(uint64_t n)
{
    enum { STEPS = 6 };
    double x = (double)n * log((double)n);
    for (int i = 0; i < STEPS; i++) {
        double logarithm = log(x);
        double primes = logarithmic_integral(logarithm) - logarithmic_integral(logarithm / 2) / 2 -
                        logarithmic_integral(logarithm / 3) / 3;
        x += ((double)n - primes) * logarithm;
    }
    return at_most(x, UINT64_MAX);
}

/* Moves x, and the count of primes up to it, towards the aim. */
static anyn_status approach(uint64_t *x, uint64_t *count, uint64_t aim, const anyn_options *options)
{
    anyn_primes gap;
    double spacing = log((double)*x);
    if (*count < aim) {
        uint64_t width = at_most((double)(aim - *count) * spacing, UINT64_MAX - *x);
        TRY(anyn_primes_count(*x + 1, *x + width, &gap, options));
        *x += width;
        *count += gap.count;
    } else {
        uint64_t width = at_most((double)(*count - aim) * spacing, *x / 2);
        TRY(anyn_primes_count(*x - width + 1, *x, &gap, options));
        *x -= width;
        *count -= gap.count;
    }
    return ANYN_OK;
}

/* Not inlined, so that its estimates stay in the default floating-point mode. */
static __attribute__((noinline)) anyn_status
find_nth(uint64_t n, uint64_t *prime, anyn_primes *found, const anyn_options *options)
{
    struct stages stages = {.reporter.options = options};
    anyn_options for_steps = options_for_stages(&stages);
    uint64_t aim = n - LAST_LIST / 2;
    uint64_t x = n > LAST_LIST ? estimate_nth(aim) : 0;
    anyn_primes to_x;
    next_stage(&stages, 0.95);
    TRY(anyn_primes_count(0, x, &to_x, &for_steps));
    for_steps.count_method = ANYN_SIEVE;
    while (to_x.count >= n || n - to_x.count > LAST_LIST) {
        next_stage(&stages, (1 - stages.done - stages.span) / 2);
        TRY(approach(&x, &to_x.count, aim, &for_steps));
    }
    uint64_t primes[LAST_LIST];
    anyn_primes listed;
    next_stage(&stages, 1 - stages.done - stages.span);
    TRY(anyn_primes_list(x + 1, UINT64_MAX, primes, n - to_x.count, &listed, &for_steps));
    *prime = primes[listed.count - 1];
    *found = (anyn_primes){.count = n, .device = to_x.device};
    return ANYN_OK;
}

anyn_status anyn_primes_nth(uint64_t n, uint64_t *prime, anyn_primes *found,
                            const anyn_options *options)
{
    TRY(check_range((struct stretch){0, 0}, found, &options));
    TRY(check_on_host(prime, "prime"));
    if (n == 0)
        return FAIL(ANYN_INVALID, "there is no prime number 0: the first prime, 2, is number 1");
    if (n > PRIMES_BELOW_2_64)
        return FAIL(ANYN_OVERFLOW, "prime number %" PRIu64 " is past 2^64, which has %llu below it",
                    n, PRIMES_BELOW_2_64);
    float_mode callers = use_default_float_mode();
    anyn_status status = find_nth(n, prime, found, options);
    restore_float_mode(&callers);
    return status;
}
