/* What a line's figure must be, given the line as a plain array. */
#ifndef ANYN_TESTS_AXES_EXPECTED_H
#define ANYN_TESTS_AXES_EXPECTED_H

#include "anyn.h"

struct asked {
    anyn_dtype dtype, out_dtype;
    unsigned figure;
    anyn_options options;
};

/* Sets the bits of the output's element, unless the line has no such figure. */
anyn_status expected_figure(const struct asked *asked, const void *line, uint64_t length,
                            uint64_t *bits);

#endif
