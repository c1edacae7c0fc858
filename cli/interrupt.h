/* Ctrl-C for a command that must not stop just anywhere, such as in the middle of a number. */
#ifndef ANYN_CLI_INTERRUPT_H
#define ANYN_CLI_INTERRUPT_H

#include <stdatomic.h>

/* From now on SIGINT and SIGTERM set this flag. If the command is stuck on its input or output, and
 * cannot act on it, they still end the process within a second. */
const atomic_bool *interrupt_catch(void);

/* If one was caught, ends the process by that signal, so that a shell's loop stops too. */
void interrupt_obey(void);

#endif
