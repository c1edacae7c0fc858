#include "cli/completion.h"

#include "cli/options.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { WORD_BYTES = 64 };

static void offer(const char *word, const char *description, const char *typed)
{
    if (strncmp(word, typed, strlen(typed)) != 0)
        return;
    fputs(word, stdout);
    if (description)
        putchar(':');
    for (; description && *description; description++)
        putchar(*description == '\n' ? ' ' : *description);
    putchar('\n');
}

/* Copies the next word of `*text` that starts with a small letter. Returns false at the end. */
static bool next_word(char word[WORD_BYTES], const char **text)
{
    while (**text) {
        const char *start = *text;
        int length = (int)strcspn(start, " \n,:;|()");
        *text += length != 0 ? length : 1;
        snprintf(word, WORD_BYTES, "%.*s", length, start);
        if (islower((unsigned char)word[0]))
            return true;
    }
    return false;
}

static void offer_accepted(const struct setting *setting, void *target, const char *text,
                           const char *typed)
{
    for (char word[WORD_BYTES]; next_word(word, &text);)
        if (setting_apply(setting, target, word) == ANYN_OK)
            offer(word, NULL, typed);
}

/* A setting's choices are the words of its help that it accepts, unless it accepts anything. */
static void offer_values(const struct setting *setting, void *target, const char *typed)
{
    if (setting_apply(setting, target, "anything") == ANYN_OK)
        return;
    offer_accepted(setting, target, setting->value, typed);
    offer_accepted(setting, target, setting->help, typed);
}

/* Returns whether `previous` is one of the group's options, and needs a value. */
static bool complete_value(struct option_group group, const char *previous, const char *typed)
{
    const struct setting *setting =
        strncmp(previous, "--", 2) == 0 ? setting_named(group.settings, previous + 2) : NULL;
    if (!setting || !setting->value)
        return false;
    offer_values(setting, group.target, typed);
    return true;
}

static void offer_options(const struct setting *settings, const char *typed)
{
    for (const struct setting *setting = settings; setting && setting->name; setting++) {
        char word[WORD_BYTES];
        snprintf(word, sizeof word, "--%s", setting->name);
        offer(word, setting->help, typed);
    }
}

/* In a usage line, what is typed as it stands is in small letters. */
static void offer_actions(const char *operands, const char *typed)
{
    for (char word[WORD_BYTES]; operands && next_word(word, &operands);)
        if (strcmp(word, "or") != 0)
            offer(word, NULL, typed);
}

void complete_command(const struct command *const *commands, const char *typed)
{
    for (const struct command *const *command = commands; *command; command++)
        offer((*command)->name, (*command)->summary, typed);
    if (typed[0] == '-') {
        offer("--help", "list the commands", typed);
        offer("--version", "print the version", typed);
    }
}

void complete_argument(const struct command *command, const char *previous, const char *typed)
{
    struct invocation call;
    if (complete_value((struct option_group){.settings = common_settings, .target = &call},
                       previous, typed))
        return;
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        if (complete_value(command->options[i], previous, typed))
            return;
    if (typed[0] == '-') {
        for (int i = 0; i < MAX_OPTION_GROUPS; i++)
            offer_options(command->options[i].settings, typed);
        offer_options(common_settings, typed);
    } else if (strcmp(previous, command->name) == 0) {
        offer_actions(command->operands, typed);
    }
}
