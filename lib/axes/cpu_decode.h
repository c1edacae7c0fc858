/* Elements as f32 or f64, by a short loop for each type, so that the arithmetic that follows is
 * compiled only once. */
#ifndef ANYN_AXES_CPU_DECODE_H
#define ANYN_AXES_CPU_DECODE_H

#include "axes/rule.h"

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));
typedef float loose_f32 __attribute__((aligned(1), may_alias));
typedef double loose_f64 __attribute__((aligned(1), may_alias));

SHARED const loose_f32 *decode_narrow(anyn_dtype dtype, float *to, const void *row, size_t lanes)
{
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        to[lane] = narrow_value(dtype, size_of(dtype) == 1 ? ((const uint8_t *)row)[lane]
                                                           : ((const loose_u16 *)row)[lane]);
    return to;
}

static inline const loose_f32 *as_floats(anyn_dtype dtype, float *to, const void *row, size_t lanes)
{
    switch (dtype) {
    case ANYN_BOOL: return decode_narrow(ANYN_BOOL, to, row, lanes);
    case ANYN_U8: return decode_narrow(ANYN_U8, to, row, lanes);
    case ANYN_I8: return decode_narrow(ANYN_I8, to, row, lanes);
    case ANYN_U16: return decode_narrow(ANYN_U16, to, row, lanes);
    case ANYN_I16: return decode_narrow(ANYN_I16, to, row, lanes);
    case ANYN_F16: return decode_narrow(ANYN_F16, to, row, lanes);
    case ANYN_BF16: return decode_narrow(ANYN_BF16, to, row, lanes);
    case ANYN_F8_E4M3: return decode_narrow(ANYN_F8_E4M3, to, row, lanes);
    case ANYN_F8_E5M2: return decode_narrow(ANYN_F8_E5M2, to, row, lanes);
    default: return row;
    }
}

/* Given `skipped`, NaNs are counted there and become zeros. */
SHARED const loose_f32 *float_row(float *to, anyn_dtype dtype, const void *row, size_t lanes,
                                  uint64_t *skipped)
{
    const loose_f32 *values = as_floats(dtype, to, row, lanes);
    if (!skipped)
        return values;
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++) {
        float value = values[lane];
        skipped[lane] += value != value;
        to[lane] = value == value ? value : 0;
    }
    return to;
}

SHARED const loose_f64 *double_row(double *to, const void *row, size_t lanes, uint64_t *skipped)
{
    if (!skipped)
        return row;
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++) {
        double value = ((const loose_f64 *)row)[lane];
        skipped[lane] += value != value;
        to[lane] = value == value ? value : 0;
    }
    return to;
}

#endif
