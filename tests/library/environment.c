/* ANYN_ISA and ANYN_THREADS reach the library. */
#include "testing.h"

#include <stdlib.h>

static void the_environment_is_obeyed(void **state)
{
    anyn_cpu_info info;
    setenv("ANYN_ISA", "baseline", true);
    setenv("ANYN_THREADS", "3", true);
    assert_ok(anyn_cpu_describe(&info));
    assert_string_equal(info.instruction_set, "baseline");
    assert_int_equal(info.threads, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_environment_is_obeyed)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
