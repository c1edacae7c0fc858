/* Inputs for the folds of anyn/block.h, and their right answers, for every type that it takes. */
#ifndef ANYN_TESTS_BLOCK_VALUES_H
#define ANYN_TESTS_BLOCK_VALUES_H

#include "tests/support/random.h"

#include <math.h>

enum type {
    INT,
    UNSIGNED,
    LONG,
    UNSIGNED_LONG,
    LONG_LONG,
    UNSIGNED_LONG_LONG,
    FLOAT,
    DOUBLE,
    TYPES
};
enum operation { MIN, MAX, SUM };

/* The sums of all but the first two are exact, and so the same in any order. */
enum pattern {
    ANY_BITS,
    SAME_HIGH_BITS,
    SMALL,
    NEGATIVE,
    ONE_PLUS_ZERO,
    ONE_MINUS_ZERO,
    ONE_NAN,
    ONE_INFINITY,
    PATTERNS
};

/* Types of 32 bits leave the other half zero. */
union value {
    uint64_t bits;
    int i;
    unsigned u;
    long l;
    unsigned long ul;
    long long ll;
    unsigned long long ull;
    float f;
    double d;
};

static inline bool is_real(enum type type)
{
    return type == FLOAT || type == DOUBLE;
}

static inline union value from_bits(enum type type, uint64_t bits)
{
    union value value = {type == INT || type == UNSIGNED || type == FLOAT ? (uint32_t)bits : bits};
    return value;
}

static inline union value from_number(enum type type, double number)
{
    union value value = {0};
    if (type == FLOAT)
        value.f = (float)number;
    else if (type == DOUBLE)
        value.d = number;
    else
        value = from_bits(type, isfinite(number) ? (int64_t)number : INT32_MIN);
    return value;
}

/* A long double holds every one of them exactly. */
static inline long double number_of(enum type type, union value value)
{
    switch (type) {
    case INT: return value.i;
    case LONG:
    case LONG_LONG: return value.ll;
    case FLOAT: return value.f;
    case DOUBLE: return value.d;
    default: return value.ull;
    }
}

/* `odd_one` is true for one thread of the block. */
static inline union value sample(uint64_t *seed, enum type type, enum pattern pattern, bool odd_one)
{
    double sign = one_in(seed, 2) ? 1 : -1;
    double small = random_below(seed, 1000);
    switch (pattern) {
    case ANY_BITS: return from_bits(type, random_bits(seed));
    case SAME_HIGH_BITS:
        return from_bits(type,
                         (0xc1234567 + random_below(seed, 2)) << 32 | random_bits(seed) >> 32);
    case NEGATIVE: return from_number(type, -1 - small);
    case ONE_PLUS_ZERO: return from_number(type, odd_one ? 0.0 : -0.0);
    case ONE_MINUS_ZERO: return from_number(type, odd_one ? -0.0 : 0.0);
    case ONE_NAN: return from_number(type, odd_one ? copysign(NAN, sign) : sign * small);
    case ONE_INFINITY: return from_number(type, sign * (odd_one ? INFINITY : small));
    default: return from_number(type, sign * small);
    }
}

static inline union value fold(enum type type, enum operation operation, const union value *values,
                               unsigned count)
{
    union value result = values[0];
    for (unsigned i = 1; i < count; i++) {
        long double a = number_of(type, result);
        long double b = number_of(type, values[i]);
        bool b_is_lower = b < a || (b == a && signbit(b));
        if (operation == SUM)
            result = is_real(type) ? from_number(type, (double)(a + b))
                                   : from_bits(type, result.bits + values[i].bits);
        else if (!isnan(a) && (isnan(b) || b_is_lower == (operation == MIN)))
            result = values[i];
    }
    return result;
}

static inline bool is_same(enum type type, union value a, union value b)
{
    return a.bits == b.bits || (isnan(number_of(type, a)) && isnan(number_of(type, b)));
}

#endif
