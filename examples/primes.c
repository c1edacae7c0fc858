/* Euler's n^2 + n + 41 is prime for n = 0 to 39. How often is it prime up to a million, and how
 * does that compare with other numbers of its size? Build it with: cc primes.c -lanyn */
#include <anyn.h>
#include <inttypes.h>
#include <stdio.h>

enum { COUNT = 1000000 };

static uint64_t values[COUNT];

int main(void)
{
    anyn_primes euler;
    anyn_primes nearby;
    for (uint64_t n = 0; n < COUNT; n++)
        values[n] = n * n + n + 41;
    uint64_t middle = values[COUNT / 2];
    if (anyn_primes_test(values, COUNT, ANYN_U64, NULL, &euler, NULL) ||
        anyn_primes_count(middle, middle + COUNT - 1, &nearby, NULL)) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("%" PRIu64 " of Euler's numbers are prime, but %" PRIu64 " of as many in a row\n",
           euler.count, nearby.count);
}
