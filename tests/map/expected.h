/* The element-wise operations in MPFR, sharing nothing with the library. */
#ifndef ANYN_TESTS_MAP_EXPECTED_H
#define ANYN_TESTS_MAP_EXPECTED_H

#include "anyn.h"

uint64_t reference_axpy(anyn_dtype dtype, double a, uint64_t x, uint64_t y);
uint64_t reference_iota(anyn_dtype dtype, int64_t value);

#endif
