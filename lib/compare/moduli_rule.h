/* Whether two complex numbers are close, by the moduli of their difference and of the reference. */
#ifndef ANYN_COMPARE_MODULI_RULE_H
#define ANYN_COMPARE_MODULI_RULE_H

#include "compare/rule.h"

struct complex_number {
    double real, imaginary;
};

/* The pairs that do not match, among some. */
struct misses {
    uint64_t count;
    uint64_t first; /* ANYN_NO_INDEX if there is none */
    uint64_t worst; /* the first of the finite ones that are furthest apart; likewise */
    double distance;
};

SHARED struct misses no_misses(void)
{
    struct misses none = {0, ANYN_NO_INDEX, ANYN_NO_INDEX, 0};
    return none;
}

SHARED void misses_merge(struct misses *misses, struct misses other)
{
    misses->count += other.count;
    misses->first = min_u64(misses->first, other.first);
    if (other.distance > misses->distance ||
        (other.distance == misses->distance && other.worst < misses->worst)) {
        misses->worst = other.worst;
        misses->distance = other.distance;
    }
}

/* Unlike hypot, it has the same bits on every device. Scaling keeps the squares in range. */
SHARED double modulus(double real, double imaginary)
{
    double larger = fmax(fabs(real), fabs(imaginary));
    bool is_small = larger < SMALLEST_SQUARABLE;
    bool is_large = larger > LARGEST_SQUARABLE;
    double scale = is_small ? 0x1p640 : is_large ? 0x1p-640 : 1;
    real *= scale;
    imaginary *= scale;
    return sqrt(real * real + imaginary * imaginary) * (is_small   ? 0x1p-640
                                                        : is_large ? 0x1p640
                                                                   : 1);
}

SHARED bool has_nan(struct complex_number z)
{
    return isnan(z.real) || isnan(z.imaginary);
}

SHARED bool is_finite_complex(struct complex_number z)
{
    return isfinite(z.real) && isfinite(z.imaginary);
}

/* A number with a NaN in either part is a NaN. One with an infinity matches only itself. */
SHARED void add_complex_pair(struct misses *misses, const struct rule *rule,
                             struct complex_number a, struct complex_number b, uint64_t index)
{
    struct misses miss = {1, index, ANYN_NO_INDEX, 0};
    if (a.real == b.real && a.imaginary == b.imaginary)
        return;
    if (is_finite_complex(a) && is_finite_complex(b)) {
        miss.worst = index;
        miss.distance = modulus(a.real - b.real, a.imaginary - b.imaginary);
        /* Scaled first, since the reference's own modulus could overflow. */
        if (miss.distance <= rule->atol + modulus(rule->rtol * b.real, rule->rtol * b.imaginary))
            return;
    } else if (has_nan(a) && has_nan(b) && !(rule->flags & ANYN_NAN_DIFFERS)) {
        return;
    }
    misses_merge(misses, miss);
}

#endif
