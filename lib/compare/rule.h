/* The mathematics of one pair: how far `a` is from the reference `b`, and whether that matters. */
#ifndef ANYN_COMPARE_RULE_H
#define ANYN_COMPARE_RULE_H

#include "core/narrow_floats.h"
#include "core/packed.h"
#include "core/rounding.h"
#include "core/split.h"

#include <math.h>

/* The values of the coarser type, which ulps count. They are evenly spaced below `knee`, and each
 * binade above it holds as many as an f64 with `spare_bits` fewer would. */
struct grid {
    double knee;
    uint64_t spare_bits;
};

struct rule {
    anyn_dtype a_dtype, b_dtype;
    uint32_t flags; /* ANYN_BITWISE only within one type, and never with a tolerance */
    uint32_t is_tolerant;
    double rtol, atol;
    uint64_t ulps;
    struct grid grid;
};

/* Integers below this, their differences and their places on a grid are all exact in an f64. */
#define PLAIN_INTEGER_LIMIT 0x1p50

/* ---- Values -------------------------------------------------------------------------------- */

SHARED int128 integer_of(anyn_dtype dtype, uint64_t bits)
{
    if (is_signed_integer(dtype))
        return sign_extend(dtype, bits);
    return dtype == ANYN_BOOL ? bits != 0 : bits;
}

/* Exact, but for integers past 2^53. */
SHARED double real_of_element(anyn_dtype dtype, uint64_t bits)
{
#ifdef __CUDACC__
    if (dtype == ANYN_F16) {
        double value;
        asm("cvt.f64.f16 %0, %1;" : "=d"(value) : "h"((uint16_t)bits));
        return value;
    }
#endif
    if (is_float(dtype))
        return dtype == ANYN_F64 ? f64_from_bits(bits) : f32_of(dtype, (uint32_t)bits);
    if (size_of(dtype) == 8) /* by halves, which AVX2 can convert, and still with one rounding */
        return (dtype == ANYN_I64 ? (double)(int32_t)(bits >> 32)
                                  : (double)(uint32_t)(bits >> 32)) *
                   0x1p32 +
               (uint32_t)bits;
    return dtype == ANYN_U32 ? (double)(uint32_t)bits : (double)(int32_t)integer_of(dtype, bits);
}

SHARED bool is_nonfinite(anyn_dtype dtype, uint64_t bits)
{
    return is_float(dtype) && magnitude_of(dtype, bits) >= lowest_nonfinite(dtype);
}

SHARED bool are_integers(const struct rule *rule)
{
    return !is_float(rule->a_dtype) && !is_float(rule->b_dtype);
}

/* A pair is plain if both its magnitudes are below this: f64 arithmetic then says all about it. */
SHARED double plain_limit(const struct rule *rule)
{
    return is_float(rule->a_dtype) && is_float(rule->b_dtype) ? INFINITY : PLAIN_INTEGER_LIMIT;
}

/* Of up to 65 bits and a sign. */
SHARED struct split split_integer(int128 integer)
{
    return split_sum((double)(int64_t)(integer >> 32) * 0x1p32, (uint32_t)integer);
}

SHARED bool exceeds(struct split x, struct split y)
{
    return (x.near > y.near) | ((x.near == y.near) & (x.rest > y.rest));
}

/* If it is inexact, the last bit is made odd, so that a later rounding still sees that. */
SHARED double rounded_to_odd(struct split x)
{
    bool went_outward = (int64_t)(f64_bits(x.near) ^ f64_bits(x.rest)) < 0;
    return x.rest == 0 ? x.near : f64_from_bits((f64_bits(x.near) - went_outward) | 1);
}

/* ---- Steps --------------------------------------------------------------------------------- */

/* Between two magnitudes whose signs may differ. The zeros are no step apart. */
SHARED uint64_t distance(uint64_t a, uint64_t b, bool opposite)
{
    return opposite ? a + b : (int64_t)(a - b) < 0 ? b - a : a - b;
}

