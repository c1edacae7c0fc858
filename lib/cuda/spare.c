#include "cuda/spare.h"

#include "core/shared.h"
#include "cuda/context.h"

#include <pthread.h>

/* What is kept for each GPU: several of the driver's own page, and one for a block of a view. */
enum { SMALL_BYTES = 2 << 20, LARGE_BYTES = 32 << 20, PLACES = 9 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare idle[MAX_GPUS][PLACES];

/* Exchanges `spare` with a place for its size that is in use, or with one that is not. What comes
 * from before a reset has gone with its context, so only the epoch tells which is which. */
static bool exchange(struct spare *spare, bool in_use)
{
    struct spare *places = idle[gpu_ordinal(spare->memory.device)];
    bool found = false;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < PLACES && !found; i++) {
        found = spare->bytes == (i == 0 ? LARGE_BYTES : SMALL_BYTES) &&
                (places[i].epoch == spare->epoch) == in_use;
        if (found) {
            struct spare kept = places[i];
            places[i] = in_use ? (struct spare){0} : *spare;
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
    struct spare wanted = {{MEMORY_DEVICE, device, NULL, visit.context},
                           bytes <= SMALL_BYTES ? SMALL_BYTES : max_u64(bytes, LARGE_BYTES),
                           visit.epoch};
    if (!exchange(&wanted, true))
        TRY(gpu_alloc((void **)&wanted.memory.data, wanted.bytes, MEMORY_DEVICE, device));
    *spare = wanted;
    return ANYN_OK;
}

void spare_return(struct spare spare, anyn_status status)
{
    struct visit visit;
    if ((status == ANYN_OK && exchange(&spare, false)) ||
        visit_begin(&visit, spare.memory.device, NULL) != ANYN_OK)
        return;
    driver.cuMemFree((CUdeviceptr)spare.memory.data);
    visit_end(&visit, ANYN_OK);
}
