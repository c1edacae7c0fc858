/* The right answers, from MPFR and a plain loop that share nothing with the library. */
#ifndef ANYN_TESTS_REFERENCE_H
#define ANYN_TESTS_REFERENCE_H

#include "anyn.h"

#include <mpfr.h>

/* Enough for any square of an f64, summed and multiplied by a count, to be exact. */
enum { EXACT_PRECISION = 4600 };

/* All that the answer to any question about an array depends on. */
struct truth {
    anyn_dtype dtype;
    uint64_t count, nan_count, first_nan;
    uint64_t negative_infinities, positive_infinities;
    anyn_value min, max; /* of what is not NaN */
    uint64_t argmin, argmax;
    mpfr_t sum, squares; /* of what is finite */
};

void find_truth(struct truth *truth, const void *data, uint64_t count, anyn_dtype dtype);
void release_truth(struct truth *truth);

/* The result for the options skip_nan and ddof, with `device` left at 0. */
anyn_result expected_result(const struct truth *truth, unsigned figures,
                            const anyn_options *options);

/* Both steps, for an array that is asked one question. */
anyn_result reference_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                             const anyn_options *options);

static inline anyn_status expected_status(const anyn_result *result)
{
    return result->missing ? ANYN_EMPTY : ANYN_OK;
}

#endif
