#include "cli/help.h"

#include "cli/options.h"

#include <stdio.h>

enum { HELP_COLUMN = 20 };

const char program_summary[] = "Exact answers about arrays of any size, from the CPU or a CUDA GPU";
const char program_notes[] =
    "A number may be written 3628800, 3,628,800, 1e12, 2^32+1 or 10!.\n"
    "The exit status is 0 for success, 1 for an answer of no, and 2 for an error.";

/* Prints the first line of `text`, and returns the rest. */
static const char *print_line(const char *text)
{
    int length = (int)strcspn(text, "\n");
    printf("%.*s\n", length, text);
    return text + length + (text[length] == '\n');
}

static void print_settings(const struct setting *settings)
{
    for (const struct setting *setting = settings; setting && setting->name; setting++) {
        int column = printf("  --%s %s ", setting->name, setting->value ? setting->value : "");
        for (const char *help = setting->help; *help; column = 0) {
            printf("%*s", column < HELP_COLUMN ? HELP_COLUMN - column : 0, "");
            help = print_line(help);
        }
    }
}

void print_general_help(const struct command *const *commands)
{
    printf("Usage: anyn COMMAND [OPTION]... [ARGUMENT]...\n\n%s.\n\nCommands:\n", program_summary);
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-*s%s\n", HELP_COLUMN - 2, (*command)->name, (*command)->summary);
    puts("\nOptions of every command:");
    print_settings(common_settings);
    puts("\nExamples:");
    for (const struct command *const *command = commands; *command; command++)
        print_line((*command)->examples);
    puts("\n`anyn COMMAND --help` has a command's own options and more examples.\n"
         "`anyn --version` prints the version.");
    puts(program_notes);
}

void print_command_help(const struct command *command)
{
    printf("Usage: anyn %s [OPTION]...", command->name);
    if (command->operands)
        printf(" %s", command->operands);
    printf("\n\n%s\nOptions:\n", command->details);
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        print_settings(command->options[i].settings);
    print_settings(common_settings);
    printf("\nExamples:\n%s", command->examples);
}
