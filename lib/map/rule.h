/* The mathematics of the element-wise operations. */
#ifndef ANYN_MAP_RULE_H
#define ANYN_MAP_RULE_H

#include "core/narrow_floats.h"
#include "core/rounding.h"

#include <math.h>

enum map_operation { MAP_AXPY, MAP_FILL, MAP_IOTA };
enum operand { OUT, X, Y, OPERANDS };

/* out[i] for every i below `count`. */
struct map {
    enum map_operation operation;
    anyn_dtype dtype;
    uint64_t count;
    uint64_t constant; /* the bits of axpy's `a`, fill's element, or iota's value at out[0] */
    char *arrays[OPERANDS];
};

SHARED int operand_count(enum map_operation operation)
{
    return operation == MAP_AXPY ? OPERANDS : 1;
}

SHARED bool has_axpy(anyn_dtype dtype)
{
    return is_float(dtype) && size_of(dtype) >= 2;
}

/* The type of `a`, and of the arithmetic. */
SHARED anyn_dtype axpy_scalar(anyn_dtype dtype)
{
    return dtype == ANYN_F64 ? ANYN_F64 : ANYN_F32;
}

SHARED uint64_t axpy_element(anyn_dtype dtype, uint64_t a, uint64_t x, uint64_t y)
{
    if (dtype != ANYN_F64)
        return nearest_to_f32(dtype, fmaf(f32_from_bits((uint32_t)a), f32_of(dtype, (uint32_t)x),
                                          f32_of(dtype, (uint32_t)y)));
    double result = fma(f64_from_bits(a), f64_from_bits(x), f64_from_bits(y));
    return result == result ? f64_bits(result) : canonical_nan(dtype);
}

/* The element nearest to an integer. Only bf16 reaches integers that an f32 rounds. Those are first
 * cut to 23 bits, the last made odd if anything was cut, which keeps the second rounding from
 * meeting a false tie. */
SHARED uint64_t iota_element(anyn_dtype dtype, int64_t value)
{
    if (!is_float(dtype))
        return (uint64_t)value & all_bits(dtype);
    if (dtype == ANYN_F64)
        return f64_bits((double)value);
    if (size_of(dtype) == 1)
        return nearest(dtype, (double)value);
    if (dtype == ANYN_BF16) {
        uint64_t size = (uint64_t)(value < 0 ? ~value : value);
        int64_t cut = (int64_t)(UINT64_MAX >> leading_zeros(size | 1) >> 23);
        value = (value | ((value & cut) + cut)) & ~cut;
    }
    return nearest_to_f32(dtype, (float)value);
}

/* An iota never falls, so if its ends round to one element it is a fill. That is true of most of a
 * long one of bf16, whose elements take the most work. */
SHARED bool iota_is_flat(anyn_dtype dtype, uint64_t first, uint64_t count)
{
    return dtype == ANYN_BF16 &&
           iota_element(dtype, (int64_t)first) == iota_element(dtype, (int64_t)(first + count - 1));
}

/* `x` and `y` matter only to axpy. */
SHARED uint64_t map_element(anyn_dtype dtype, enum map_operation operation, uint64_t constant,
                            uint64_t index, uint64_t x, uint64_t y)
{
    switch (operation) {
    case MAP_AXPY: return axpy_element(dtype, constant, x, y);
    case MAP_IOTA: return iota_element(dtype, (int64_t)(constant + index));
    default: return constant;
    }
}

/* The part of a map that starts at element `first`. */
SHARED struct map map_part(struct map map, uint64_t first, uint64_t count)
{
    for (int i = 0; i < operand_count(map.operation); i++)
        map.arrays[i] += first * size_of(map.dtype);
    map.constant += map.operation == MAP_IOTA ? first : 0;
    map.count = count;
    return map;
}

#endif
