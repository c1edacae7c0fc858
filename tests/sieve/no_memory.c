/* Each allocation of a sieve or a count fails in turn. The linker sends the library's here, and the
 * sanitized build sees to it that nothing leaks. */
#include "testing.h"

#include <errno.h>

static int allocations_left;

static bool is_refused(void)
{
    return allocations_left-- == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names */
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    return is_refused() ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : __real_calloc(count, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    return is_refused() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

static void fail_each_allocation(uint64_t lo, uint64_t hi, uint64_t count)
{
    const anyn_options options = {.device = ANYN_CPU};
    anyn_primes found = {0};
    anyn_status status;
    int granted = 0;
    for (;; granted++) {
        allocations_left = granted;
        status = anyn_primes_count(lo, hi, &found, &options);
        if (allocations_left >= 0)
            break;
        assert_refusal(status, ANYN_NO_MEMORY, "out of host memory");
        assert_int_equal(found.count, 0);
    }
    assert_true(granted > 5);
    assert_ok(status);
    assert_int_equal(found.count, count);
}

static void every_failure_is_reported(void **state)
{
    fail_each_allocation(1000000000000, 1000001000000, 36249);
    fail_each_allocation(1000000000, 100000000000, 4067207279);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
