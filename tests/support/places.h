/* Arrays in each kind of memory, for tests that send one job by every route. */
#ifndef ANYN_TESTS_PLACES_H
#define ANYN_TESTS_PLACES_H

#include "testing.h"

enum place { IN_HOST, IN_PINNED, IN_DEVICE, PLACES };

/* Where the running test's device keeps its data. */
static inline enum place test_place(void)
{
    return on_gpu() ? IN_DEVICE : IN_HOST;
}

/* Release it with anyn_free. */
static inline void *allocate_in(enum place place, size_t bytes)
{
    void *memory = NULL;
    assert_ok(place == IN_PINNED
                  ? anyn_alloc_pinned(&memory, bytes, ANYN_GPU(0))
                  : anyn_alloc(&memory, bytes, place == IN_HOST ? ANYN_CPU : ANYN_GPU(0)));
    return memory;
}

#endif
