/* Runs a program's tests on each device in turn: [--only cpu|gpu] [--quick]. */
#ifndef ANYN_TESTS_ON_DEVICES_H
#define ANYN_TESTS_ON_DEVICES_H

#include "testing.h"

#include <stdlib.h>
#include <string.h>

/* The tests find their device in `*device`, and --quick in `*quick`. Returns the exit status. */
static inline int run_on_devices(const struct CMUnitTest *tests, size_t test_count, int32_t *device,
                                 bool *quick, int count, char **arguments)
{
    const char *only = "";
    for (int i = 1; i < count; i++) {
        *quick |= strcmp(arguments[i], "--quick") == 0;
        only = strcmp(arguments[i - 1], "--only") == 0 ? arguments[i] : only;
    }
    int failures = 0;
    *device = ANYN_CPU;
    if (strcmp(only, "gpu") != 0)
        failures += _cmocka_run_group_tests("cpu", tests, test_count, NULL, NULL);
    *device = ANYN_GPU(0);
    if (strcmp(only, "cpu") != 0)
        failures += _cmocka_run_group_tests("gpu", tests, test_count, NULL, NULL);
    return failures != 0;
}

#endif
