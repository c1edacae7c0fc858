/* What a shell may offer next, from the commands' own tables. The scripts in packaging/ ask it. */
#ifndef ANYN_CLI_COMPLETION_H
#define ANYN_CLI_COMPLETION_H

#include "cli/command.h"

/* Both print the words that start with `typed`, one a line, with a colon and a description if there
 * is one. Where they print nothing, the shell offers files. `commands` ends with NULL. */
void complete_command(const struct command *const *commands, const char *typed);
void complete_argument(const struct command *command, const char *previous, const char *typed);

#endif
