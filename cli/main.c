#include "cli/completion.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/options.h"
#include "core/status.h"
#include "server/decoded.h"

#include <stdio.h>

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    NULL,
};

/* `name` is the command's, or empty while that is being typed. */
static void complete(const char *name, const char *previous, const char *typed)
{
    const struct command *command = command_named(commands, name);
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
    const struct command *command = command_named(commands, word);
    if (command)
        return run_command(command, argc - 1, argv + 1);

    if (asks_for_help(word)) {
        print_general_help(commands);
    } else if (strcmp(word, "--version") == 0) {
        printf("anyn %s\n", anyn_version());
    } else if (strcmp(word, "--manual") == 0) {
        print_manual(commands);
    } else if (strcmp(word, "--complete") == 0 && argc == 5) {
        complete(argv[2], argv[3], argv[4]);
    } else if (strcmp(word, DECODER_OPTION) == 0) {
        return decoder_main(argc - 2, argv + 2) == ANYN_OK ? EXIT_YES : complain();
    } else {
        set_message("'%s' is not a command, and the command comes first; see `anyn --help`", word);
        return complain();
    }
    return EXIT_YES;
}

enum exit_status complain(void)
{
    print_message();
    return EXIT_ERROR;
}

int main(int argc, char **argv)
{
    prepare_process();
    enum exit_status status = dispatch(argc, argv);
    if (status != EXIT_ERROR && close_output() != ANYN_OK)
        return complain();
    return status;
}
