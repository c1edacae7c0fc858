/* Failures: a status for the program and a sentence for its user. */
#ifndef ANYN_CORE_STATUS_H
#define ANYN_CORE_STATUS_H

#include "anyn.h"

enum { MESSAGE_BYTES = 1024 }; /* room for any message, and its NUL */

/* Sets this thread's anyn_message. The arguments may include the current message. */
void set_message(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Sets the message and evaluates to `status`. */
#define FAIL(status, ...) (set_message(__VA_ARGS__), (status))

static inline anyn_status out_of_host_memory(void)
{
    return FAIL(ANYN_NO_MEMORY, "out of host memory");
}

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        anyn_status tried_ = (call);                                                               \
        if (tried_ != ANYN_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Fails, naming the argument, if it is a null pointer. */
#define REQUIRE(pointer) TRY((pointer) ? ANYN_OK : FAIL(ANYN_INVALID, "`%s` is NULL", #pointer))

#endif
