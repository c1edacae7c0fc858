/* The man page, put together from what each command says about itself. */
#ifndef ANYN_CLI_MANUAL_H
#define ANYN_CLI_MANUAL_H

#include "cli/command.h"

/* As roff. `commands` ends with NULL. */
void print_manual(const struct command *const *commands);

#endif
