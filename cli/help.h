/* The help, put together from what each command says about itself. */
#ifndef ANYN_CLI_HELP_H
#define ANYN_CLI_HELP_H

#include "cli/command.h"

/* What the general help shares with the man page. */
extern const char program_summary[], program_notes[];

/* `commands` ends with NULL. */
void print_general_help(const struct command *const *commands);
void print_command_help(const struct command *command);

#endif
