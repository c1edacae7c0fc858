#include "cpu/float_mode.h"
#include "find/cpu.h"

#include <stdlib.h>
#include <sys/mman.h>

struct shift {
    struct crew *crew;
    task_function *function;
    void *context;
};

/* Worker 0 is the calling thread. */
static void run_task(void *context, uint64_t task, unsigned worker)
{
    const struct shift *shift = context;
    struct crew *crew = shift->crew;
    if (worker == 0 && !crew->is_cancelled &&
        report_progress(&crew->job->reporter, crew->job->done) != ANYN_OK)
        crew->is_cancelled = true;
    if (crew->is_cancelled)
        return;
    float_mode callers = use_default_float_mode();
    shift->function(shift->context, task, worker);
    restore_float_mode(&callers);
}

void crew_run(struct crew *crew, unsigned threads, uint64_t count, task_function *function,
              void *context)
{
    parallel_for(count, threads, run_task, &(struct shift){crew, function, context});
}

/* Faults on small pages would take as long as the work that is done in them. */
anyn_status allocate_scratch(void *pointer, size_t bytes)
{
    enum { LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };
    bool is_large = bytes >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, is_large ? PAGE : LINE, bytes) != 0)
        return out_of_host_memory();
    if (is_large)
        madvise(memory, bytes - bytes % PAGE, MADV_HUGEPAGE);
    memcpy(pointer, &memory, sizeof memory);
    return ANYN_OK;
}
