/* Seeded arrays of the kinds that break reductions. */
#ifndef ANYN_TESTS_SAMPLES_H
#define ANYN_TESTS_SAMPLES_H

#include "anyn.h"

/* Where an integer type has no such values, its lowest and highest stand in. */
enum kind {
    NORMAL,
    UNIFORM_BITS,
    ASCENDING,
    DESCENDING,
    CONSTANT,
    NEAR_CONSTANT, /* a large mean and a tiny variance */
    TIES,
    NEEDLES, /* the only min and max are at or near the ends */
    RARE_NAN,
    COMMON_NAN,
    ALL_NAN,
    INFINITIES,
    ZEROS, /* of both signs, often as the min or max */
    SUBNORMALS,
    NEAR_OVERFLOW,
    SPREAD,      /* random over `binades` */
    CANCELLING,  /* the same, but the second half takes back all but the smallest */
    FULL_TOP,    /* cancelling, of one sign and all ones; nearly all in the top binade */
    FULL_MIDDLE, /* the same, with nearly all in one binade further down */
    REPEATED,    /* the same, with some other significand, so that what is rounded off piles up */
    KINDS
};

struct sample {
    anyn_dtype dtype;
    enum kind kind;
    uint64_t length;
    int binades; /* the highest exponent less the lowest, for the last five kinds */
    uint64_t seed;
};

const char *kind_name(enum kind kind);

/* One of any kind, with any number of binades. */
struct sample random_sample(anyn_dtype dtype, uint64_t length, uint64_t *random);

void fill_sample(void *data, const struct sample *sample);

/* Fills the `before` and `after` bytes around an array with the type's most extreme values. */
void surround_with_poison(void *data, const struct sample *sample, size_t before, size_t after);

#endif
