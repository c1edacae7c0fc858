#include "cuda/scratch.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { POOL_BOUND = 32, POLLS_BETWEEN_CLOCK_READS = 1024 };

/* Waking from sleep costs tens of microseconds, which no longer matters after this long. */
static const double spin_seconds = 2e-3;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static struct pool {
    uint64_t epoch;
    struct scratch *idle;
    int borrowed;
} pools[MAX_GPUS];

static void destroy(struct scratch *scratch)
{
    if (scratch->workspace.zeroed)
        workspace_release(&scratch->workspace);
    if (scratch->mailbox)
        driver.cuMemFreeHost(scratch->mailbox);
    if (scratch->staging)
        driver.cuMemFreeHost(scratch->staging);
    if (scratch->event)
        driver.cuEventDestroy(scratch->event);
    free(scratch);
}

static anyn_status equip(struct scratch *scratch, const struct visit *visit)
{
    TRY(workspace_allocate(&scratch->workspace, visit));
    TRY(gpu_alloc(&scratch->mailbox, MAILBOX_BYTES, MEMORY_PINNED, visit->device));
    memset(scratch->mailbox, 0, MAILBOX_BYTES);
    TRY_DRIVER(cuEventCreate(&scratch->event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), "make an event");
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
    anyn_status status = *scratch ? equip(*scratch, visit) : FAIL(ANYN_NO_MEMORY, "out of host memory");
    return status == ANYN_OK ? status : scratch_return(*scratch, visit, status);
}

anyn_status scratch_return(struct scratch *scratch, const struct visit *visit, anyn_status status)
{
    struct pool *pool = &pools[gpu_ordinal(visit->device)];
    if (status != ANYN_OK && scratch)
        destroy(scratch);
    pthread_mutex_lock(&lock);
    if (status == ANYN_OK) {
        scratch->next_idle = pool->idle;
        pool->idle = scratch;
    }
    pool->borrowed--;
    pthread_cond_broadcast(&returned);
    pthread_mutex_unlock(&lock);
    return status;
}

anyn_status scratch_sleep(struct scratch *scratch, const struct visit *visit)
{
    const char *action = "finish the work on the GPU";
    TRY_DRIVER(cuEventRecord(scratch->event, visit->stream), action);
    TRY_DRIVER(cuEventSynchronize(scratch->event), action);
    return ANYN_OK;
}

static uint64_t peek(const uint64_t *word)
{
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

/* Polling hears of a short kernel 2 us before the driver does. A long or failed one ends in sleep. */
static anyn_status await(struct scratch *scratch, const struct visit *visit, const uint64_t *word)
{
    double deadline = 0;
    for (unsigned polls = 1; peek(word) == 0; polls++) {
        if (polls % POLLS_BETWEEN_CLOCK_READS != 0)
            continue;
        if (deadline == 0) {
            deadline = clock_seconds() + spin_seconds;
        } else if (clock_seconds() > deadline) {
            TRY(scratch_sleep(scratch, visit));
            return peek(word) ? ANYN_OK : FAIL(ANYN_GPU_FAILED, "a kernel ended without its answer");
        }
    }
    return ANYN_OK;
}

anyn_status scratch_receive(struct scratch *scratch, const struct visit *visit, void *to, void *from, size_t count)
{
    uint64_t *words = from;
    for (size_t i = 0; i < count; i++)
        TRY(await(scratch, visit, &words[i]));
    memcpy(to, words, count * sizeof *words);
    memset(words, 0, count * sizeof *words);
    return ANYN_OK;
}