/* A magnitude's place on the grid, with spare_bits of fraction. Adding the knee puts the even steps
 * in one binade; if that rounds, the last bit is made odd, which keeps the place off the grid. */
SHARED uint64_t place_on(struct grid grid, double magnitude)
{
#ifdef __CUDACC__
    uint64_t low =
        f64_bits(__dadd_rd(magnitude, grid.knee)) | (f64_bits(__dadd_ru(magnitude, grid.knee)) & 1);
#else
    double raised = magnitude + grid.knee;
    double rounded = raised - grid.knee;
    uint64_t low = (f64_bits(raised) - (rounded > magnitude)) | (rounded != magnitude);
#endif
    uint64_t high = f64_bits(magnitude) + ((uint64_t)1 << 52);
    return (magnitude < grid.knee ? low : high) - f64_bits(grid.knee);
}

/* Part of a step counts as one. */
SHARED uint64_t steps_on(struct grid grid, double a, double b)
{
    uint64_t apart = distance(place_on(grid, fabs(a)), place_on(grid, fabs(b)),
                              (int64_t)(f64_bits(a) ^ f64_bits(b)) < 0);
    return (apart + (((uint64_t)1 << grid.spare_bits) - 1)) >> grid.spare_bits;
}

/* Whether it is an integer type's. */
SHARED bool counts_ones(struct grid grid)
{
    return grid.knee == PLAIN_INTEGER_LIMIT;
}

/* On such a grid, the exact distance from a float to an integer of up to 32 bits. */
SHARED struct split ones_apart(double real, double integer)
{
    const double furthest = 0x1p120; /* so that steps fit 128 bits */
    struct split apart =
        split_sum(fabs(real) < furthest ? real : copysign(furthest, real), -integer);
    struct split size = {fabs(apart.near), apart.near < 0 ? -apart.rest : apart.rest};
    return size;
}

SHARED uint128 whole_ones(struct split ones)
{
    double whole = ceil(ones.near);
    uint64_t high = (uint64_t)(whole * 0x1p-64);
    uint64_t low = (uint64_t)(whole - (double)high * 0x1p64);
    return ((uint128)high << 64 | low) + (whole == ones.near ? (int64_t)ceil(ones.rest) : 0);
}

/* On a float's grid. Of the two f64s around the integer, the further one ends the last step. */
SHARED uint64_t steps_to_integer(struct grid grid, double real, struct split integer)
{
    struct split other = {real, 0};
    bool is_above = exceeds(integer, other);
    bool is_short = is_above ? integer.rest > 0 : integer.rest < 0;
    int64_t outward = is_above == (integer.near > 0) ? 1 : -1;
    return steps_on(grid, f64_from_bits(f64_bits(integer.near) + (is_short ? outward : 0)), real);
}

/* The short way, for two finite elements of one type. */
SHARED uint64_t steps_within(anyn_dtype dtype, uint64_t a, uint64_t b)
{
    if (is_float(dtype))
        return distance(magnitude_of(dtype, a), magnitude_of(dtype, b), (a ^ b) & sign_bit(dtype));
    uint64_t x = key_of(dtype, a);
    uint64_t y = key_of(dtype, b);
    return x > y ? x - y : y - x;
}

/* ---- Finite pairs -------------------------------------------------------------------------- */

struct gap {
    double size;      /* |a - b| rounded to f64; zero only if they are equal */
    double reference; /* |b| */
    uint128 steps;    /* between integers, |a - b| itself */
};

SHARED struct gap plain_gap(struct grid grid, double a, double b)
{
    struct gap gap = {fabs(a - b), fabs(b), steps_on(grid, a, b)};
    return gap;
}

SHARED struct gap gap_within(anyn_dtype dtype, uint64_t a, uint64_t b)
{
    double reference = real_of_element(dtype, b);
    uint64_t steps = steps_within(dtype, a, b);
    bool are_exact = is_float(dtype) || size_of(dtype) < 8;
    struct gap gap = {are_exact ? fabs(real_of_element(dtype, a) - reference) : (double)steps,
                      fabs(reference), steps};
    return gap;
}

/* These two take values of any size. */

