/* From a command's arguments to its settings and operands. */
#ifndef ANYN_CLI_OPTIONS_H
#define ANYN_CLI_OPTIONS_H

#include "cli/command.h"

/* The fields of struct invocation that are options of every command. */
extern const struct setting common_settings[];

/* In a list that ends with NULL. Returns that if there is none. */
const struct command *command_named(const struct command *const *commands, const char *name);

/* For a word in the place of a command. */
bool asks_for_help(const char *word);

/* argv[0] is the command's name. Options and operands may come in any order. */
anyn_status parse_arguments(const struct command *command, int argc, char **argv,
                            struct invocation *call);

#endif
