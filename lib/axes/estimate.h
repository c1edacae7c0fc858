/* Arithmetic on pairs of f64 that keeps account of all that it loses. Nearly always that is
 * nothing, or too little to change the rounding, and the pair then proves the exact answer at a
 * fraction of an exact accumulator's cost and size. An overflow leaves a NaN, which proves nothing.
 *
 * All of this needs rounding to nearest, subnormals, and no fusing by the compiler. */
#ifndef ANYN_AXES_ESTIMATE_H
#define ANYN_AXES_ESTIMATE_H

#include "core/dtype.h"
#include "core/split.h"

#include <math.h>

/* The true value is within `slack` of head + tail. The slack's own roundings are made up for at the
 * end, by doubling it. */
struct estimate {
    double head, tail, slack;
};

/* More than underflow can take from a product or a quotient, if there is anything to take. */
SHARED double underflow_slack(bool possible)
{
    return possible ? 0x1p-1000 : 0;
}

SHARED void estimate_add_small(struct estimate *sum, double value)
{
    sum->slack += fabs(add_with_error(&sum->tail, value));
}

SHARED void estimate_add(struct estimate *sum, double value)
{
    estimate_add_small(sum, add_with_error(&sum->head, value));
}

SHARED void estimate_merge(struct estimate *sum, struct estimate other)
{
    estimate_add(sum, other.head);
    estimate_add_small(sum, other.tail);
    sum->slack += other.slack;
}

SHARED void estimate_add_product(struct estimate *sum, double a, double b)
{
    double product = a * b;
    estimate_add(sum, product);
    estimate_add_small(sum, fma(a, b, -product));
    sum->slack += underflow_slack((fabs(product) < 0x1p-900) & (a != 0) & (b != 0));
}

/* The same value, with the head as near to it as can be. */
SHARED struct estimate estimate_tidied(struct estimate value)
{
    value.tail = add_with_error(&value.head, value.tail);
    return value;
}

SHARED struct estimate estimate_of_integer(anyn_int128 value)
{
    struct estimate sum = {(double)(value.high >> 32) * 0x1p96, 0, 0};
    estimate_add(&sum, (double)(uint32_t)value.high * 0x1p64);
    estimate_add(&sum, (double)(uint32_t)(value.low >> 32) * 0x1p32);
    estimate_add(&sum, (double)(uint32_t)value.low);
    return sum;
}

/* `n` is a whole number, so nothing can underflow. */
SHARED struct estimate estimate_times(struct estimate value, double n)
{
    double head = value.head * n;
    double tail = value.tail * n;
    struct estimate product = {head, fma(value.head, n, -head),
                               fma(value.slack, n, fabs(fma(value.tail, n, -tail)))};
    estimate_add_small(&product, tail);
    return product;
}

/* The same, plus two small values. A GPU learns what the tail loses by rounding it both ways. */
SHARED struct estimate estimate_times_plus(struct estimate value, double n, double a, double b)
{
#ifdef __CUDACC__
    double head = value.head * n;
    double error = fma(value.head, n, -head);
    double low = __fma_rd(value.tail, n, __dadd_rd(__dadd_rd(error, a), b));
    double high = __fma_ru(value.tail, n, __dadd_ru(__dadd_ru(error, a), b));
    struct estimate product = {head, high, fma(value.slack, n, high - low)};
#else
    struct estimate product = estimate_times(value, n);
    estimate_add_small(&product, a);
    estimate_add_small(&product, b);
#endif
    return product;
}

/* n * squares - sum^2, which is n^2 times the population variance. Its roundings are measured if
 * the sum is just a head, as it is wherever a tie or a zero is likely; and otherwise bounded. */
