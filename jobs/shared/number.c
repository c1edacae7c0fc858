/*     sum     = ["-"] power {("+" | "-") power}
 *     power   = factor ["^" factor]
 *     factor  = literal ["!"]
 *     literal = digits, grouped by commas or not, ["." digits] ["e" ["+" | "-"] digits] */
#include "jobs/shared/number.h"

#include "core/shared.h"
#include "core/status.h"
#include "formats/buffer.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

/* Parsing goes on after a fault, so that the gravest one is what the message names. */
struct parser {
    const char *at;
    bool malformed, too_large, fractional;
};

/* digits * 10^exponent. Zeros stay in the exponent until another digit follows them, so however
 * many end a literal, they cannot overflow. */
struct decimal {
    int128 digits;
    int64_t exponent;
};

static bool take(struct parser *parser, char character)
{
    bool found = *parser->at == character;
    parser->at += found;
    return found;
}

static size_t count_digits(struct parser *parser)
{
    size_t count = strspn(parser->at, "0123456789");
    parser->malformed |= count == 0;
    return count;
}

static int128 add(struct parser *parser, int128 a, int128 b)
{
    int128 sum;
    parser->too_large |= __builtin_add_overflow(a, b, &sum);
    return parser->too_large ? 0 : sum;
}

/* value * base^exponent */
static int128 scale(struct parser *parser, int128 value, int128 base, int128 exponent)
{
    for (; exponent > 0 && value != 0 && base != 1 && !parser->too_large; exponent--)
        parser->too_large |= __builtin_mul_overflow(value, base, &value);
    return parser->too_large ? 0 : value;
}

static size_t append_digits(struct parser *parser, struct decimal *decimal)
{
    size_t count = count_digits(parser);
    for (size_t i = 0; i < count; i++) {
        int digit = *parser->at++ - '0';
        decimal->exponent++;
        if (digit != 0) {
            int128 shifted = scale(parser, decimal->digits, 10, decimal->exponent);
            *decimal = (struct decimal){add(parser, shifted, digit), 0};
        }
    }
    return count;
}

static int128 parse_exponent(struct parser *parser)
{
    bool negative = !take(parser, '+') && take(parser, '-');
    int128 exponent = strtoull(parser->at, NULL, 10);
    parser->at += count_digits(parser);
    return negative ? -exponent : exponent;
}

static int128 parse_literal(struct parser *parser)
{
    struct decimal decimal = {0};
    size_t first_group = append_digits(parser, &decimal);
    while (take(parser, ','))
        parser->malformed |= append_digits(parser, &decimal) != 3 || first_group > 3;
    size_t fraction_digits = take(parser, '.') ? append_digits(parser, &decimal) : 0;

    int128 exponent = (int128)decimal.exponent - fraction_digits;
    if (take(parser, 'e') || take(parser, 'E'))
        exponent += parse_exponent(parser);
    parser->fractional |= exponent < 0 && decimal.digits != 0;
    return scale(parser, decimal.digits, 10, exponent);
}

static int128 parse_factor(struct parser *parser)
{
    int128 literal = parse_literal(parser);
    if (!take(parser, '!'))
        return literal;
    int128 factorial = 1;
    for (int128 next = 2; next <= literal && !parser->too_large; next++)
        factorial = scale(parser, factorial, next, 1);
    return factorial;
}

static int128 parse_power(struct parser *parser)
{
    int128 base = parse_factor(parser);
    return take(parser, '^') ? scale(parser, 1, base, parse_factor(parser)) : base;
}

static int128 parse_sum(struct parser *parser)
{
    int128 sum = 0;
    bool negative = take(parser, '-');
    do {
        int128 term = parse_power(parser);
        sum = add(parser, sum, negative ? -term : term);
        negative = take(parser, '-');
    } while (negative || take(parser, '+'));
    return sum;
}

anyn_status parse_number(const char *text, uint64_t most, uint64_t *number)
{
    struct parser parser = {.at = text};
    int128 value = parse_sum(&parser);
    if (parser.malformed || *parser.at)
        return FAIL(ANYN_INVALID, "'%s' is not a number such as 3,628,800, 1e12, 2^32+1 or 10!",
                    text);
    if (parser.fractional)
        return FAIL(ANYN_INVALID, "'%s' has a part that is not a whole number", text);
    if (parser.too_large || value < 0 || value > most)
        return FAIL(ANYN_OVERFLOW, "'%s' is out of the range 0 to %" PRIu64, text, most);
    *number = (uint64_t)value;
    return ANYN_OK;
}

anyn_status parse_real(const char **text, double *number)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return out_of_memory();
    char *end;
    errno = 0;
    *number = strtod_l(*text, &end, c_locale);
    if (end == *text || (*number == 0 && errno == ERANGE))
        *number = NAN;
    freelocale(c_locale);
    *text = end;
    return ANYN_OK;
}
