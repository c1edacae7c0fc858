/* cmocka, and what nearly every test adds to it. */
#ifndef ANYN_TESTS_TESTING_H
#define ANYN_TESTS_TESTING_H

#include "anyn.h"
#include "running.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Every test is handed a `state`, and few have a use for it. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Each of these fails the running test with the library's message, or the first wrong field. */
#define assert_ok(call) assert_status(call, ANYN_OK)
#define assert_status(call, want) check_status(call, want, __FILE__, __LINE__)
#define assert_result(got, want) check_result(got, want, __FILE__, __LINE__)
#define assert_refusal(call, want, cause) check_refusal(call, want, cause, __FILE__, __LINE__)
void check_refusal(anyn_status got, anyn_status want, const char *cause, const char *file,
                   int line);
void check_status(anyn_status got, anyn_status want, const char *file, int line);
void check_result(const anyn_result *got, const anyn_result *want, const char *file, int line);

/* The first field in which two results differ, as bits. `field` is NULL if there is none. */
struct difference {
    const char *field;
    uint64_t got, want;
};
struct difference first_difference(const anyn_result *got, const anyn_result *want);

/* Fails the running test unless the claim holds in a forked child, within two minutes. */
void assert_in_child(bool (*holds)(void));

/* Never returns NULL. Release with free. */
void *allocate(size_t bytes);

#endif
