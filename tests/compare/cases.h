/* Seeded pairs of arrays of the kinds that break comparisons. Each position picks its pair from a
 * palette, so that a long case needs few exact references. */
#ifndef ANYN_TESTS_COMPARE_CASES_H
#define ANYN_TESTS_COMPARE_CASES_H

#include "anyn.h"

enum { PALETTE = 256, CASE_AXES = 5 };

struct compare_case {
    anyn_comparison comparison;
    uint64_t count, shape[CASE_AXES];
    uint64_t a[PALETTE], b[PALETTE];
    uint8_t *picks; /* release with free */
};

/* The count may come out lower, to fit a shape. The case must not be moved. */
void make_compare_case(struct compare_case *c, anyn_dtype a_dtype, anyn_dtype b_dtype,
                       uint64_t count, uint64_t *random);

/* Exactly: a long double has 64 bits or more. */
long double value_of_bits(anyn_dtype dtype, uint64_t bits);

#endif
