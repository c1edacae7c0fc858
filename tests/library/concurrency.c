/* Callers on many threads, and in forked children, all get their own right answers. */
#include "reference.h"
#include "samples.h"
#include "testing.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each call is large enough to want the pool. A call must fit a small stack. */
enum {
    CALLERS = 8,
    CALLS = 30,
    COUNT = 300000,
    STACK_BYTES = 128 << 10,
    AXES_STACK_BYTES = 320 << 10
};

static struct caller {
    pthread_t thread;
    float data[COUNT];
    anyn_result want;
    int number, wrong;
} callers[CALLERS];

static atomic_bool keep_calling;

static int make_arrays(void **state)
{
    for (int i = 0; i < CALLERS; i++) {
        struct caller *caller = &callers[i];
        fill_sample(caller->data, &(struct sample){ANYN_F32, SPREAD, COUNT, 10 * i, i});
        caller->number = i;
        caller->want =
            reference_reduce(caller->data, COUNT, ANYN_F32, ANYN_STATS, &(anyn_options){0});
        caller->want.device = ANYN_CPU;
    }
    return 0;
}

static bool gets_right_answer(const struct caller *caller)
{
    anyn_result got;
    return anyn_stats(caller->data, COUNT, &got) == ANYN_OK &&
           !first_difference(&got, &caller->want).field;
}

/* Each caller also fails in a way of its own, and must keep its own message. */
static void *call_repeatedly(void *argument)
{
    struct caller *caller = argument;
    char own_type[16];
    anyn_result unused;
    snprintf(own_type, sizeof own_type, "%d ", 100 + caller->number);
    anyn_reduce(NULL, 0, (anyn_dtype)(100 + caller->number), ANYN_MAX, &unused, NULL);
    for (int i = 0; i < CALLS || keep_calling; i++)
        caller->wrong += !gets_right_answer(caller);
    caller->wrong += !strstr(anyn_message(), own_type);
    return NULL;
}

static void start(struct caller *caller, void *(*work)(void *), size_t stack_bytes)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, stack_bytes), 0);
    assert_int_equal(pthread_create(&caller->thread, &small, work, caller), 0);
    pthread_attr_destroy(&small);
}

static void join(struct caller *caller)
{
    assert_int_equal(pthread_join(caller->thread, NULL), 0);
    assert_int_equal(caller->wrong, 0);
}

static void many_callers_at_once(void **state)
{
    for (int i = 0; i < CALLERS; i++)
        start(&callers[i], call_repeatedly, STACK_BYTES);
    for (int i = 0; i < CALLERS; i++)
        join(&callers[i]);
}

/* Of 20 columns, so that threads share each line; then of 2,000, so that they do not. */
static void *spread_down_columns(void *argument)
{
    static double timestamps[COUNT];
    static double variances[2000];
    struct caller *caller = argument;
    for (int i = 0; i < COUNT; i++)
        timestamps[i] = i < COUNT / 2 ? 1.7e9 : 1.7e9 + 2;
    for (uint64_t columns = 20; columns <= COUNT_OF(variances); columns *= 100) {
        const anyn_view x = {timestamps, ANYN_F64, 2, (uint64_t[]){COUNT / columns, columns}, NULL};
        const anyn_status status =
            anyn_reduce_axes(&x, 1, ANYN_VARIANCE, variances, ANYN_F64, NULL);
        caller->wrong += status != ANYN_OK || variances[columns - 1] != 1;
    }
    return NULL;
}

static void axes_fit_the_stack_that_the_manual_asks_for(void **state)
{
    start(&callers[0], spread_down_columns, AXES_STACK_BYTES);
    join(&callers[0]);
}

static void fork_beside(void *(*work)(void *), bool (*holds_in_child)(void), int forks)
{
    keep_calling = true;
    start(&callers[0], work, STACK_BYTES);
    for (int i = 0; i < forks; i++)
        assert_in_child(holds_in_child);
    keep_calling = false;
    join(&callers[0]);
}

static bool uses_the_pool(void)
{
    return gets_right_answer(&callers[1]);
}

static void forking_while_the_pool_is_at_work(void **state)
{
    fork_beside(call_repeatedly, uses_the_pool, 20);
}

/* Most of this call is asking the loader whether CUDA is there. */
static bool copies_a_byte(void)
{
    char copy = 0;
    return anyn_copy(&copy, "x", 1) == ANYN_OK && copy == 'x';
}

static void *copy_repeatedly(void *caller)
{
    while (keep_calling)
        ((struct caller *)caller)->wrong += !copies_a_byte();
    return NULL;
}

static void forking_amid_short_calls(void **state)
{
    fork_beside(copy_repeatedly, copies_a_byte, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_callers_at_once),
        cmocka_unit_test(axes_fit_the_stack_that_the_manual_asks_for),
        cmocka_unit_test(forking_while_the_pool_is_at_work),
        cmocka_unit_test(forking_amid_short_calls)};
    setenv("ANYN_THREADS", "4", true);
    return cmocka_run_group_tests(tests, make_arrays, NULL) != 0;
}
