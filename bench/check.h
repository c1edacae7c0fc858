/* For the benchmarks in C, which end at the first failure. */
#ifndef ANYN_BENCH_CHECK_H
#define ANYN_BENCH_CHECK_H

#include "anyn.h"

#include <stdio.h>
#include <stdlib.h>

static inline void check(anyn_status status)
{
    if (status != ANYN_OK) {
        fprintf(stderr, "anyn: %s\n", anyn_message());
        exit(2);
    }
}

#endif
