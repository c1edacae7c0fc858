#include "jobs/shared/digits.h"

#include "core/rounding.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* Writes the digits that end at `end`, and returns their start. */
static char *put_backwards(char *end, uint64_t value)
{
    do {
        *--end = (char)('0' + value % 10);
        value /= 10;
    } while (value != 0);
    return end;
}

struct digits integer_digits(int128 value)
{
    struct digits out;
    char text[2 * sizeof out] = ""; /* so that a whole `out` follows the first digit */
    char *start = text + sizeof out;
    uint128 rest = value < 0 ? -(uint128)value : (uint128)value;
    for (; rest > UINT64_MAX; rest /= 10) /* dividing 128 bits is slow */
        *--start = (char)('0' + rest % 10);
    start = put_backwards(start, (uint64_t)rest);
    if (value < 0)
        *--start = '-';
    memcpy(&out, start, sizeof out);
    return out;
}

/* The bits of the nearest value of a float type to a positive double. */
static uint64_t narrow(double value, anyn_dtype dtype)
{
    int exponent;
    uint64_t significand = (uint64_t)ldexp(frexp(value, &exponent), 64);
    return head_round((struct head){(uint128)significand << 64, exponent - 128, false}, dtype);
}

static bool identifies(struct decimal decimal, double value, anyn_dtype dtype)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    /* Rounding twice can go wrong for f32. The narrower types have too few digits for that. */
    if (dtype == ANYN_F32)
        return strtof(text, NULL) == value;
    double parsed = strtod(text, NULL);
    return dtype == ANYN_F64 ? parsed == value : narrow(parsed, dtype) == narrow(value, dtype);
}

static struct decimal nearest_decimal(double value, int length)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", length - 1, value);
    uint64_t digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++)
        if (isdigit((unsigned char)*at))
            digits = 10 * digits + (*at - '0');
    return (struct decimal){digits, (int)strtol(at + 1, NULL, 10) - (length - 1)};
}

static struct decimal without_trailing_zeros(struct decimal decimal)
{
    for (; decimal.digits % 10 == 0; decimal.exponent++)
        decimal.digits /= 10;
    return decimal;
}

/* Decimals of this length lie farther apart than the type's values, so at most one identifies a
 * value, and any shorter one that does is that one without its zeros. Subnormals are coarser. */
static int first_length_to_try(double value, anyn_dtype dtype)
{
    if (dtype == ANYN_F64 && value >= DBL_MIN)
        return DBL_DIG;
    return dtype == ANYN_F32 && value >= FLT_MIN ? FLT_DIG : 1;
}

/* For any value, by asking the C library about one length after another. */
static struct decimal shortest_by_trial(double value, anyn_dtype dtype)
{
    int exponent;
    bool is_power_of_two = frexp(value, &exponent) == 0.5;
    for (int length = first_length_to_try(value, dtype);; length++) {
        struct decimal decimal = nearest_decimal(value, length);
        if (length == DBL_DECIMAL_DIG || identifies(decimal, value, dtype))
            return without_trailing_zeros(decimal);
        /* A power of two has twice the room above it, where a farther decimal may still fit. */
        decimal.digits++;
        if (is_power_of_two && identifies(decimal, value, dtype))
            return without_trailing_zeros(decimal);
    }
}

/* As many as a value of the type can need. */
static int most_digits(anyn_dtype dtype)
{
    return 2 + (int)((fraction_bits(dtype) + 1) * log10(2));
}

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent != 0; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

/* Values of everyday size scale exactly, in 128 bits, to integers of more digits than are needed.
 * That is far quicker, and a report on thousands of tensors is mostly digits. */
static struct decimal shortest_decimal(double value, anyn_dtype dtype)
{
    enum { MOST_FIVES = 27 }; /* in 63 bits */
    uint64_t bits = nearest(dtype, value);
    uint64_t significand = significand_of(dtype, bits);
    int tens = most_digits(dtype) - (int)floor(log10(value));
    int shift = 2 + exponent_offset(dtype) - exponent_of(dtype, bits) - tens;
    if (size_of(dtype) == 1 || tens < 0 || tens > MOST_FIVES || shift < 0)
        return shortest_by_trial(value, dtype);

