#include "cli/options.h"

#include "core/status.h"
#include "formats/libjson.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>

enum {
    MAX_OPTIONS = 32,
    FIRST_CODE = 256 /* for getopt_long to return; past every short option's letter */
};

static anyn_status choose_device(void *invocation, const char *text)
{
    struct invocation *call = invocation;
    call->is_any_gpu = strcmp(text, "gpu") == 0;
    return set_device(&call->device, text);
}

const struct setting common_settings[] = {
    {"device", "DEVICE", "auto (the default), cpu, gpu or gpu:N", choose_device, 0},
    {"json", NULL, "print the report as JSON", set_flag, offsetof(struct invocation, json)},
    {"help", NULL, "print this help", set_flag, offsetof(struct invocation, help)},
    {0},
};

const struct command *command_named(const struct command *const *commands, const char *name)
{
    while (*commands && strcmp(name, (*commands)->name) != 0)
        commands++;
    return *commands;
}

bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

struct option_table {
    int count;
    struct option for_getopt[MAX_OPTIONS + 1];
    const struct setting *settings[MAX_OPTIONS];
    struct option_group groups[MAX_OPTIONS];
};

static void add_group(struct option_table *table, struct option_group group)
{
    for (const struct setting *setting = group.settings; setting && setting->name; setting++) {
        int i = table->count++;
        assert(i < MAX_OPTIONS);
        table->for_getopt[i] = (struct option){
            setting->name, setting->value ? required_argument : no_argument, NULL, FIRST_CODE + i};
        table->settings[i] = setting;
        table->groups[i] = group;
    }
}

static anyn_status apply(struct option_group group, const struct setting *setting, const char *text)
{
    return (group.apply ? group.apply : setting_apply)(setting, group.target, text);
}

/* Explains getopt_long's latest refusal, which was of the argument `typed`. */
static anyn_status refuse_option(const struct option_table *table, const char *typed)
{
    if (optopt >= FIRST_CODE) {
        const struct setting *setting = table->settings[optopt - FIRST_CODE];
        return FAIL(ANYN_INVALID, "--%s %s value", setting->name,
                    setting->value ? "needs a" : "takes no");
    }
    if (optopt != 0)
        return FAIL(ANYN_INVALID, "unknown option '-%c'", optopt);
    return FAIL(ANYN_INVALID, "unknown option '%s'", typed);
}

static anyn_status check_operands(const struct command *command, const struct invocation *call)
{
    if (call->operand_count < command->fewest_operands)
        return FAIL(ANYN_INVALID, "%s needs %s", command->name, command->operands);
    if (call->operand_count > command->most_operands)
        return FAIL(ANYN_INVALID, "unexpected argument '%s'",
                    call->operands[command->most_operands]);
    return ANYN_OK;
}

static anyn_status point_to_help(const struct command *command, anyn_status status)
{
    if (status == ANYN_OK)
        return ANYN_OK;
    return FAIL(status, "%s; see `anyn %s --help`", anyn_message(), command->name);
}

anyn_status parse_arguments(const struct command *command, int argc, char **argv,
                            struct invocation *call)
{
    *call = (struct invocation){.device = ANYN_AUTO};
    struct option_table table = {0};
    add_group(&table, (struct option_group){.settings = common_settings, .target = call});
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        add_group(&table, command->options[i]);

    /* Digits are listed so that -50 is taken whole, and can be quoted. */
    const char *letters = "h0::1::2::3::4::5::6::7::8::9::";
    opterr = 0; /* its messages would put the argument's bytes on the terminal as they are */
    for (int code; (code = getopt_long(argc, argv, letters, table.for_getopt, NULL)) != -1;) {
        int i = code - FIRST_CODE;
        if (i >= 0)
            TRY(apply(table.groups[i], table.settings[i], optarg));
        else if (code == 'h')
            call->help = true;
        else if (isdigit(code))
            return FAIL(ANYN_INVALID, "'%s' is no option, and numbers here cannot be negative",
                        argv[optind - 1]);
        else
            return point_to_help(command, refuse_option(&table, argv[optind - 1]));
    }
    if (call->json)
        TRY(libjson_load());
    call->operands = argv + optind;
    call->operand_count = argc - optind;
    return call->help ? ANYN_OK : point_to_help(command, check_operands(command, call));
}
