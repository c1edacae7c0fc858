/* Adding rows to estimates with every error measured, which can prove a tie whatever the spread. */
#ifndef ANYN_AXES_CPU_MEASURED_H
#define ANYN_AXES_CPU_MEASURED_H

#include "axes/cpu_values.h"

/* A few rows would gain little from a bound, and their sums are often ties. */
enum { MOST_MEASURED_ROWS = 32 };

SHARED void measure_lane(bool is_narrow, struct estimates *sums, struct block block, size_t lane)
{
    struct estimate sum = lane_estimate(sums, block.lane + lane);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_ROWS; i++)
        estimate_add(&sum, value_at(is_narrow, block, i, lane));
    set_lane_estimate(sums, block.lane + lane, sum);
}

/* A step of a block. */
SHARED void add_measuring(bool is_narrow, struct estimates *sums, struct block block, size_t at)
{
#pragma omp simd
    for (size_t i = 0; i < FLOAT_STEP; i++)
        measure_lane(is_narrow, sums, block, at + i);
}

#endif
