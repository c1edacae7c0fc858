/* How a test gets its device, and a program its arguments:
 *
 *     PROGRAM [--only cpu|gpu] [--quick] [--every N] [PATTERN]
 *
 * The pattern picks the tests with a match in their names. */
#ifndef ANYN_TESTS_RUNNING_H
#define ANYN_TESTS_RUNNING_H

#include "anyn.h"

#include <stdbool.h>

/* For a list of tests, where cmocka_unit_test stands for the CPU. Without a GPU, a test that needs
 * one says why and is skipped, or fails if ANYN_REQUIRE_GPU=1. */
/* clang-format off */
#define ON_GPU(test) {"gpu: " #test, run_on_gpu, NULL, leave_gpu, test}
/* clang-format on */
#define ON_EACH_DEVICE(test) cmocka_unit_test(test), ON_GPU(test)
void run_on_gpu(void **state);
int leave_gpu(void **state);

/* The running test's. */
int32_t test_device(void);

static inline bool on_gpu(void)
{
    return test_device() != ANYN_CPU;
}

static inline anyn_options test_options(void)
{
    return (anyn_options){.device = test_device()};
}

/* For a test that does only a part of its work on a GPU. The second ends it there, as above. */
bool have_gpu(void);
void need_gpu(void);

/* A long test does less if `quick`, or only one trial in `every`, as a sanitizer needs. */
extern struct test_extent {
    bool quick;
    uint64_t every;
} test_extent;

/* The number in an environment variable, such as ANYN_SEED or ANYN_TRIALS. */
uint64_t test_setting(const char *name, uint64_t usual);

/* Returns the exit status. To pick no test is a failure. */
struct CMUnitTest;
int run_chosen(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

#endif
