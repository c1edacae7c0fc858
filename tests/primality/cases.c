#include "cases.h"

#include "core/shared.h"
#include "random.h"
#include "testing.h"

#include <gmp.h>
#include <stdlib.h>

bool gmp_says_prime(uint64_t n)
{
    enum { ROUNDS = 26 }; /* GMP's own Baillie-PSW counts for 24, and random bases do the rest */
    mp_limb_t only_limb = n;
    mpz_t number;
    return mpz_probab_prime_p(mpz_roinit_n(number, &only_limb, 1), ROUNDS) != 0;
}

void add_case(struct cases *cases, uint64_t n)
{
    if (cases->count == cases->capacity) {
        cases->capacity = 2 * cases->capacity + 1024;
        cases->numbers = realloc(cases->numbers, cases->capacity * sizeof n);
    }
    if (!cases->numbers)
        abort();
    cases->numbers[cases->count++] = n;
}

/* The product of slope * k + offset for up to three factors. */
struct family {
    int factors;
    struct {
        int slope, offset;
    } terms[3];
};

/* Takes the first k from here on that makes every factor prime. */
static void add_member(struct cases *cases, const struct family *family, uint64_t k)
{
    for (;; k++) {
        uint128 product = 1;
        bool all_prime = true;
        for (int i = 0; i < family->factors; i++) {
            uint64_t factor = family->terms[i].slope * k + family->terms[i].offset;
            product *= factor;
            all_prime = all_prime && gmp_says_prime(factor);
        }
        if (product > UINT64_MAX)
            return;
        if (all_prime) {
            add_case(cases, (uint64_t)product);
            return;
        }
    }
}

void add_impostors(struct cases *cases, uint64_t *random)
{
    /* The least that pass the strong test to the first 1, 2, 3... prime bases; the squares of the
     * Wieferich primes and of their product; and others that published tests have let through. */
    static const uint64_t famous[] = {
        2047,    1373653, 25326001,       3215031751, 2152302898747, 3474749660383,
        4033,    1194649, 12327121,       4759123141, 2007193456621, 341550071728321,
        3837523, 75077,   14726582775529, 1050535501, 1122004669633, 3825123056546413051};
    static const struct family families[] = {
        {2, {{2, 1}, {4, 1}}},           /* often strong pseudoprimes */
        {2, {{2, 1}, {6, 1}}},           /* likewise */
        {2, {{2, 1}, {8, 1}}},           /* likewise */
        {2, {{2, -1}, {4, 1}}},          /* often Lucas pseudoprimes */
        {2, {{2, -1}, {6, -1}}},         /* likewise */
        {2, {{2, 1}, {2, 1}}},           /* squares */
        {3, {{6, 1}, {12, 1}, {18, 1}}}, /* Carmichael numbers */
    };
    enum { MEMBERS_PER_LENGTH = 24 };
    for (size_t i = 0; i < COUNT_OF(famous); i++)
        add_case(cases, famous[i]);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (int bits = 1; bits <= 64 / families[i].factors; bits++)
            for (int member = 0; member < MEMBERS_PER_LENGTH; member++)
                add_member(cases, &families[i], random_of_length(random, bits));
}

void add_rare_turns(struct cases *cases)
{
    /* Modulo these, every prime up to 31, 37... is a square, so the search for P is long. */
    static const uint64_t pseudosquares[] = {
        515761,      1083289,     3818929,      9257329,        22000801,
        48473881,    175244281,   427733329,    898716289,      2805544681,
        10310263441, 23616331489, 196265095009, 26250887023729, 178936222537081};
    for (size_t i = 0; i < COUNT_OF(pseudosquares); i++)
        add_case(cases, pseudosquares[i]);
    /* n - 1 or n + 1 has many twos, up to the whole word. */
    for (int twos = 1; twos < 64; twos++) {
        for (uint64_t odd = 1; odd < 64; odd += 2) {
            add_case(cases, (odd << twos) - 1);
            add_case(cases, (odd << twos) + 1);
            add_case(cases, (-odd << twos) - 1);
            add_case(cases, (-odd << twos) + 1);
        }
    }
}

void add_random(struct cases *cases, size_t count, uint64_t *random)
{
    for (size_t i = 0; i < count; i++) {
        int bits = one_in(random, 2) ? 32 << i % 2 : 1 + (int)random_below(random, 64);
        uint64_t n = random_of_length(random, bits) | 1;
        while (i % 7 == 0 && !gmp_says_prime(n))
            n += 2;
        add_case(cases, n);
    }
}
