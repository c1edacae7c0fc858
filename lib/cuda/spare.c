#include "cuda/spare.h"

#include "core/shared.h"
#include "cuda/context.h"

#include <pthread.h>

/* What is kept for each GPU: several of the driver's own page, and the largest recent buffer up to
 * a bound. Large sizes are powers of two, so a caller's growing jobs seldom allocate. */
enum { SMALL_BYTES = 2 << 20, LEAST_LARGE_BYTES = 32 << 20, PLACES = 9 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare idle[MAX_GPUS][PLACES];

static size_t size_for(size_t bytes)
{
    if (bytes <= SMALL_BYTES)
        return SMALL_BYTES;
    return bytes > MOST_KEPT_BYTES ? bytes
                                   : max_u64(2ULL << highest_bit(bytes - 1), LEAST_LARGE_BYTES);
}

/* Exchanges `spare` with a place for its size: to borrow, one that holds as much, and else one that
 * holds less. What comes from before a reset has gone with its context, and counts as nothing. */
static bool exchange(struct spare *spare, bool borrows)
{
    struct spare *places = idle[gpu_ordinal(spare->memory.device)];
    bool is_small = spare->bytes == SMALL_BYTES;
    bool found = false;
    pthread_mutex_lock(&lock);
    for (int i = is_small; i < (is_small ? PLACES : 1) && !found; i++) {
        struct spare kept = places[i].epoch == spare->epoch ? places[i] : (struct spare){0};
        found = (kept.bytes >= spare->bytes) == borrows;
        if (found) {
            places[i] = borrows ? (struct spare){0} : *spare;
            *spare = kept;
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

anyn_status spare_borrow(struct spare *spare, size_t bytes, int device)
{
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    visit_end(&visit, ANYN_OK);
    struct spare wanted = {
        {MEMORY_DEVICE, device, NULL, visit.context}, size_for(bytes), visit.epoch};
    if (!exchange(&wanted, true))
        TRY(gpu_alloc((void **)&wanted.memory.data, wanted.bytes, MEMORY_DEVICE, device));
    *spare = wanted;
    return ANYN_OK;
}

void spare_return(struct spare spare, anyn_status status)
{
    struct visit visit;
    if (status == ANYN_OK && spare.bytes <= MOST_KEPT_BYTES)
        exchange(&spare, false);
    if (spare.bytes == 0 || visit_begin(&visit, spare.memory.device, NULL) != ANYN_OK)
        return;
    if (status != ANYN_OK) /* a kernel may still be using it, and freeing need not wait */
        driver.cuCtxSynchronize();
    driver.cuMemFree((CUdeviceptr)spare.memory.data);
    visit_end(&visit, ANYN_OK);
}
