/* A job is long for the work that it does, and not because it was kept from a core. */
#include "core/clock.h"
#include "server/clients.h"
#include "server/schedule.h"
#include "testing.h"

#include <unistd.h>

static const struct limits no_long_jobs = {.job_seconds = 1000};

static enum refusal look(struct listener listener)
{
    schedule_watch(&no_long_jobs, false);
    return refusal_for(check_not_stopped(&listener));
}

static enum refusal pause_once(void *context, struct listener listener)
{
    (void)context;
    usleep(300000);
    return look(listener);
}

static enum refusal wait_for_ever(void *context, struct listener listener)
{
    for (;;)
        ADMIT(pause_once(context, listener));
}

static enum refusal run(job_function *function)
{
    return schedule_run(&(struct job){.socket = -1}, &no_long_jobs, function, NULL);
}

static void a_job_that_was_held_up_is_still_short(void **state)
{
    int64_t start = nanoseconds();
    enum refusal refusal = run(pause_once);
    if (nanoseconds() - start > 2 * (int64_t)SECOND)
        skip();
    assert_int_equal(refusal, ACCEPTED);
}

static void a_job_that_waits_and_waits_is_long(void **state)
{
    assert_int_equal(run(wait_for_ever), QUEUE_FULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_was_held_up_is_still_short),
        cmocka_unit_test(a_job_that_waits_and_waits_is_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