SHARED struct estimate estimate_spread(struct estimate sum, struct estimate squares, double n)
{
    double plus = squares.head * n;
    double minus = sum.head * sum.head;
    double head = plus - minus; /* `minus` is never much the larger, so the error is as follows */
    struct estimate spread = estimate_times_plus(
        squares, n, (plus - head) - minus,
        -fma(sum.tail, fma(2.0, sum.head, sum.tail), fma(sum.head, sum.head, -minus)));
    spread.head = head;
    double reach = fma(2.0, fabs(sum.head) + fabs(sum.tail), sum.slack);
    double bound = fma(reach, fma(fabs(sum.tail), 0x1p-50, sum.slack),
                       fma(minus, 0x1p-100, underflow_slack(true)));
    bool is_measured = (fabs(sum.tail) + sum.slack == 0) & ((minus > 0x1p-900) | (sum.head == 0));
    spread.slack += is_measured ? 0 : bound;
    return spread;
}

/* Within an ulp, and exact if it can be. */
SHARED double near_quotient(double value, double n, double inverse)
{
    double guess = value * inverse;
    return fma(fma(-guess, n, value), inverse, guess);
}

/* `n` is a whole number, so each remainder is exact. */
SHARED struct estimate estimate_divide(struct estimate value, double n)
{
    value = estimate_tidied(value);
    double inverse = 1 / n;
    double head = near_quotient(value.head, n, inverse);
    double rest = fma(-head, n, value.head);
    double lost = value.slack + fabs(add_with_error(&rest, value.tail));
    double tail = near_quotient(rest, n, inverse);
    lost += fabs(fma(-tail, n, rest));
    struct estimate quotient = {head, tail, lost * inverse + underflow_slack(lost != 0)};
    return quotient;
}

/* One step of Newton's method, which is off by less than 2^-50 of the step. */
SHARED struct estimate estimate_square_root(struct estimate square)
{
    square = estimate_tidied(square);
    double head = sqrt(square.head);
    double rest = fma(-head, head, square.head) + square.tail;
    double inverse = 1 / head;
    double tail = rest / 2 * inverse;
    double slack = square.slack * inverse + fabs(tail) * 0x1p-50 +
                   underflow_slack((rest != 0) | (square.slack != 0));
    bool is_zero = (square.head == 0) & (square.slack == 0);
    bool clear_of_zero = (square.head > 0x1p-900) & (square.head > 4 * square.slack);
    double otherwise = is_zero ? 0 : INFINITY;
    struct estimate root = {head, clear_of_zero ? tail : 0, clear_of_zero ? slack : otherwise};
    return root;
}

/* The bits of the f64 or f32 that is nearest to a value. */
SHARED uint64_t bits_as(anyn_dtype as, double value)
{
    return as == ANYN_F64 ? f64_bits(value) : f32_bits((float)value);
}

/* The same for a + b. An inexact sum goes to its odd neighbour first, which no f32 ties on. */
SHARED uint64_t sum_bits_as(anyn_dtype as, double a, double b)
{
    if (as == ANYN_F64)
        return f64_bits(a + b);
    double error = add_with_error(&a, b);
    uint64_t bits = f64_bits(a);
    if (error != 0)
        bits = (bits - ((error < 0) != (a < 0))) | 1;
    return bits_as(as, f64_from_bits(bits));
}

/* A quicker way to an f32, which leaves out only what is very near a tie. */
SHARED bool estimate_round_roughly(struct estimate value, uint64_t *bits)
{
    double middle = value.head + value.tail;
    double reach = fma(fabs(middle), 0x1p-51, 2 * value.slack);
    *bits = f32_bits((float)(middle - reach));
    return fabs(middle) + reach < 0x1p1023 && *bits == f32_bits((float)(middle + reach));
}

/* Says whether all that the value might be rounds to `bits`. A tidy one has the best chance. */
SHARED bool estimate_round(struct estimate value, anyn_dtype as, uint64_t *bits)
{
    double reach = value.slack == 0 ? 0 : 2 * value.slack + fabs(value.tail) * 0x1p-50;
    *bits = sum_bits_as(as, value.head, value.tail - reach);
    return (fabs(value.head) + fabs(value.tail) + reach < 0x1p1023) &
           (*bits == sum_bits_as(as, value.head, value.tail + reach));
}

#endif
