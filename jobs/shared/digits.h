/* Numbers as text, whatever the locale. */
#ifndef ANYN_JOBS_SHARED_DIGITS_H
#define ANYN_JOBS_SHARED_DIGITS_H

#include "core/dtype.h"

#include "anyn.h"

/* Returned by value, so that `integer_digits(n).text` can be an argument of printf. */
struct digits {
    char text[64];
};

static inline int128 int128_of(anyn_int128 value)
{
    return (int128)((uint128)value.high << 64 | value.low);
}

/* An element of a type that is no float. */
static inline int128 integer_value(anyn_value value, anyn_dtype dtype)
{
    return is_signed_integer(dtype) ? (int128)value.i : (int128)value.u;
}

struct digits integer_digits(int128 value);

/* The shortest decimal that rounds to `value` in a float type that holds it exactly; or "nan",
 * "inf" or "-inf". A whole number without an exponent is exact, since zeros would be no shorter. */
struct digits float_digits(double value, anyn_dtype dtype);

/* An element of any type, as one of those two. */
struct digits element_digits(anyn_value value, anyn_dtype dtype);

/* A finite value, to `length` significant digits. */
struct digits rounded_digits(double value, int length);

/* 100 * part / whole, to two decimals or as many as show how far it is from 0 and from 100. */
struct digits percent_digits(uint64_t part, uint64_t whole);

/* With commas between the thousands. */
struct digits grouped(struct digits plain);

static inline struct digits count_text(uint64_t count)
{
    return grouped(integer_digits(count));
}

#endif
