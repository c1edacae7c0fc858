#include "cli/command.h"
#include "jobs/names.h"

enum exit_status complain(void)
{
    fputs("anyn: ", stderr);
    write_printable(stderr, anyn_message());
    fputc('\n', stderr);
    return EXIT_ERROR;
}

void print_json(json_object *report)
{
    puts(json_object_to_json_string_ext(report, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(report);
}
