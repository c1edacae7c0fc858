#include "cli/interrupt.h"

#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

enum { SECONDS_OF_GRACE = 1 };

static atomic_bool interrupted;
static atomic_int caught;

void interrupt_obey(void)
{
    if (!interrupted)
        return;
    signal(caught, SIG_DFL);
    raise(caught);
}

static void give_up(int alarm_signal)
{
    (void)alarm_signal;
    interrupt_obey();
}

static void note(int number)
{
    if (interrupted)
        return;
    caught = number;
    interrupted = true;
    signal(SIGALRM, give_up);
    alarm(SECONDS_OF_GRACE);
}

/* A shell has a job in the background ignore Ctrl-C, and that stays so. */
static void catch_unless_ignored(int number)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    struct sigaction inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

const atomic_bool *interrupt_catch(void)
{
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
    return &interrupted;
}
