/* What a command provides. To add one, write its file here and give it a line in commands.def. */
#ifndef ANYN_CLI_COMMAND_H
#define ANYN_CLI_COMMAND_H

#include "jobs/shared/settings.h"
#include "jobs/shared/team.h"

#include <stdio.h>

enum exit_status {
    EXIT_YES = 0,  /* success, the same, or found */
    EXIT_NO = 1,   /* an answer too: different, or not found */
    EXIT_ERROR = 2 /* with one message on standard error */
};

/* What every command is given. */
struct invocation {
    int device;
    bool is_any_gpu; /* it was given as `gpu`, with no number */
    bool json, help;
    char **operands;
    int operand_count;
    struct team *team; /* under anyn-mpi, and otherwise NULL. Only its first rank prints */
};

/* A table of settings, and the struct that they fill. */
struct option_group {
    const struct setting *settings;
    void *target;
    /* NULL for setting_apply */
    anyn_status (*apply)(const struct setting *setting, void *target, const char *text);
};

enum { MAX_OPTION_GROUPS = 3, ANY_NUMBER = INT32_MAX };

struct command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *operands; /* for the usage line; NULL if it takes none */
    int fewest_operands, most_operands;
    const char *details;  /* lines for its own help */
    const char *examples; /* indented lines; the first is in the general help too */
    struct option_group options[MAX_OPTION_GROUPS]; /* besides --device, --json and --help */

    /* Prints the report on standard output, which main checks afterwards. */
    enum exit_status (*run)(const struct invocation *call);
};

#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands.def"
#undef COMMAND

/* Sees that anyn_message() is printed, and returns EXIT_ERROR. Each program has its own. */
enum exit_status complain(void);

/* Prints anyn_message() on standard error. */
void print_message(void);

/* The first and last things that a program does. */
void prepare_process(void);
anyn_status close_output(void);

#endif
