#include "cuda/scratch.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { POOL_BOUND = 32, POLLS_BETWEEN_CLOCK_READS = 1024 };

/* Waking from sleep costs tens of microseconds, which no longer matters after this long. */
enum { SPIN_NANOSECONDS = 2000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static struct pool {
    uint64_t epoch;
    struct scratch *idle;
    int borrowed;
} pools[MAX_GPUS];

/* A copy or a kernel may still be using it, or the caller's arrays, and freeing need not wait. */
static void destroy(struct scratch *scratch, const struct visit *visit)
{
    driver.cuStreamSynchronize(visit->stream);
    if (scratch->workspace.zeroed)
        workspace_release(&scratch->workspace);
    if (scratch->mailboxes)
        driver.cuMemFreeHost(scratch->mailboxes);
    if (scratch->staging)
        driver.cuMemFreeHost(scratch->staging);
    if (scratch->sieve)
        driver.cuMemFree((CUdeviceptr)scratch->sieve);
    if (scratch->shelf)
        driver.cuMemFree((CUdeviceptr)scratch->shelf);
    if (scratch->shelf_released)
        driver.cuEventDestroy(scratch->shelf_released);
    if (scratch->event)
        driver.cuEventDestroy(scratch->event);
    if (scratch->launcher)
        driver.cuGraphExecDestroy(scratch->launcher);
    if (scratch->graph)
        driver.cuGraphDestroy(scratch->graph);
    free(scratch);
}

static anyn_status equip(struct scratch *scratch, const struct visit *visit)
{
    CUdevice gpu;
    int concurrent;
    TRY_DRIVER(cuCtxGetDevice(&gpu), "describe the GPU");
    TRY_DRIVER(
        cuDeviceGetAttribute(&concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, gpu),
        "describe the GPU");
    scratch->kernels_lock_managed_memory = !concurrent;
    TRY(workspace_allocate(&scratch->workspace, visit));
    TRY(gpu_alloc((void **)&scratch->mailboxes, 2 * (size_t)MAILBOX_BYTES, MEMORY_PINNED,
                  visit->device));
    scratch->mailbox = memset(scratch->mailboxes, 0, 2 * (size_t)MAILBOX_BYTES);
    TRY_DRIVER(cuGraphCreate(&scratch->graph, 0), "make a graph");
    TRY_DRIVER(cuEventCreate(&scratch->event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
               "make an event");
    return ANYN_OK;
}

/* A reset has already freed what the driver gave. */
static void forget_idle(struct pool *pool)
{
    while (pool->idle) {
        struct scratch *stale = pool->idle;
        pool->idle = stale->next_idle;
        free(stale);
    }
}

anyn_status scratch_borrow(struct scratch **scratch, const struct visit *visit)
{
    struct pool *pool = &pools[gpu_ordinal(visit->device)];
    pthread_mutex_lock(&lock);
    while (pool->borrowed == POOL_BOUND)
        pthread_cond_wait(&returned, &lock);
    if (pool->epoch != visit->epoch)
        forget_idle(pool);
    pool->epoch = visit->epoch;
    pool->borrowed++;
    *scratch = pool->idle;
    if (pool->idle)
        pool->idle = pool->idle->next_idle;
    pthread_mutex_unlock(&lock);
    if (*scratch)
        return ANYN_OK;

    *scratch = calloc(1, sizeof **scratch);
    anyn_status status = *scratch ? equip(*scratch, visit) : out_of_host_memory();
    return status == ANYN_OK ? status : scratch_return(*scratch, visit, status);
}

anyn_status scratch_return(struct scratch *scratch, const struct visit *visit, anyn_status status)
{
    struct pool *pool = &pools[gpu_ordinal(visit->device)];
    if (status == ANYN_OK && scratch->kernels_lock_managed_memory)
        status = visit_wait(visit);
    if (status != ANYN_OK && scratch)
        destroy(scratch, visit);
    pthread_mutex_lock(&lock);
    if (status == ANYN_OK) {
        scratch->next_idle = pool->idle;
        pool->idle = scratch;
    }
    if (pool->borrowed-- == POOL_BOUND)
        pthread_cond_broadcast(&returned);
    pthread_mutex_unlock(&lock);
    return status;
}

static CUresult aim_launcher(struct scratch *scratch, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    if (scratch->launcher)
        return driver.cuGraphExecKernelNodeSetParams(scratch->launcher, scratch->node, launch);
    CUresult result = driver.cuGraphAddKernelNode(&scratch->node, scratch->graph, NULL, 0, launch);
    return result != CUDA_SUCCESS
               ? result
               : driver.cuGraphInstantiate(&scratch->launcher, scratch->graph, 0);
}

static anyn_status launch_as_graph(struct scratch *scratch, const struct kernel *kernel,
                                   const struct visit *visit, unsigned blocks, void *argument)
{
    const char *action = "launch a kernel";
    CUDA_KERNEL_NODE_PARAMS launch = {.func = kernel->function,
                                      .gridDimX = blocks,
                                      .gridDimY = 1,
                                      .gridDimZ = 1,
                                      .blockDimX = kernel->threads,
                                      .blockDimY = 1,
                                      .blockDimZ = 1,
                                      .sharedMemBytes = kernel->shared_bytes,
                                      .kernelParams = &argument};
    TRY(driver_status(aim_launcher(scratch, &launch), action));
    TRY_DRIVER(cuGraphLaunch(scratch->launcher, visit->stream), action);
    return ANYN_OK;
}

anyn_status scratch_launch(struct scratch *scratch, const struct kernel *kernel,
                           const struct visit *visit, unsigned blocks, void *argument,
                           size_t mail_bytes)
{
    TRY(kernel == scratch->last_kernel ? launch_as_graph(scratch, kernel, visit, blocks, argument)
                                       : kernel_launch(kernel, visit, blocks, argument));
    scratch->last_kernel = kernel;

    char *other = scratch->mailboxes + (scratch->mailbox == scratch->mailboxes ? MAILBOX_BYTES : 0);
    scratch->mailbox = memset(other, 0, scratch->stale_bytes);
    scratch->stale_bytes = mail_bytes;
    return ANYN_OK;
}

static anyn_status sleep_until_done(struct scratch *scratch, const struct visit *visit)
{
    const char *action = "finish the work on the GPU";
    TRY_DRIVER(cuEventRecord(scratch->event, visit->stream), action);
    TRY_DRIVER(cuEventSynchronize(scratch->event), action);
    return ANYN_OK;
}

/* Polling hears of a short kernel 2 us before the driver does. A long or failed one ends in sleep.
 */
anyn_status scratch_poll(struct scratch *scratch, const struct visit *visit, const uint64_t *mail)
{
    int64_t deadline = 0;
    for (unsigned polls = 1; !has_arrived(mail); polls++) {
        if (polls % POLLS_BETWEEN_CLOCK_READS != 0)
            continue;
        if (deadline == 0) {
            deadline = nanoseconds() + SPIN_NANOSECONDS;
        } else if (nanoseconds() > deadline) {
            TRY(sleep_until_done(scratch, visit));
            return has_arrived(mail) ? ANYN_OK
                                     : FAIL(ANYN_GPU_FAILED, "a kernel ended without its answer");
        }
    }
    return ANYN_OK;
}
