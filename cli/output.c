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
    json_write(&(struct json_writer){.out = stdout}, NULL, report);
}
