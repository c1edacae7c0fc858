/* The promises in cpu/threads.h. */
#include "cpu/threads.h"
#include "testing.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 5, MAX_TASKS = 40, PATIENCE_SECONDS = 120 };

struct tally {
    atomic_uint runs[MAX_TASKS];
    atomic_bool busy[THREADS];
    atomic_uint faults;
    unsigned threads;
};

static void count_run(void *context, uint64_t task, unsigned worker)
{
    struct tally *tally = context;
    if (worker >= tally->threads || atomic_exchange(&tally->busy[worker], true)) {
        tally->faults++;
        return;
    }
    if (task % 16 == 15)
        sched_yield();
    tally->runs[task]++;
    tally->busy[worker] = false;
}

static bool runs_each_task_once(unsigned tasks, unsigned threads)
{
    struct tally tally = {.threads = threads ? threads : THREADS};
    parallel_for(tasks, threads, count_run, &tally);
    for (unsigned task = 0; task < MAX_TASKS; task++)
        tally.faults += tally.runs[task] != (task < tasks);
    return tally.faults == 0;
}

static void each_task_runs_once(void **state)
{
    for (unsigned round = 0; round < 3000; round++)
        assert_true(runs_each_task_once(round % (MAX_TASKS + 1), round % (THREADS + 1)));
}

static void nest(void *context, uint64_t task, unsigned worker)
{
    *(atomic_uint *)context += runs_each_task_once(MAX_TASKS, 0);
}

static void calls_may_nest(void **state)
{
    atomic_uint right = 0;
    parallel_for(MAX_TASKS, 0, nest, &right);
    assert_int_equal(right, MAX_TASKS);
}

struct meeting {
    pthread_barrier_t barrier;
    atomic_uint deaf_to_signals;
};

static void meet(void *context, uint64_t task, unsigned worker)
{
    struct meeting *meeting = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    meeting->deaf_to_signals += sigismember(&blocked, SIGINT);
    pthread_barrier_wait(&meeting->barrier);
}

/* Returns only if all the threads run at once, with the number that have signals blocked. */
static unsigned gather_all_threads(void)
{
    struct meeting meeting = {.deaf_to_signals = 0};
    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    parallel_for(THREADS, 0, meet, &meeting);
    pthread_barrier_destroy(&meeting.barrier);
    return meeting.deaf_to_signals;
}

static void only_the_caller_takes_signals(void **state)
{
    assert_int_equal(gather_all_threads(), THREADS - 1);
}

static void idle_workers_sleep_and_wake_again(void **state)
{
    gather_all_threads();
    clock_t before = clock();
    usleep(300000);
    assert_in_range(clock() - before, 0, CLOCKS_PER_SEC / 10);
    gather_all_threads();
}

static bool has_workers(void)
{
    return gather_all_threads() == THREADS - 1;
}

static void a_forked_child_gets_workers_of_its_own(void **state)
{
    gather_all_threads();
    assert_in_child(has_workers);
    gather_all_threads();
}

static bool works_with_no_workers(void)
{
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    return pthread_setattr_default_np(&impossible) == 0 && runs_each_task_once(MAX_TASKS, 0);
}

static void threads_that_cannot_be_made_are_done_without(void **state)
{
    assert_in_child(works_with_no_workers);
}

static bool follows_the_affinity_mask(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    unsetenv("ANYN_THREADS");
    return sched_setaffinity(0, sizeof one, &one) == 0 && thread_count() == 1;
}

static void the_size_is_set_or_is_the_affinity_masks(void **state)
{
    assert_int_equal(thread_count(), THREADS);
    assert_in_child(follows_the_affinity_mask);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once),
        cmocka_unit_test(calls_may_nest),
        cmocka_unit_test(only_the_caller_takes_signals),
        cmocka_unit_test(idle_workers_sleep_and_wake_again),
        cmocka_unit_test(a_forked_child_gets_workers_of_its_own),
        cmocka_unit_test(threads_that_cannot_be_made_are_done_without),
        cmocka_unit_test(the_size_is_set_or_is_the_affinity_masks),
    };
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    setenv("ANYN_THREADS", "5", true);
    alarm(PATIENCE_SECONDS); /* most faults here would be hangs */
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
