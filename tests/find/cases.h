/* Seeded samples and images of every type, layout and texture. */
#ifndef ANYN_TESTS_FIND_CASES_H
#define ANYN_TESTS_FIND_CASES_H

#include "testing.h"

/* Values that are easy to index, and the same laid out as the library is given them. */
struct picture {
    uint64_t width, height;
    unsigned colours, white;
    uint16_t *values; /* height x width x colours */
    uint16_t *alpha;  /* NULL if it has none */

    anyn_image layout; /* with no data */
    char *bytes;       /* exactly those that the layout spans, after `skew` that it does not */
    size_t size, skew, origin;
};

struct trial {
    uint64_t seed, random;
    anyn_metric metric;
    struct picture sample, image;
    uint64_t across, down;
};

enum { LARGE_EVERY = 7 }; /* seeds; it is odd, so that the large trials have every kind */

/* Any 64 seeds in a row have every metric, type, number of colours and kind of alpha. */
struct trial trial_of(uint64_t seed, bool is_vast);
void trial_free(struct trial *trial);

#endif
