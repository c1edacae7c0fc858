/* Puts one sample through the back ends, and reports how their answers differ from the truth. */
#ifndef ANYN_TESTS_HARNESS_CHECK_H
#define ANYN_TESTS_HARNESS_CHECK_H

#include "harness_backends.h"

enum { MAX_QUERIES = 32 };

struct query {
    unsigned figures;
    anyn_options options; /* skip_nan and ddof */
};

struct trial {
    uint64_t run_seed, number; /* what repeats it */
    struct sample sample;
    size_t offset;
    struct query queries[MAX_QUERIES];
    int query_count;
};

/* Adds the number of wrong answers from each back end to its entry in `wrong`. */
void check_trial(const struct trial *trial, const struct backend *backends, int backend_count,
                 uint64_t *wrong);

#endif