SHARED struct gap gap_of_integers(int128 a, int128 b)
{
    uint128 steps = (uint128)(a < b ? b - a : a - b);
    struct gap gap = {split_integer((int128)steps).near, fabs(split_integer(b).near), steps};
    return gap;
}

SHARED struct gap gap_to_integer(struct grid grid, double real, int128 integer,
                                 bool real_is_reference)
{
    struct split parts = split_integer(integer);
    struct split apart = split_sum(parts.near, -real);
    struct gap gap = {fabs(apart.near + rounded_to_odd(split_sum(apart.rest, parts.rest))),
                      fabs(real_is_reference ? real : parts.near),
                      counts_ones(grid) ? whole_ones(ones_apart(real, parts.near))
                                        : steps_to_integer(grid, real, parts)};
    return gap;
}

/* Any finite pair. The types are the rule's: a kernel passes constants. */
SHARED struct gap gap_of(const struct rule *rule, anyn_dtype a_dtype, uint64_t a,
                         anyn_dtype b_dtype, uint64_t b)
{
    if (a_dtype == b_dtype)
        return gap_within(a_dtype, a, b);
    double a_real = real_of_element(a_dtype, a);
    double b_real = real_of_element(b_dtype, b);
    if (fabs(a_real) < plain_limit(rule) && fabs(b_real) < plain_limit(rule))
        return plain_gap(rule->grid, a_real, b_real);
    if (!is_float(a_dtype) && !is_float(b_dtype))
        return gap_of_integers(integer_of(a_dtype, a), integer_of(b_dtype, b));
    return gap_to_integer(rule->grid, is_float(a_dtype) ? a_real : b_real,
                          is_float(a_dtype) ? integer_of(b_dtype, b) : integer_of(a_dtype, a),
                          is_float(b_dtype));
}

SHARED double allowance(const struct rule *rule, double reference)
{
    return rule->atol + rule->rtol * reference;
}

/* `size_is_rounded` says that the pair is of integers whose difference may be past 2^53. */
SHARED bool is_past_allowance(const struct rule *rule, struct gap gap, bool size_is_rounded)
{
    double allowed = allowance(rule, gap.reference);
    if (size_is_rounded && gap.size == allowed && allowed >= 0x1p53)
        return gap.steps > (uint128)allowed;
    return gap.size > allowed;
}

/* ---- Any pair ------------------------------------------------------------------------------ */

/* Of some pairs, a bit each: which are unequal, given which have other bits, are two NaNs, and are
 * two zeros. */
SHARED uint64_t unequal_among(uint32_t flags, uint64_t different, uint64_t nans, uint64_t zeros)
{
    uint64_t by_value = flags & ANYN_BITWISE ? 0 : UINT64_MAX;
    uint64_t nan_differs = flags & ANYN_NAN_DIFFERS ? UINT64_MAX : 0;
    return (different & ~((nans | zeros) & by_value)) | (nans & nan_differs);
}

/* For words of packed elements of one type: sets the top bit of each pair that is unequal. */
SHARED uint64_t unequal_signs(anyn_dtype dtype, uint32_t flags, uint64_t a, uint64_t b)
{
    if (dtype == ANYN_BOOL)
        return signs_of(dtype, nonzeros(dtype, a) ^ nonzeros(dtype, b));
    if (!is_float(dtype))
        return signs_of(dtype, nonzeros(dtype, a ^ b));
    uint64_t nans =
        magnitudes_from(dtype, a, lowest_nan(dtype)) & magnitudes_from(dtype, b, lowest_nan(dtype));
    uint64_t zeros = ~magnitudes_from(dtype, a | b, 1);
    return signs_of(dtype, unequal_among(flags, nonzeros(dtype, a ^ b), nans, zeros));
}

SHARED bool are_unequal(anyn_dtype dtype, uint32_t flags, uint64_t a, uint64_t b)
{
    return unequal_signs(dtype, flags, a, b) != 0;
}

/* Likewise, the pairs that hold a NaN or an infinity, and two kinds of them. */
struct nonfinite_kinds {
    uint64_t pairs, mismatches, matched_nans;
};

