/* Each takes words that end with NULL, and gives what fail_in_turn does. */
#ifndef ANYN_TESTS_FAILURES_WORKS_H
#define ANYN_TESTS_FAILURES_WORKS_H

#include <stdbool.h>

/* A command and its arguments. */
int try_command(char **words, bool is_refused);

/* The server's device; and a file that holds a request, or else none for the server's start. */
int try_request(char **words);

/* One of the library's operations; the device; and where its arrays are: host, pinned or device. */
int try_operation(char **words);
void list_operations(void);

#endif
