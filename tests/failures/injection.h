/* The steps that can fail, of which one is chosen to; and what the process holds. */
#ifndef ANYN_TESTS_FAILURES_INJECTION_H
#define ANYN_TESTS_FAILURES_INJECTION_H

#include <stdatomic.h>
#include <stdbool.h>

enum step {
    NO_STEP,
    SPARED_STEP,
    ALLOCATION, /* the work may do without it, if its answer is the same */
    DRIVER_CALL,
    EXCUSABLE_CALL /* it only tidies up, or asks what has a safe default */
};

/* The step of this number, from 0, is to fail. None does if it is negative. */
void fail_step(long number);

/* Nothing fails within these exported functions. The list ends with NULL. */
void spare_steps_in(const char *const *functions);

/* The steps that are the first to be reached by their chain of calls, and are not spared. */
enum { MOST_FIRSTS = 1 << 12 };
struct firsts {
    long numbers[MOST_FIRSTS];
    atomic_int count;
};

/* Lists those of a run in which no step has been chosen. NULL ends the listing. */
void list_firsts(struct firsts *list);

/* Since the process began, if no step has been chosen. */
long steps_taken(void);

/* Counts a step. */
bool step_fails(enum step step);

/* The kind that failed, if any has; and where, as addresses for addr2line. */
enum step failed_step(void);
void print_failed_step(void);

/* Blocks of the heap; and the driver's memory, handles and entered contexts. */
extern atomic_long held_on_host, held_of_driver;

/* A kernel's answer comes only once the library has gone to sleep on it. */
extern bool kernels_are_slow;

#endif
