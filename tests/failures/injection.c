#include "tests/failures/injection.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 32 };

atomic_long held_on_host, held_of_driver;
bool kernels_are_slow;

static atomic_long steps_left = -1;
static const char *const *spared;
static enum step failed;
static void *frames[MOST_FRAMES];
static int frame_count;

/* Its first use loads a library. */
__attribute__((constructor)) static void prepare_backtrace(void)
{
    backtrace(frames, MOST_FRAMES);
}

void fail_step(long number)
{
    steps_left = number;
}

long steps_taken(void)
{
    return -1 - steps_left;
}

void spare_steps_in(const char *const *functions)
{
    spared = functions;
}

static bool is_spared(void)
{
    for (int i = 0; spared && i < frame_count; i++) {
        Dl_info place;
        if (!dladdr(frames[i], &place) || !place.dli_sname)
            continue;
        for (const char *const *name = spared; *name; name++)
            if (strcmp(*name, place.dli_sname) == 0)
                return true;
    }
    return false;
}

bool step_fails(enum step step)
{
    if (steps_left-- != 0)
        return false;
    frame_count = backtrace(frames, MOST_FRAMES);
    failed = is_spared() ? SPARED_STEP : step;
    return failed != SPARED_STEP;
}

enum step failed_step(void)
{
    return failed;
}

void print_failed_step(void)
{
    backtrace_symbols_fd(frames, frame_count, STDERR_FILENO);
}
