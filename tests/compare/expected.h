/* The right reports, from MPFR and a plain loop that share nothing with the library. */
#ifndef ANYN_TESTS_COMPARE_EXPECTED_H
#define ANYN_TESTS_COMPARE_EXPECTED_H

#include "cases.h"

/* Leaves `device` at 0. Sets a bit of `marks`, which starts as zeros, for each mismatch. */
anyn_report reference_report(const struct compare_case *c, uint64_t *marks);

#endif
