#include "cli/completion.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/options.h"
#include "core/status.h"
#include "jobs/shortage.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    NULL,
};

/* NULL if there is none. */
static const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp(name, (*command)->name) != 0)
        command++;
    return *command;
}

/* `name` is the command's, or empty while that is being typed. */
static void complete(const char *name, const char *previous, const char *typed)
{
    const struct command *command = command_named(name);
    if (command)
        complete_argument(command, previous, typed);
    else if (name[0] == '\0')
        complete_command(commands, typed);
}

static enum exit_status run_command(const struct command *command, int argc, char **argv)
{
    struct invocation call;
    if (parse_arguments(command, argc, argv, &call) != ANYN_OK)
        return complain();
    if (!call.help)
        return command->run(&call);
    print_command_help(command);
    return EXIT_YES;
}

static enum exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        set_message("give a command, as in `anyn stats data.npy`; see `anyn --help`");
        return complain();
    }
    const char *word = argv[1];
    const struct command *command = command_named(word);
    if (command)
        return run_command(command, argc - 1, argv + 1);

    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_general_help(commands);
    } else if (strcmp(word, "--version") == 0) {
        printf("anyn %s\n", anyn_version());
    } else if (strcmp(word, "--manual") == 0) {
        print_manual(commands);
    } else if (strcmp(word, "--complete") == 0 && argc == 5) {
        complete(argv[2], argv[3], argv[4]);
    } else {
        set_message("'%s' is not a command, and the command comes first; see `anyn --help`", word);
        return complain();
    }
    return EXIT_YES;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that a message is one write */
    signal(SIGXFSZ, SIG_IGN);         /* so that a write past `ulimit -f` fails, and is undone */
    mallopt(M_MXFAST, 0); /* freeing a checkpoint's JSON into fast bins costs more than it saves */
    enum exit_status status = dispatch(argc, argv);
    if (status != EXIT_ERROR && shortage_noted()) {
        set_message("out of memory: the report is incomplete");
        return complain();
    }
    if (status != EXIT_ERROR && (fflush(stdout) != 0 || ferror(stdout) || fclose(stdout) != 0)) {
        set_message("cannot write to standard output: %s", strerror(errno));
        return complain();
    }
    return status;
}
