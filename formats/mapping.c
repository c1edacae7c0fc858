#include "formats/mapping.h"

#include "formats/blame.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The signal handler walks these, so they are reused and never freed. */
struct guard {
    atomic_bool is_taken, is_spoilt;
    _Atomic(char *) start; /* NULL unless it guards a mapping */
    _Atomic size_t bytes;
    struct guard *next;
};

static _Atomic(struct guard *) guards;
static struct sigaction former_action;

/* Returning repeats the access: to zeros, or else under the handler that was there before. */
static void catch_bus_error(int number, siginfo_t *facts, void *context)
{
    (void)context;
    for (struct guard *guard = guards; guard; guard = guard->next) {
        char *start = guard->start;
        if (!start || (uintptr_t)facts->si_addr - (uintptr_t)start >= guard->bytes)
            continue;
        guard->is_spoilt = true;
        if (mmap(start, guard->bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
            MAP_FAILED)
            return;
    }
    sigaction(number, &former_action, NULL);
}

static void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = catch_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, &former_action);
}

static struct guard *take_guard(void)
{
    for (struct guard *guard = guards; guard; guard = guard->next)
        if (!atomic_exchange(&guard->is_taken, true))
            return guard;
    struct guard *guard = calloc(1, sizeof *guard);
    if (!guard)
        return NULL;
    guard->is_taken = true;
    while (!atomic_compare_exchange_weak(&guards, &guard->next, guard)) {
    }
    return guard;
}

anyn_status mapping_open(struct mapping *mapping, struct source *source, uint64_t offset,
                         uint64_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    struct guard *guard = take_guard();
    if (!guard)
        return out_of_memory();
    uint64_t first = source->origin + offset;
    uint64_t lead = first % sysconf(_SC_PAGESIZE);
    char *start =
        mmap(NULL, lead + bytes, PROT_READ, MAP_SHARED, source->descriptor, (off_t)(first - lead));
    if (start == MAP_FAILED) {
        guard->is_taken = false;
        return FAIL(ANYN_NO_MEMORY, "cannot be mapped into memory: %m");
    }
    guard->is_spoilt = false;
    guard->bytes = lead + bytes;
    guard->start = start;
    *mapping = (struct mapping){start + lead, source, offset + bytes, guard};
    return ANYN_OK;
}

bool mapping_is_spoilt(const struct mapping *mapping)
{
    return mapping->guard->is_spoilt;
}

anyn_status mapping_close(struct mapping *mapping)
{
    struct guard *guard = mapping->guard;
    bool is_spoilt = guard->is_spoilt;
    munmap(atomic_exchange(&guard->start, NULL), guard->bytes);
    guard->is_taken = false;

    /* A file that shrinks within its last page raises no signal. */
    char last;
    size_t got;
    TRY(source_read(mapping->source, mapping->end - 1, &last, 1, &got));
    return is_spoilt ? FAIL(ANYN_INVALID, "changed, or could not be read, while it was in use")
                     : ANYN_OK;
}
