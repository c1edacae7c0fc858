/* A variance in under half of estimate.h's steps. Its roundings are bounded and not measured, so it
 * proves no tie, and a zero only if nothing was rounded. */
#ifndef ANYN_AXES_CPU_ROUGH_H
#define ANYN_AXES_CPU_ROUGH_H

#include "axes/estimate.h"

/* As estimate_spread. The tail's five roundings each lose 2^-53 of its terms at most. */
SHARED struct estimate rough_spread(struct estimate sum, struct estimate squares, double n)
{
    const double plus = squares.head * n;
    const double minus = sum.head * sum.head;
    const double head = plus - minus;
    const double head_error = (plus - head) - minus;
    const double plus_error = fma(squares.head, n, -plus);
    const double minus_error = fma(sum.head, sum.head, -minus);
    const double errors = head_error + (plus_error - minus_error);
    const double tail = fma(-sum.tail, fma(2.0, sum.head, sum.tail), fma(squares.tail, n, errors));
    const double reach = fma(2.0, fabs(sum.head) + fabs(sum.tail), sum.slack);
    const double terms =
        fma(reach, fabs(sum.tail),
            fma(n, fabs(squares.tail), fabs(head_error) + fabs(plus_error) + fabs(minus_error)));
    return (struct estimate){head, tail,
                             fma(terms, 0x1p-50, fma(reach, sum.slack, n * squares.slack))};
}

/* As estimate_divide. The slack allows for underflow in the spread too. */
SHARED struct estimate rough_quotient(struct estimate value, double n)
{
    const double inverse = 1 / n;
    const double head = value.head * inverse;
    const double remainder = fma(-head, n, value.head);
    const double lost = fma(fabs(remainder) + fabs(value.tail), 0x1p-50, value.slack);
    return (struct estimate){head, (remainder + value.tail) * inverse,
                             fma(lost, inverse, underflow_slack(fabs(value.head) + lost != 0))};
}

#endif
