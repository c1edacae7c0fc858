#ifndef ANYN_CORE_CLOCK_H
#define ANYN_CORE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Since some fixed time. In integers, so as not to touch the caller's floating-point flags. */
static inline int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
