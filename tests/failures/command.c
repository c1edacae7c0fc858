#include "cli/options.h"
#include "jobs/shared/shortage.h"
#include "tests/failures/trial.h"
#include "tests/failures/works.h"

#include <getopt.h>
#include <string.h>

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    NULL,
};

enum exit_status complain(void)
{
    return EXIT_ERROR;
}

static bool is_to_be_refused;

/* A command keeps its options, so they are parsed until that has once succeeded. */
static bool runs(char **words)
{
    static struct invocation call;
    static bool is_parsed;
    int count = 0;
    while (words[count])
        count++;
    const struct command *command = command_named(commands, words[0]);
    optind = 0;
    is_parsed = is_parsed || parse_arguments(command, count, words, &call) == ANYN_OK;
    if (!is_parsed || command->run(&call) == EXIT_ERROR)
        return false;
    return !shortage_noted() || close_output() == ANYN_OK;
}

/* Where a refusal is due, it is the answer. */
static bool succeeds(const void *words)
{
    bool has_run = runs((char **)words);
    if (!is_to_be_refused)
        return has_run;
    require(!has_run, "it is refused");
    return !strstr(anyn_message(), "memory") && puts(anyn_message()) >= 0;
}

int try_command(char **words, bool is_refused)
{
    is_to_be_refused = is_refused;
    bool is_bench = strcmp(words[0], "bench") == 0;
    return fail_in_turn(&(struct work){
        .succeeds = succeeds, .context = words, .skips_repeats = is_bench, .is_timed = is_bench});
}