SHARED struct nonfinite_kinds classify_nonfinite(anyn_dtype dtype, uint32_t flags, uint64_t a,
                                                 uint64_t b)
{
    uint64_t pairs = nonfinite_signs(dtype, a) | nonfinite_signs(dtype, b);
    uint64_t mismatches = pairs & unequal_signs(dtype, flags, a, b);
    struct nonfinite_kinds signs = {
        pairs, mismatches, (pairs ^ mismatches) & magnitudes_from(dtype, a, lowest_nan(dtype))};
    return signs;
}

/* Of a finite pair, under a rule that is not bitwise. */
SHARED bool is_past_tolerance(const struct rule *rule, struct gap gap, bool between_integers)
{
    return gap.steps > rule->ulps && is_past_allowance(rule, gap, between_integers);
}

struct verdict {
    bool is_finite, is_unequal, is_mismatch, is_matched_nan;
    struct gap gap; /* of a finite pair */
};

SHARED struct verdict judge(const struct rule *rule, anyn_dtype a_dtype, uint64_t a,
                            anyn_dtype b_dtype, uint64_t b)
{
    struct verdict verdict = {false, false, false, false, {0, 0, 0}};
    verdict.is_finite = !is_nonfinite(a_dtype, a) && !is_nonfinite(b_dtype, b);
    if (verdict.is_finite)
        verdict.gap = gap_of(rule, a_dtype, a, b_dtype, b);
    if (a_dtype == b_dtype)
        verdict.is_unequal = are_unequal(a_dtype, rule->flags, a, b);
    else if (verdict.is_finite)
        verdict.is_unequal = verdict.gap.size != 0;
    else
        verdict.is_unequal =
            are_unequal(ANYN_F64, rule->flags, f64_bits(real_of_element(a_dtype, a)),
                        f64_bits(real_of_element(b_dtype, b)));
    verdict.is_mismatch =
        verdict.is_finite && rule->is_tolerant
            ? is_past_tolerance(rule, verdict.gap, !is_float(a_dtype) && !is_float(b_dtype))
            : verdict.is_unequal;
    verdict.is_matched_nan = is_nan(a_dtype, a) && !verdict.is_unequal;
    return verdict;
}

/* ---- The largest errors -------------------------------------------------------------------- */

enum error { ABSOLUTE, RELATIVE, STEPS, ERRORS };

/* Sorts as the errors do, from 1 up; 0 if the pair has no such error. */
SHARED uint128 score_of(enum error error, struct gap gap, bool between_integers)
{
    if (error == RELATIVE)
        return gap.reference == 0 ? 0 : gap.size == 0 ? 1 : f64_bits(gap.size / gap.reference) + 1;
    return (error == STEPS || between_integers ? gap.steps : f64_bits(gap.size)) + 1;
}

/* ---- Squares ------------------------------------------------------------------------------- */

/* Each size's square is rounded to 53 bits, which moves the RMSE by half an ulp at most, and those
 * are summed exactly. Outside this range a size is scaled first, so no square leaves f64's. */
#define SMALLEST_SQUARABLE 0x1p-400
#define LARGEST_SQUARABLE 0x1p400
enum { SQUARE_SCALING = 1280 };

struct square {
    double value;
    int exponent; /* it stands for value * 2^exponent */
};

/* `size` is finite. */
SHARED struct square square_of(double size)
{
    bool is_small = size < SMALLEST_SQUARABLE;
    bool is_large = size > LARGEST_SQUARABLE;
    /* A subnormal counts units of 2^-1074. A CPU would take forty times as long to multiply it. */
    bool is_subnormal = f64_bits(size) >> fraction_bits(ANYN_F64) == 0;
    double units = is_subnormal ? (double)(int64_t)f64_bits(size) : size;
    size = units * (is_subnormal ? 0x1p-434 : is_small ? 0x1p640 : is_large ? 0x1p-640 : 1);
    struct square square = {size * size, (is_large - is_small) * SQUARE_SCALING};
    return square;
}

#endif
