#include "cuda/staging.h"

#include "core/shared.h"
#include "cpu/threads.h"

/* One core copies at a fifth of the bus's speed, so a stage is shared among up to 32. */
enum { PIECE_BYTES = STAGE_BYTES / 32 };

struct copy {
    char *to;
    const char *from;
    size_t bytes;
};

anyn_status staging_buffer(char **buffer, struct scratch *scratch, const struct visit *visit,
                           uint64_t turn)
{
    if (!scratch->staging)
        TRY(gpu_alloc((void **)&scratch->staging, 2 * (size_t)STAGE_BYTES, MEMORY_PINNED,
                      visit->device));
    *buffer = scratch->staging + turn % 2 * STAGE_BYTES;
    return ANYN_OK;
}

static void copy_piece(void *context, uint64_t piece, unsigned worker)
{
    const struct copy *copy = context;
    size_t offset = piece * PIECE_BYTES;
    (void)worker;
    memcpy(copy->to + offset, copy->from + offset, min_u64(copy->bytes - offset, PIECE_BYTES));
}

anyn_status staging_copy(void *to, const void *from, size_t bytes,
                         const struct placement *placement, const struct visit *visit)
{
    if (placement->device == ANYN_CPU)
        return driver_status(
            driver.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, visit->stream),
            "copy between the GPU and the host");
    struct copy copy = {to, from, bytes};
    parallel_for(divide_up(bytes, PIECE_BYTES), placement->threads, copy_piece, &copy);
    return ANYN_OK;
}
