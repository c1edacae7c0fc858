/* Additions of f64 that lose nothing. They need rounding to nearest. */
#ifndef ANYN_CORE_SPLIT_H
#define ANYN_CORE_SPLIT_H

#include "core/shared.h"

/* A number that one f64 may not hold: the nearest, and exactly what is left. */
struct split {
    double near, rest;
};

/* Knuth's two-sum. */
SHARED struct split split_sum(double x, double y)
{
    double near = x + y;
    double from_y = near - x;
    struct split sum = {near, (x - (near - from_y)) + (y - from_y)};
    return sum;
}

/* Returns what the addition rounded off. */
SHARED double add_with_error(double *sum, double value)
{
    struct split total = split_sum(*sum, value);
    *sum = total.near;
    return total.rest;
}

#endif
