#include "cli/command.h"
#include "jobs/shared/names.h"
#include "jobs/shared/shortage.h"

#include <errno.h>
#include <signal.h>

void prepare_process(void)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that a message is one write */
    signal(SIGXFSZ, SIG_IGN);         /* so that a write past `ulimit -f` fails, and is undone */
}

anyn_status close_output(void)
{
    if (shortage_noted())
        return FAIL(ANYN_NO_MEMORY, "out of memory: the report is incomplete");
    if (fflush(stdout) != 0 || ferror(stdout) || fclose(stdout) != 0)
        return FAIL(ANYN_INVALID, "cannot write to standard output: %s", strerror(errno));
    return ANYN_OK;
}

void print_message(void)
{
    fputs("anyn: ", stderr);
    write_printable(stderr, anyn_message());
    fputc('\n', stderr);
}
