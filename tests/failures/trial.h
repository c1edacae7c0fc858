#ifndef ANYN_TESTS_FAILURES_TRIAL_H
#define ANYN_TESTS_FAILURES_TRIAL_H

#include <stdbool.h>

/* Something to do. It puts its answer on standard output, which is a file. */
struct work {
    bool (*succeeds)(const void *context);
    const void *context;
    bool (*prepares)(const void *context); /* each new process, with nothing failing; or NULL */
    bool skips_repeats; /* so only the first step with each chain of calls fails */
    bool is_timed;      /* so its answer has only the usual number of lines */
};

/* Fails each of the work's steps in turn, in a new process each time. The work must then fail with
 * a message, or give its usual answer; and when it is done again it must give that answer, and
 * leave no more held than usual. Returns the faults, which it has printed. */
int fail_in_turn(const struct work *work);

/* Ends the trial as a fault. */
void require(bool holds, const char *claim);

#endif
