/* Simple arrays in the running test's memory. Release them with anyn_free. */
#ifndef ANYN_TESTS_AXES_ARRAYS_H
#define ANYN_TESTS_AXES_ARRAYS_H

#include "places.h"

static inline void *filled(const void *element, uint64_t count, anyn_dtype dtype)
{
    void *array = allocate_in(test_place(), count * anyn_dtype_size(dtype));
    assert_ok(anyn_fill(array, element, count, dtype, NULL));
    return array;
}

static inline int32_t *numbers_below(uint64_t count)
{
    int32_t *numbers = allocate_in(test_place(), count * sizeof *numbers);
    assert_ok(anyn_iota(numbers, 0, count, ANYN_I32, NULL));
    return numbers;
}

#endif
