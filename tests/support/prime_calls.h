/* What the tests of the calls on primes have in common. */
#ifndef ANYN_TESTS_PRIME_CALLS_H
#define ANYN_TESTS_PRIME_CALLS_H

#include "testing.h"

#include <pthread.h>

struct listener {
    pthread_t caller;
    int reports_left;
    double done;
    bool is_orderly;
};

static inline int hear_report(double done, void *context)
{
    struct listener *listener = context;
    listener->is_orderly &= pthread_equal(pthread_self(), listener->caller) &&
                            done >= listener->done && done <= 1 && listener->reports_left > 0;
    listener->done = done;
    return done > 0 && --listener->reports_left == 0;
}

/* It cancels the job after so many reports of some progress. */
static inline void listen_to(anyn_options *options, struct listener *listener, int reports)
{
    *listener = (struct listener){pthread_self(), reports, 0, true};
    options->progress = hear_report;
    options->progress_context = listener;
}

struct caller {
    pthread_t thread;
    const anyn_options *options;
    uint64_t hi, count;
    int right;
};

enum { CALLS_EACH = 5 };

static inline void *count_again_and_again(void *context)
{
    struct caller *caller = context;
    anyn_primes found;
    for (int i = 0; i < CALLS_EACH; i++)
        caller->right += anyn_primes_count(0, caller->hi, &found, caller->options) == ANYN_OK &&
                         found.count == caller->count;
    return NULL;
}

static inline void count_in_threads(uint64_t hi, uint64_t count, anyn_options options)
{
    struct caller callers[4];
    for (struct caller *caller = callers; caller < callers + COUNT_OF(callers); caller++) {
        *caller = (struct caller){.options = &options, .hi = hi, .count = count};
        assert_int_equal(pthread_create(&caller->thread, NULL, count_again_and_again, caller), 0);
    }
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        pthread_join(callers[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        assert_int_equal(callers[i].right, CALLS_EACH);
}

#endif
