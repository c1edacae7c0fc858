#include "warm_up.h"

#include "cpu/threads.h"

static void do_nothing(void *context, uint64_t task, unsigned worker)
{
    (void)context, (void)task, (void)worker;
}

anyn_status anyn_warm_up(int device)
{
    if (device != ANYN_CPU)
        return gpu_warm_up(device);
    parallel_for(thread_count(), 0, do_nothing, NULL);
    return ANYN_OK;
}