    uint128 quarter_step = power_of_five(tens);
    /* The integers that read back as the value. A tie does so if the significand is even. */
    uint128 scaled = 4 * significand * quarter_step;
    bool is_odd = significand & 1;
    bool starts_binade = exponent_of(dtype, bits - 1) != exponent_of(dtype, bits);
    uint64_t lowest =
        1 + (uint64_t)((scaled - (2 - starts_binade) * quarter_step - !is_odd) >> shift);
    uint64_t highest = (uint64_t)((scaled + 2 * quarter_step - is_odd) >> shift);

    uint64_t unit = 1;
    for (; divide_up(lowest, 10) <= highest / 10; tens--, unit *= 10) {
        lowest = divide_up(lowest, 10);
        highest /= 10;
    }
    uint128 divisor = (uint128)unit << shift;
    uint64_t digits = (uint64_t)(scaled >> shift) / unit;
    digits += 2 * (scaled - digits * divisor) + (digits & 1) > divisor;
    return (struct decimal){min_u64(max_u64(digits, lowest), highest), -tens};
}

/* The most digits before the point without an exponent: the rule of %g, but no more than Python's
 * 16. */
static int most_whole_digits(anyn_dtype dtype)
{
    return dtype == ANYN_F64 ? 16 : most_digits(dtype);
}

/* Returns the end. A point that no digit would follow is left out. */
static char *put_with_point(char *out, const char *digits, int length, int before_point)
{
    out = mempcpy(out, digits, before_point);
    if (length > before_point)
        *out++ = '.';
    return mempcpy(out, digits + before_point, length - before_point);
}

/* The text has room, and is zeros from `out` on. */
static void write_positive(char *out, double value, anyn_dtype dtype)
{
    struct decimal decimal = shortest_decimal(value, dtype);
    char text[24];
    const char *digits = put_backwards(text + sizeof text, decimal.digits);
    int length = (int)(text + sizeof text - digits);
    int before_point = length + decimal.exponent;
    if (before_point < -3 || before_point > most_whole_digits(dtype)) {
        int power = before_point - 1;
        out = stpcpy(put_with_point(out, digits, length, 1), power < 0 ? "e-00" : "e+00");
        put_backwards(out + (abs(power) >= 100), abs(power));
    } else if (decimal.exponent >= 0) {
        stpcpy(out, integer_digits((int64_t)value).text);
    } else if (before_point > 0) {
        put_with_point(out, digits, length, before_point);
    } else {
        memcpy(mempcpy(out, "0.000", strlen("0.") - before_point), digits, length);
    }
}

struct digits float_digits(double value, anyn_dtype dtype)
{
    if (isnan(value))
        return (struct digits){"nan"};
    struct digits out = {"-"};
    char *magnitude = out.text + (signbit(value) != 0);
    if (isinf(value) || value == 0)
        stpcpy(magnitude, value == 0 ? "0" : "inf");
    else
        write_positive(magnitude, fabs(value), dtype);
    return out;
}

struct digits element_digits(anyn_value value, anyn_dtype dtype)
{
    if (is_float(dtype))
        return float_digits(value.f, dtype);
    return integer_digits(integer_value(value, dtype));
}

struct digits rounded_digits(double value, int length)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", length - 1, value);
    double rounded = strtod(text, NULL);
    return float_digits(isinf(rounded) ? value : rounded, ANYN_F64);
}

struct digits percent_digits(uint64_t part, uint64_t whole)
{
    uint64_t gap = min_u64(part, whole - part);
    int decimals = 2;
    uint128 one = 100; /* percent, in units of the last decimal */
    for (; gap != 0 && gap * one * 100 / whole < 10; one *= 10)
        decimals++;
    uint128 units = (gap * one * 100 + whole / 2) / whole;
    if (gap != part)
        units = 100 * one - units;
    for (; decimals > 0 && units % 10 == 0; decimals--) {
        units /= 10;
        one /= 10;
    }
    struct digits out = integer_digits((int128)(units / one));
    if (decimals > 0) /* the added 1 keeps the leading zeros */
        sprintf(strchr(out.text, '\0'), ".%.30s",
                integer_digits((int128)(one + units % one)).text + 1);
    return out;
}

struct digits grouped(struct digits plain)
{
    const char *digit = plain.text + (plain.text[0] == '-');
    size_t whole = 0;
    while (digit[whole] >= '0' && digit[whole] <= '9')
        whole++;
    if (whole <= 3)
        return plain;
    struct digits out = {"-"};
    char *end = out.text + (digit - plain.text);
    while (whole-- > 0) {
        *end++ = *digit++;
        if (whole != 0 && whole % 3 == 0)
            *end++ = ',';
    }
    stpcpy(end, digit);
    return out;
}
