#include "cli/manual.h"

#include "cli/help.h"
#include "cli/options.h"

#include <stdio.h>

/* Left to itself, roff prints these as typographers' marks, which a shell would not take. */
static const char *escape_for(char letter)
{
    static const char *const escapes[UINT8_MAX + 1] = {
        ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['^'] = "\\(ha", ['~'] = "\\(ti",  ['\\'] = "\\e"};
    return escapes[(unsigned char)letter];
}

static void print_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout); /* or the line would be a request */
        if (escape_for(*at))
            fputs(escape_for(*at), stdout);
        else
            putchar(*at);
    }
}

/* `before` and `after` are roff. */
static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_settings(const struct setting *settings)
{
    for (const struct setting *setting = settings; setting && setting->name; setting++) {
        print_between(".TP\n\\fB\\-\\-", setting->name, "\\fR");
        if (setting->value)
            print_between(" \\fI", setting->value, "\\fR");
        print_between("\n", setting->help, "\n");
    }
}

static void print_usage(const struct command *command)
{
    print_between("\\fBanyn ", command->name, "\\fR [OPTION]...");
    if (command->operands)
        print_between(" ", command->operands, "");
    puts("\n.br");
}

static void print_command(const struct command *command)
{
    print_between(".SS anyn ", command->name, "\n");
    print_text(command->details);
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        print_settings(command->options[i].settings);
    print_between(".PP\n.EX\n", command->examples, ".EE\n");
}

void print_manual(const struct command *const *commands)
{
    printf(".nr HY 0\n.TH ANYN 1 \"\" \"anyn %s\"\n.ad l\n", anyn_version()); /* no hyphenation */
    print_between(".SH NAME\nanyn \\- ", program_summary, "\n.SH SYNOPSIS\n");
    for (const struct command *const *command = commands; *command; command++)
        print_usage(*command);
    print_between(".B anyn \\-\\-version\n.SH DESCRIPTION\n", program_notes, "\n");
    puts(".PP\nEvery command takes these options:");
    print_settings(common_settings);
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    puts(".SH ENVIRONMENT\n"
         ".TP\n.B ANYN_THREADS\nthe number of CPU threads; by default, all that anyn may run on\n"
         ".TP\n.B ANYN_ISA\nthe highest instruction set to use: baseline, avx2 or avx512\n"
         ".PP\nNeither changes an answer.\n"
         ".SH SEE ALSO\n"
         "The pages in \\fIshare/doc/anyn/docs\\fR, under the prefix where anyn is installed,\n"
         "cover the file formats, the JSON reports and the C library.");
}
