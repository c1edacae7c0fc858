#include "tests/failures/injection.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 32, MOST_PATHS = 4 * MOST_FIRSTS };

atomic_long held_on_host, held_of_driver;
bool kernels_are_slow;

static atomic_long steps_left = -1;
static const char *const *spared;
static struct firsts *firsts;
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

static bool is_spared(void *const *calls, int count)
{
    for (int i = 0; spared && i < count; i++) {
        Dl_info place;
        if (!dladdr(calls[i], &place) || !place.dli_sname)
            continue;
        for (const char *const *name = spared; *name; name++)
            if (strcmp(*name, place.dli_sname) == 0)
                return true;
    }
    return false;
}

void list_firsts(struct firsts *list)
{
    firsts = list;
}

/* Looks the calls' hash up in an open table, and adds it. */
static bool is_repeat(void *const *calls, int count)
{
    static atomic_uintptr_t seen[MOST_PATHS];
    uintptr_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = (hash + (uintptr_t)calls[i]) * 0x9e3779b97f4a7c15 | 1;
    for (size_t at = hash >> 32;; at++) {
        uintptr_t before = 0;
        if (atomic_compare_exchange_strong(&seen[at % MOST_PATHS], &before, hash) || before == hash)
            return before == hash;
    }
}

static void list_if_first(long number)
{
    void *calls[MOST_FRAMES];
    int count = backtrace(calls, MOST_FRAMES);
    if (!is_repeat(calls, count) && !is_spared(calls, count))
        firsts->numbers[firsts->count++] = number;
}

bool step_fails(enum step step)
{
    long left = steps_left--;
    if (firsts)
        list_if_first(-1 - left);
    if (left != 0)
        return false;
    frame_count = backtrace(frames, MOST_FRAMES);
    failed = is_spared(frames, frame_count) ? SPARED_STEP : step;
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
